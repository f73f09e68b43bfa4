"""Writes warnings for the teacher about anything unusual in the submissions or in the CSV grade sheet."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from brisca.config.file_kinds import ARCHIVE_SUFFIX
from brisca.config.values import shown
from brisca.figures import plain_number
from brisca.grading.course import Course
from brisca.grading.intake import Intake
from brisca.grading.matching import Matching
from brisca.grading.roster import Roster
from brisca.grading.rows import Graded
from brisca.grading.sheet import Row, Sheet
from brisca.launching.finding.finder import is_chosen
from brisca.launching.finding.platforms import HandIn
from brisca.results.marks import worth_of
from brisca.text import count, listed

_LISTED = 20
_NUMBER = re.compile(r"\d{1,9}(?:[.,]\d{1,9})?")


def about_download(intake: Intake, course: Course, roster: Roster) -> Iterator[str]:
    if intake.is_one_bot:
        return
    present = {hand_in.id for hand_in in intake.download.hand_ins}
    if strays := intake.download.strays:
        yield f"These files belong to no student, and were left out: {listed(strays, _LISTED)}."
    if absent := [one.bot for one in roster.students.values() if one.id not in present]:
        yield f"These students are not in this download, and keep their results: {listed(absent, _LISTED)}."
    if late := [one.bot for one in roster.students.values() if one.late]:
        yield f"These students handed in late, for which nothing was taken off: {listed(late, _LISTED)}."
    for key, choice in course.choices.items():
        if (student := roster.students.get(key)) and not is_chosen(student.program, choice):
            bots = listed([shown(path) for path in student.choices or [student.program] if path], _LISTED)
            found = f"The bots that were found are {bots}." if bots else "No bot was found."
            yield f"Under [choose], {shown(choice)} does not pick one of the bots of {student.bot}. {found}"
    if intake.download.platform == "folder" and all(map(_is_loose_file, intake.download.hand_ins)):
        yield (
            "Each file was graded as a separate student. If these are all your own bots, name one file to "
            "see its mark, and hand in only that one."
        )
    if unknown := [shown(key) for key in course.choices if key not in roster.students]:
        yield f"Under [choose], these are the ids of no student: {listed(unknown, _LISTED)}."


def about_references(results: Sequence[Graded]) -> Iterator[str]:
    left_out = Counter[str]()
    for part in (part for one in results for part in one.mark.parts if part.left_out):
        left_out[part.reference] += part.left_out
    for name, matches in left_out.items():
        yield (
            f"The reference {name} lost {count(matches, 'match')} by its faults. "
            "Those matches do not count toward any mark."
        )


def about_sheet(sheet: Sheet, matching: Matching, course: Course, roster: Roster) -> Iterator[str]:
    name, matched = sheet.path.name, {student.id for student in matching.students.values()}
    others = [row for row in sheet.body if row.line not in matching.students]
    if rows := [_label(row, matching.column) for row in others if row.cell(matching.column)]:
        yield f"These rows of {name} match no student, and stay as they are: {listed(rows, _LISTED)}."
    if missing := [one.bot for one in roster.students.values() if one.id not in matched]:
        yield f"These students match no row of {name}, so mark them by hand: {listed(missing, _LISTED)}."
    worth, most = worth_of(course.scales.values()), _maximum(sheet, matching, roster, others)
    if most is not None and most != worth:
        yield (
            f"The marks are out of {plain_number(worth)}, but {name} has a maximum of {plain_number(most)}. "
            "Change `worth` in the course file, or the maximum on the platform."
        )


def about_replaced(sheet: Sheet, matching: Matching, marks: Mapping[int, float]) -> Iterator[str]:
    """Yield a warning that lists the grades in the teacher's CSV file which will be overwritten, if any.

    `marks` holds the new grades, keyed by the line numbers of their rows.
    """
    changes = [
        f"{matching.students[row.line].bot} from {shown(old)} to {plain_number(marks[row.line])}"
        for row in sheet.body
        if row.line in marks and (old := row.cell(sheet.column)) and _number(old) != marks[row.line]
    ]
    if changes:
        yield f"{sheet.path.name} already had other grades, which were changed: {listed(changes, _LISTED)}."


def _is_loose_file(hand_in: HandIn) -> bool:
    return all(
        one.kind == "file" and "/" not in one.name and not ARCHIVE_SUFFIX.search(one.name)
        for one in hand_in.members
    )


def _label(row: Row, column: int) -> str:
    """Describe a row of the teacher's CSV grade sheet for use in a message.

    The description quotes the first two cells, which hold the student's id and name, and the cell at index
    `column`.
    """
    return " ".join(filter(None, (row.cell(each)[:60] for each in sorted({0, 1, column}))))


def _maximum(sheet: Sheet, matching: Matching, roster: Roster, others: Collection[Row]) -> float | None:
    """Return the maximum possible grade that the teacher's CSV file states.

    Return None unless the file states exactly one. Moodle has the maximum in the column after the grade.
    Canvas has it in one of `others`, the rows that belong to no student.
    """
    if roster.platform == "Canvas":
        cells = {row.cell(sheet.column) for row in others if not row.cell(matching.column)}
    else:
        cells = {row.cell(sheet.column + 1) for row in sheet.body if roster.platform == "Moodle"}
    numbers = {_number(cell) for cell in cells} - {None}
    return numbers.pop() if len(numbers) == 1 else None


def _number(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None
