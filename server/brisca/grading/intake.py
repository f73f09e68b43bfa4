"""Reads a class's submissions, and finds for each student a bot to enter or the reason why there is none."""

import contextlib
import itertools
import os
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from brisca.config.bot_argument import suggested_name
from brisca.config.naming import derived_name, name_key
from brisca.config.run_line import find_program, is_path
from brisca.config.spec import BotSpec
from brisca.config.tournament_file import MOST_BOTS
from brisca.errors import UsageError
from brisca.grading.course import Course
from brisca.grading.roster import Roster, Student
from brisca.launching.archive import in_copy, store_copy
from brisca.launching.archive_members import BadArchive
from brisca.launching.command import has_own_python
from brisca.launching.finding import platforms
from brisca.launching.finding.files import Undecided, listing, tidied
from brisca.launching.finding.finder import SeveralBots, find_bot
from brisca.launching.finding.platforms import Download, HandIn
from brisca.results.marks import NO_MARK
from brisca.safe_text import printable
from brisca.text import count

_ENTRIES = 40
"""The factor by which the size limits for one bot are multiplied for a whole class's submissions.

It applies both to the number of bytes and to the number of files.
"""
_INTERPRETER = re.compile(r"#! ?(?:/usr/bin/env +(?:-\S+ +)*)?([\w./+-]+)")
_TITLE = "the submission"


@dataclass(frozen=True)
class Intake:
    """An archive or folder of students' submissions that has been opened and split by student."""

    path: Path
    download: Download
    is_one_bot: bool
    """Whether the files are one bot and not a class's submissions, as when a student checks their own grade.
    """


@contextlib.contextmanager
def opened(path: Path, skip: Collection[Path]) -> Iterator[Intake]:
    """Open the archive or folder of submissions at `path`, and yield its contents split by student.

    The paths in `skip`, which are the teacher's own files, are left out. Raises UsageError if the submissions
    cannot be read.
    """
    if not os.path.exists(path):
        raise UsageError(f"There is no file or folder {path}.")
    whole = Path(os.path.abspath(path))
    try:
        with listing(whole, skip=skip, entries=_ENTRIES) as members:
            items = platforms.top_items(members)
            if not items:
                raise BadArchive("holds no files")
            download = platforms.from_platform(items)
            if download is None and platforms.is_one_bot(items):
                name = suggested_name(BotSpec("", archive=str(whole))).removesuffix(".py")
                yield Intake(whole, Download("folder", [HandIn(name, name, members)], []), is_one_bot=True)
                return
            download = download or platforms.from_folder(items)
            if not download.hand_ins:
                raise BadArchive("holds no student's folder, archive or program")
            if len(download.hand_ins) >= MOST_BOTS:
                students = count(len(download.hand_ins), "student")
                raise BadArchive(f"holds {students}, but a tournament has at most {MOST_BOTS:,} bots")
            yield Intake(whole, download, is_one_bot=False)
    except BadArchive as error:
        raise UsageError(f"{path} {error}.") from None


def take_in(intake: Intake, course: Course, roster: Roster, store: Path) -> list[BotSpec]:
    """Add each student who submitted work to the class list `roster`, and return the students' bots.

    The bots are copied into the folder `store`. If a student's bot cannot be used, its `problem` field says
    why.
    """
    taken = {name_key(bot.name) for bot in course.bots} | {
        name_key(one.bot) for one in roster.students.values()
    }
    bots = []
    for hand_in in intake.download.hand_ins:
        known = roster.students.get(hand_in.id)
        name = known.bot if known else next(one for one in _names(hand_in) if name_key(one) not in taken)
        taken.add(name_key(name))
        student = roster.students[hand_in.id] = Student(
            id=hand_in.id, name=hand_in.name, bot=name, late=hand_in.late, feedback=hand_in.feedback
        )
        bot = _bot_of(hand_in, student, BotSpec(name, archive=str(intake.path)), course, store)
        bots.append(replace(bot, problem=bot.problem and printable(bot.problem, keep="\n")))
    return bots


def _names(hand_in: HandIn) -> Iterator[str]:
    """Yield possible names for the student's bot in the tournament, the best first."""
    suffix = "" if hand_in.id == hand_in.name else f" ({hand_in.id[:20]})"
    yield derived_name(hand_in.name, suffix)
    yield from (derived_name(hand_in.name, f"{suffix}-{number}") for number in itertools.count(2))


def _bot_of(hand_in: HandIn, student: Student, bot: BotSpec, course: Course, store: Path) -> BotSpec:
    if not hand_in.members:
        return replace(bot, problem=f"{NO_MARK}{_TITLE} is typed text or a link, and has no file.")
    try:
        with find_bot(tidied(hand_in.members), course.choices.get(hand_in.id, "")) as found:
            student.program = found.program
            bot = in_copy(bot, store_copy(found.files, store), _TITLE)
    except Undecided as error:
        student.choices = list(error.choices) if isinstance(error, SeveralBots) else []
        return replace(bot, problem=f"{NO_MARK}{_TITLE} {error}.")
    except BadArchive as error:
        return replace(bot, problem=f"{_TITLE.capitalize()} {error}.")
    if missing := _missing_program(bot):
        return replace(bot, problem=f"{NO_MARK}the bot needs {missing}, which this machine does not have.")
    if bot.problem:
        problem = bot.problem.replace(f"{_TITLE}{os.sep}", "")
        return replace(bot, problem=f"The submission's bot.toml cannot be followed. {problem}")
    return bot


def _missing_program(bot: BotSpec) -> str | None:
    """Return the name of a compiler or interpreter that the bot needs and this machine lacks, or None."""
    if has_own_python(bot):  # Its requirements.txt may bring the program.
        return None
    programs = [word for word in (*bot.build[:1], *bot.run[:1]) if not is_path(word)]
    if bot.kind == "command" and not bot.problem and os.path.isfile(bot.run[0]):
        with open(bot.run[0], "rb") as script:
            if interpreter := _INTERPRETER.match(script.readline(256).decode(errors="replace")):
                programs.append(interpreter[1])
    return next((word for word in programs if not find_program(word)), None)
