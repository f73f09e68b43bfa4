"""Works out each student's row in the table of results: the grade, and a one-line reason for any failure."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from brisca.config.scale import Scale
from brisca.grading.roster import Roster, Student
from brisca.launching.cures import LFS_POINTER
from brisca.records.store import Store
from brisca.results.cache import Board
from brisca.results.marks import NO_MARK, Mark, mark_of
from brisca.results.privacy import Recipient
from brisca.safe_text import printable
from brisca.text import alphabetical
from brisca.web.faults import own_faults

_TIMESTAMP = re.compile(r"^\d{4}-\d\d-\d\dT[\d:.]+Z ")
_NAMES_AN_ERROR = re.compile(r"(?i)\w*(?:error|exception)\b.*\w|\.\w+:\d+:")
_HAS_NO_SUBJECT = re.compile(r"(?:exited|was|did|has|kept) ")
_LONGEST_QUOTE = 200


@dataclass(frozen=True)
class Graded:
    """One student's result."""

    student: Student
    mark: Mark
    faults: int
    reason: str
    """One line that explains what went wrong for this student, if anything did.

    It says why the student has no grade. Otherwise it says why the bot was taken out of play, and what its
    first error in a match was.
    """


def graded_students(store: Store, board: Board, roster: Roster, scales: Mapping[str, Scale]) -> list[Graded]:
    """Return the grade, or the reason for having none, of every student in the class, sorted by name."""
    rows, results = {row.bot: row for row in board.rows}, []
    for student in sorted(
        roster.students.values(), key=lambda one: (alphabetical(one.name), len(one.id), one.id)
    ):
        if student.bot not in rows:
            # An interrupted run put this student on the roster but not in the tournament, and the present
            # download does not have them.
            continue
        row, mark = rows[student.bot], mark_of(store, board, student.bot, scales)
        reason, faults = mark.withheld or row.reason, sum(row.faults.values())
        if reason or faults:
            recipient = Recipient(store, board, student.bot)
            sentences = [reason] if reason else []
            if faults and not mark.withheld:
                first = own_faults(store, board, student.bot, recipient.redacted)[0]
                sentences.append(
                    f"The bot's first fault ({first.kind}) was in match {first.match_id}: {first.detail}"
                )
            reason = " ".join(one_line(recipient.without_paths(sentence)) for sentence in sentences)
        if roster.platform == "folder" and LFS_POINTER in reason and not mark.withheld:
            mark = Mark(mark.parts, f"{NO_MARK}the repository may have been cloned without Git LFS.")
            reason = f"{mark.withheld} {reason}"
        results.append(Graded(student, mark, faults, reason))
    return results


def one_line(reason: str) -> str:
    r"""Shorten a bot's failure report to one line: what happened, the key line of its output, and any hint.

    >>> one_line("exited with status 1 (see logs/a (7).log):\nTraceback\nKeyError: 1\nbye\nCure: Mend it.")
    'The bot exited with status 1: KeyError: 1. Cure: Mend it.'
    """
    first, *rest = (_TIMESTAMP.sub("", line).strip() for line in reason.splitlines())
    first = re.sub(r" \(see logs[/\\].*\.log\)", "", first).rstrip(":")
    if _HAS_NO_SUBJECT.match(first):
        first = f"The bot {first}"
    elif first[:1].isdigit():
        first = f"The bot was benched after {first}"
    cures = [line for line in rest[-1:] if line.startswith("Cure: ")]
    output = list(filter(None, rest[: len(rest) - len(cures)]))
    # CMake ends the line that names an error with a colon, and explains the error on the next.
    errors = [
        f"{line} {following}" if line.endswith(":") else line
        for line, following in zip(output, [*output[1:], ""], strict=False)
        if _NAMES_AN_ERROR.search(line)
    ]
    # A traceback ends with its error, whereas a compiler's later errors often follow from its first.
    quoted = (errors[:1] if "build" in first else errors[-1:]) or output[-1:]
    sentence = ": ".join([first, *(line[:_LONGEST_QUOTE] for line in quoted)]).rstrip(".")
    return printable(" ".join([f"{sentence[:1].upper()}{sentence[1:]}.", *cures]))
