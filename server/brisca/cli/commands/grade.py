"""Grade a class, from the platform's download to marks and feedback.

Give it again with a newer download and the same --out, and only the entries that changed are played.
A student can give their own bot in place of the download. `brisca new course` writes a course file.
"""

from pathlib import Path
from typing import Any

from brisca.cli import options
from brisca.cli.render.grades import print_grades, print_preview
from brisca.cli.render.progress import Commentary, counting
from brisca.errors import UsageError
from brisca.grading.course import read_course
from brisca.grading.sheet import read_sheet
from brisca.running.grade import grade, preview
from brisca.running.playing import Host


@options.with_settings(only=["--matches", "--seed", "--concurrency", "--sandbox"])
def command(
    overrides: dict[str, Any],
    course_file: Path = options.argument("COURSE.toml", "A tournament file whose references have a `mark`."),
    download: Path = options.argument(
        "DOWNLOAD", "A zip from Moodle or Canvas, a folder with an entry for each student, or one bot."
    ),
    out: Path | None = options.OUT,
    sheet: Path | None = options.option("FILE.csv", "Your worksheet or gradebook. A copy gets the marks."),
    column: str | None = options.option("HEADING", "The column of --sheet that is to hold the marks."),
    dry_run: bool = options.switch(
        "--dry-run", "Only list the students, and the program that each will run."
    ),
) -> None:
    if column is not None and sheet is None:
        raise UsageError("--column names a column of your worksheet or gradebook, so add --sheet FILE.csv.")
    course, table = read_course(course_file, overrides), read_sheet(sheet, column) if sheet else None
    if dry_run:
        print_preview(preview(course, download, table, out), course)
        return
    print_grades(grade(course, download, table, out, Host(Commentary()), counting), course)
