"""The steps of `brisca grade`: read the submissions, play any new matches, and write grades and feedback."""

import contextlib
import shlex
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from brisca.config.file_kinds import is_archive
from brisca.config.options import Options
from brisca.config.settings import Settings
from brisca.config.spec import BotSpec
from brisca.errors import UsageError
from brisca.grading import notes, outputs
from brisca.grading.course import Course
from brisca.grading.enrolment import enrol
from brisca.grading.intake import Intake, opened, take_in
from brisca.grading.matching import Matching, match_rows
from brisca.grading.roster import Roster, Student
from brisca.grading.rows import Graded, graded_students
from brisca.grading.sheet import Sheet
from brisca.launching.archive import unpacked
from brisca.launching.sandbox import check_sandbox
from brisca.records import database
from brisca.records.folder import Folder, write_whole
from brisca.records.search import count_matches
from brisca.records.store import Store
from brisca.results.cache import ResultsCache
from brisca.running.class_play import play_class
from brisca.running.playing import Host
from brisca.running.start import require_sandbox
from brisca.text import count
from brisca.tournament.create import create_database, new_folder
from brisca.tournament.defaults import with_safe_deals
from brisca.tournament.plan import plan_tournament

Counting = Callable[[str, int], contextlib.AbstractContextManager[Callable[[int], None]]]
"""A function that shows a progress bar, given a title and a number of steps.

It returns a context manager, which yields a function for reporting how many more steps are done.
"""


@dataclass(frozen=True)
class Preview:
    """The result of a dry run of `brisca grade`: each student with their bot, and any warnings."""

    students: list[tuple[Student, BotSpec]]
    notes: list[str]


@dataclass
class Grades:
    """The outcome of grading."""

    folder: Path
    results: list[Graded]
    matches: int
    """The number of matches that each student's bot plays against each opponent that the teacher chose."""
    is_one_bot: bool
    notes: list[str] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    """The contents of the files to write in the output folder, keyed by file name."""


def preview(course: Course, download: Path, sheet: Sheet | None, out: Path | None) -> Preview:
    """Find each student's bot in the archive or folder `download`, without building or playing any bot."""
    with _open(course, download, sheet, out) as intake, tempfile.TemporaryDirectory() as scratch:
        roster = Roster.read(Folder(out)) if out else None
        if roster is None or roster.platform != intake.download.platform:
            roster = Roster(platform=intake.download.platform)
        bots = take_in(intake, course, roster, Path(scratch))
    remarks = list(notes.about_download(intake, course, roster))
    if sheet:
        remarks += notes.about_sheet(sheet, match_rows(sheet, roster), course, roster)
    students = [roster.students[hand_in.id] for hand_in in intake.download.hand_ins]
    return Preview(list(zip(students, bots, strict=True)), remarks)


def grade(
    course: Course, download: Path, sheet: Sheet | None, out: Path | None, host: Host, counting: Counting
) -> Grades:
    """Grade the students' bots in `download`, which is an archive or a folder of submissions.

    This plays the matches that earlier runs have not played, writes the output files, and returns the grades.
    Mistakes in the arguments raise UsageError before anything is played.
    """
    with contextlib.ExitStack() as stack:
        with _open(course, download, sheet, out) as intake:
            settings = _settings(course, intake, host)
            folder, roster = stack.enter_context(_class_folder(out, settings.name, intake))
            host.listener.say(_found(intake))
            students = take_in(intake, course, roster, folder.unpacked)
        matching = match_rows(sheet, roster) if sheet else None
        own = [unpacked(bot, folder.unpacked) for bot in course.bots]
        if broken := next((bot for bot in own if bot.problem), None):
            raise UsageError(f"{course.file}: {broken.name} cannot start. {broken.problem}")
        plan = plan_tournament(settings, own + students)
        if not folder.database.exists():
            roster.write(folder)
            create_database(folder, plan.settings, plan.bots, Options(file=str(course.file)), {})
        store = stack.enter_context(folder.open(write=True))
        with store.transaction():
            messages = plan.messages + enrol(store, folder, plan.settings, plan.bots)
            roster.write(folder)
        for message in messages:
            host.listener.say(message)
        go_on = "the same command" if out else f"the same command and --out {shlex.quote(str(folder.path))}"
        play_class(folder, store, roster, replace(host, go_on=go_on))
        try:
            grades = _results(folder, store, course, roster, intake, counting)
        except KeyboardInterrupt:
            host.listener.say(f"Interrupted before any mark was written. To go on: {go_on}")
            raise
        if sheet and matching:
            _fill_sheet(grades, sheet, matching)
            grades.notes += notes.about_sheet(sheet, matching, course, roster)
        elif (stale := folder.path / outputs.SHEET).exists():
            # A sheet with earlier marks must not lie beside the new ones, where it could be uploaded.
            kept = stale.replace(stale.with_suffix(".csv.old"))
            grades.notes.append(f"The earlier {stale.name} is now {kept.name}. For a new one, add --sheet.")
        # The files are written together, once all are made, so that an interruption leaves none out of step.
        for name, content in grades.files.items():
            write_whole(folder.path / name, content)
        return grades


def _open(
    course: Course, download: Path, sheet: Sheet | None, out: Path | None
) -> contextlib.AbstractContextManager[Intake]:
    """Return a context manager that opens `download`, the archive or folder of students' submissions.

    The course file, the teacher's bots, the CSV grade sheet and the output folder are left out, because the
    teacher may keep them in the same folder as the submissions.
    """
    own = [
        Path(bot.archive or (bot.dir if bot.folder else bot.run[0]))
        for bot in course.bots
        if bot.kind != "house"
    ]
    return opened(download, [course.file, out or Path("runs"), *own, *([sheet.path] if sheet else [])])


def _settings(course: Course, intake: Intake, host: Host) -> Settings:
    """Return the settings to grade with, which use the sandbox unless the user has turned it off.

    A student who grades their own unpacked bot on a machine with no sandbox plays without it.
    """
    settings = course.settings
    sandbox = course.values.get("sandbox", True)
    if "sandbox" not in course.values and intake.is_one_bot and not is_archive(str(intake.path)):
        try:
            check_sandbox()
        except UsageError as error:
            host.listener.say(f"Playing outside the sandbox, so the course's limits are not tried. {error}")
            sandbox = False
    elif sandbox:
        require_sandbox()
    if settings.seed is not None and not intake.is_one_bot:
        host.listener.say("This run has a seed. A student who has seen that seed can work out every hand.")
    return with_safe_deals(settings.model_copy(update={"sandbox": sandbox}))


@contextlib.contextmanager
def _class_folder(out: Path | None, name: str, intake: Intake) -> Iterator[tuple[Folder, Roster]]:
    """Lock the output folder of `brisca grade`, and yield it with the list of students graded there before.

    The list is empty on the first run.
    """
    platform = intake.download.platform
    if out is None or Roster.read(Folder(out)) is None:
        if out and not Folder(out).database.exists():
            outputs.refuse_to_overwrite(out)
        with new_folder(out, name, {}) as folder:
            yield folder, Roster(platform=platform)
        return
    with (folder := Folder(out)).locked():
        roster = Roster.read(folder)
        # If nothing has been played yet, the tournament is made afresh, so that any setting may still change.
        if roster is None or not _has_results(folder):
            database.remove(folder.database)
            roster = Roster(platform=platform)
        if roster.platform != platform:
            raise UsageError(
                f"{out} was graded from a {roster.platform} download, and this is a {platform} download, "
                "whose ids mean other students. Grade it into a new --out folder."
            )
        yield folder, roster


def _has_results(folder: Folder) -> bool:
    if not folder.database.exists():
        return False
    with folder.open() as store:
        tournament = store.tournament().id
        return bool(count_matches(store, tournament) or store.corrections(tournament))


def _found(intake: Intake) -> str:
    if intake.is_one_bot:
        return f"Grading {intake.path.name} as one student's bot."
    platform, students = intake.download.platform, count(len(intake.download.hand_ins), "student")
    return f"Found {students} in {'the folder' if platform == 'folder' else f'a download from {platform}'}."


def _results(
    folder: Folder, store: Store, course: Course, roster: Roster, intake: Intake, counting: Counting
) -> Grades:
    board = ResultsCache(1).board(store, store.tournament().id, running=False)
    results = graded_students(store, board, roster, course.scales)
    grades = Grades(
        folder.path, results, board.tournament.settings.matches, intake.is_one_bot and len(results) == 1
    )
    grades.notes += [*notes.about_download(intake, course, roster), *notes.about_references(results)]
    grades.files = outputs.marks_files(results)
    if grades.is_one_bot:
        grades.files[outputs.PAGE] = outputs.page_of(folder, store, board, results[0]).encode()
    else:
        with counting(f"Writing the feedback of {count(len(results), 'student')}", len(results)) as advance:
            grades.files[outputs.FEEDBACK] = outputs.feedback_zip(folder, store, board, results, advance)
    return grades


def _fill_sheet(grades: Grades, sheet: Sheet, matching: Matching) -> None:
    totals, excused = {one.student.id: one.mark.total for one in grades.results}, sheet.excused
    marks = {
        line: mark
        for line, student in matching.students.items()
        if (mark := totals.get(student.id)) is not None and line not in excused
    }
    grades.files[outputs.SHEET] = sheet.filled(marks)
    grades.notes += notes.about_replaced(sheet, matching, marks)
