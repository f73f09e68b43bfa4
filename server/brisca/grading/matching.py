"""Works out which student each row of the teacher's CSV file of grades belongs to.

An ambiguous row is matched to nobody.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from brisca.config.naming import name_key
from brisca.config.values import shown
from brisca.errors import UsageError
from brisca.grading.roster import Roster, Student
from brisca.grading.sheet import Row, Sheet
from brisca.text import alphabetical

_PARTICIPANT = re.compile(r"[^\d@]+(\d+)")
"""Matches an Identifier cell of Moodle's grading worksheet, such as "Participant 123", and captures the id.

The word before the number depends on the language of the Moodle site.
"""
_FIRST_GROUP_COLUMN = 2
"""How many columns to the right of the Identifier column a group's name can first appear.

Moodle's grading worksheet has the identifier, then the student's name or status, and only after those the
group.
"""


class Matching(NamedTuple):
    """Says which student each row of the teacher's CSV file of grades belongs to."""

    column: int
    """The index of the CSV column whose names or ids were used to identify the students."""
    students: dict[int, Student]
    """Maps the line number of each recognised row of the teacher's CSV file to its student.

    When a group submitted together, the rows of all its members map to the group.
    """


def match_rows(sheet: Sheet, roster: Roster) -> Matching:
    """Work out which student each row of the teacher's CSV grade sheet belongs to.

    The column that identifies the most students is used. Raises UsageError if no column identifies anyone, or
    if two equally good columns disagree.
    """
    ways = sorted((one for one in _ways(sheet, roster) if one.students), key=_coverage, reverse=True)
    if not ways:
        first = next(iter(roster.students.values()))
        hints = {
            "Moodle": "Download the grading worksheet of the same assignment, since each has its own ids, "
            "and keep its columns for the identifier and the name or group. If blind marking has ended, "
            "download both the work and the worksheet again.",
            "Canvas": "Export the gradebook of the same course. Anonymous marking must be turned off first.",
            "folder": "One of its columns must have the names of the students' folders or files.",
        }
        raise UsageError(
            f"No row of {sheet.path} matches a student of the download, such as {shown(first.name)} with the "
            f"id {shown(first.id)}. {hints[roster.platform]}"
        )
    best = ways[0]
    for other in ways:
        if _coverage(other) == _coverage(best) and other.students != best.students:
            first_name, other_name = (shown(sheet.headings.cell(one.column)) for one in (best, other))
            raise UsageError(
                f"In {sheet.path}, the columns {first_name} and {other_name} could each say who the students "
                "are, and they disagree. Give a copy of the sheet without the one that does not."
            )
    if best.column == sheet.column:
        heading = shown(sheet.headings.cells[sheet.column])
        raise UsageError(
            f"The column {heading} says who each student is. Give --column the one for the marks."
        )
    return best


def _coverage(matching: Matching) -> tuple[int, int]:
    return len({student.id for student in matching.students.values()}), len(matching.students)


def _ways(sheet: Sheet, roster: Roster) -> Iterator[Matching]:
    rows, students = sheet.body, list(roster.students.values())
    columns = range(len(sheet.headings.cells))
    if roster.platform == "Canvas":
        for column in (column for column in columns if name_key(sheet.headings.cell(column)) == "id"):
            yield _by_id(rows, column, students)
        return
    if roster.platform == "Moodle":
        identifiers = next((column for column in columns if _has_participants(rows, column)), None)
        if identifiers is not None:
            yield _by_participant(rows, identifiers, students)
            for column in columns[identifiers + _FIRST_GROUP_COLUMN :]:
                yield _by_name(rows, column, students, groups=True)
            return
    for column in columns:
        if roster.platform == "folder":  # Moodle's ids are not the numbers that a school gives its students.
            # A folder's name may be a person's, which two rows may share.
            times = Counter(name_key(row.cell(column)) for row in rows)
            yield _by_id([row for row in rows if times[name_key(row.cell(column))] == 1], column, students)
        yield _by_name(rows, column, students, groups=False)


def _by_id(rows: Sequence[Row], column: int, students: Sequence[Student]) -> Matching:
    by_id = {name_key(student.id): student for student in students}
    if len(by_id) < len(students):  # Two folders differ only in their capitals.
        exact = {student.id: student for student in students}
        return Matching(
            column, {row.line: exact[row.cell(column)] for row in rows if row.cell(column) in exact}
        )
    # A script that reads a column of numbers with a gap in it writes 4021 back as 4021.0.
    keys = {row.line: re.sub(r"^(\d+)\.0$", r"\1", name_key(row.cell(column))) for row in rows}
    return Matching(column, {line: by_id[key] for line, key in keys.items() if key in by_id})


def _has_participants(rows: Sequence[Row], column: int) -> bool:
    """Whether the column looks like Moodle's Identifier column, whose cells read like "Participant 123".

    Most of its cells must be the same word followed by a number that differs from row to row.
    """
    cells = {row.cell(column) for row in rows if _PARTICIPANT.fullmatch(row.cell(column))}
    words = Counter(name_key(cell).rstrip("0123456789 ") for cell in cells)
    return 2 * max(words.values(), default=0) > len(rows)


def _by_participant(rows: Sequence[Row], column: int, students: Sequence[Student]) -> Matching:
    """Match the rows of Moodle's grading worksheet to students by the id in cells such as "Participant 123".

    The id of a group's submission may happen to equal an unrelated person's id, so nothing is matched unless
    most of the names agree too.
    """
    by_id = {student.id: student for student in students}
    matched, agreeing = {}, 0
    for row in rows:
        found = _PARTICIPANT.fullmatch(row.cell(column))
        if found and (student := by_id.get(found[1])):
            matched[row.line] = student
            # With blind marking the name is the word for "Participant", which is in the identifier.
            agreeing += set(_words(student.name)) <= set(_words(" ".join(row.cells)))
    is_blind = len(students) > 1 and len({student.name for student in students}) == 1
    return Matching(column, matched if is_blind or 2 * agreeing > len(matched) else {})


def _by_name(rows: Sequence[Row], column: int, students: Sequence[Student], *, groups: bool) -> Matching:
    """Match rows to students by the name in `column`. A name that two students share matches nothing.

    With `groups`, every row that names a group is matched to that group. Without it, a name that is in
    several rows matches nothing.
    """
    names = {row.line: _words(row.cell(column)) for row in rows}
    in_download, in_sheet = Counter(_words(one.name) for one in students), Counter(names.values())
    by_name = {name: one for one in students if (name := _words(one.name)) and in_download[name] == 1}
    wanted = {line: name for line, name in names.items() if groups or in_sheet[name] == 1}
    return Matching(column, {line: by_name[name] for line, name in wanted.items() if name in by_name})


def _words(name: str) -> tuple[str, ...]:
    """Return a name's words, sorted, without accents or the punctuation that Moodle drops from file names.

    >>> _words("O'Neil, José") == _words("jose_oneil")
    True
    """
    letters = re.sub(r"""[&<>"`|':\\/]""", "", alphabetical(name_key(name))[0])
    return tuple(sorted(re.findall(r"\d+|[^\W\d_]+", letters)))
