"""Prints the output of `brisca grade`.

A dry run lists the students that were found. A real run shows their grades, and lists the students who need
the teacher's attention.
"""

import json
import statistics
from collections import Counter
from collections.abc import Sequence

from brisca.cli.render.columns import Column, print_columns, print_wrapped
from brisca.figures import plain_number
from brisca.grading.course import Course
from brisca.grading.roster import Student
from brisca.grading.rows import Graded, one_line
from brisca.results.marks import NO_MARK, luck_margin, matches_to_halve_luck, worth_of
from brisca.running.grade import Grades, Preview
from brisca.text import alphabetical, count

_BANDS = 10
_LONGEST_BAR = 40


def print_preview(found: Preview, course: Course) -> None:
    rows = sorted(found.students, key=lambda row: alphabetical(row[0].name))
    print_columns(
        [
            Column("Id", [student.id for student, _ in rows], text=True),
            Column("Name", [student.name for student, _ in rows], text=True),
            Column(
                "Program", ["(see below)" if bot.problem else one.program for one, bot in rows], text=True
            ),
        ]
    )
    problems = [(student, one_line(bot.problem)) for student, bot in rows if bot.problem]
    waiting = [(one, reason.removeprefix(NO_MARK)) for one, reason in problems if reason.startswith(NO_MARK)]
    _print_students("These students would get no mark until you decide:", waiting)
    _print_students("These would get 0:", [row for row in problems if not row[1].startswith(NO_MARK)])
    _print_notes([*found.notes, _luck(course, course.settings.matches), "Nothing was built or played."])


def print_grades(grades: Grades, course: Course) -> None:
    if grades.is_one_bot:
        _print_one(grades.results[0])
    else:
        _print_spread(grades.results, worth_of(course.scales.values()))
    _print_notes([_luck(course, grades.matches)])
    if not grades.is_one_bot:
        unmarked = [(one.student, one.reason) for one in grades.results if one.mark.withheld]
        failed = [
            (one.student, f"Marked {plain_number(one.mark.total)}. {one.reason}")
            for one in grades.results
            if one.reason and one.mark.total is not None
        ]
        _print_students(f"Waiting for you, with no mark ({len(unmarked)}):", unmarked)
        _print_students(f"Marked, but the bot failed or made faults ({len(failed)}):", failed)
    _print_notes([*grades.notes, f"Wrote {', '.join(grades.files)} in {grades.folder}."])


def _print_one(graded: Graded) -> None:
    mark, parts = graded.mark, graded.mark.parts
    if mark.total is not None:
        print_columns(
            [
                Column("Against", [part.reference for part in parts], text=True),
                Column("Won", [f"{part.won:,} of {part.counted:,}" for part in parts]),
                Column("Share", [f"{part.share:.1%}" for part in parts]),
                Column("Nothing at", [f"{plain_number(100 * part.scale.none)}%" for part in parts]),
                Column("Full at", [f"{plain_number(100 * part.scale.full)}%" for part in parts]),
                Column(
                    "Points", [f"{plain_number(p.points)} of {plain_number(p.scale.worth)}" for p in parts]
                ),
            ]
        )
        print(f"\nMark: {plain_number(mark.total)} out of {plain_number(mark.out_of)}")
    if graded.reason:
        print_wrapped(graded.reason)


def _print_spread(results: Sequence[Graded], out_of: float) -> None:
    marks = sorted(one.mark.total for one in results if one.mark.total is not None)
    print(f"Marked {len(marks):,} of {count(len(results), 'student')}, out of {plain_number(out_of)}.")
    if not marks:
        return
    figures = map(plain_number, (marks[0], statistics.median(marks), statistics.mean(marks), marks[-1]))
    print("Lowest {}, median {}, mean {}, highest {}.\n".format(*figures))
    bands = Counter(min(int(round(mark / out_of * _BANDS, 9)), _BANDS - 1) for mark in marks)
    scale, lows = min(_LONGEST_BAR / max(bands.values()), 1), range(_BANDS)
    print_columns(
        [
            Column("Mark from", [plain_number(band * out_of / _BANDS) for band in lows]),
            Column("Students", [str(bands[band]) for band in lows]),
            Column("", ["#" * round(bands[band] * scale) for band in lows], text=True),
        ]
    )


def _luck(course: Course, matches: int) -> str:
    scales = course.scales.values()
    return (
        f"With {count(matches, 'match')} against each reference, luck moves a mark by up to "
        f"{plain_number(luck_margin(scales, matches))} either way, 19 times in 20. "
        f"It would take {count(matches_to_halve_luck(scales, matches), 'match')} to halve that."
    )


def _print_students(heading: str, reasons: Sequence[tuple[Student, str]]) -> None:
    if reasons:
        print(f"\n{heading}")
    for student, reason in reasons:
        print_wrapped(f"{student.bot}: {reason}", "  ")
        if student.choices:
            key, value = (json.dumps(text, ensure_ascii=False) for text in (student.id, student.choices[0]))
            print_wrapped(
                f"To choose, put a line such as this under [choose] in the course file: {key} = {value}",
                "    ",
            )


def _print_notes(notes: Sequence[str]) -> None:
    print()
    for note in notes:
        print_wrapped(note)
