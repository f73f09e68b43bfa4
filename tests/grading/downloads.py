"""Downloads and sheets as Moodle and Canvas make them, and folders as a teacher might.

The names follow `mod/assign/classes/downloader.php` and `mod/assign/gradingtable.php` in Moodle, and
`lib/content_zipper.rb` in Canvas.
"""

import csv
import io
import itertools
import re
from typing import NamedTuple

from tests.launch.archives import zip_bytes


class Pupil(NamedTuple):
    id: int
    name: str
    files: dict
    """What was uploaded, by name. With no file, nothing was handed in."""
    late: bool = False


def moodle_files(pupils, *, folders=True, ending=""):
    """`ending` is the underscore with which a folder's name ended before Moodle 4.1."""
    files = {}
    for pupil in pupils:
        name = re.sub(r"""[&<>"`|':\\/]""", "", pupil.name.replace("_", " "))
        prefix = f"{name}_{pupil.id}_assignsubmission_file" + (f"{ending}/" if folders else "_")
        files |= {prefix + file: content for file, content in pupil.files.items()}
    return files


def sortable(name):
    first, _, rest = name.partition(" ")
    return f"{rest}, {first}"


def canvas_files(pupils):
    files, file_ids = {}, itertools.count(45_000)
    for pupil in pupils:
        prefix = re.sub(r"\W", "", sortable(pupil.name).lower()) + "_LATE" * pupil.late + f"_{pupil.id}"
        files |= {f"{prefix}_{next(file_ids)}_{file}": content for file, content in pupil.files.items()}
    return files


def login(pupil):
    return f"{pupil.name.split()[0].lower()}{pupil.id}"


def write_zip(path, files):
    path.write_bytes(zip_bytes(files))
    return path


def write_folder(path, pupils):
    """A pupil with one file gets that file under their login, and any other gets a folder."""
    for pupil in pupils:
        for name, content in pupil.files.items():
            file = path / login(pupil) / name
            if len(pupil.files) == 1:
                file = path / f"{login(pupil)}.{name.partition('.')[2]}"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def write_csv(path, rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    path.write_bytes(text.getvalue().encode("utf-8-sig"))
    return path


def read_csv(path, **dialect):
    return list(csv.DictReader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline=""), **dialect))


def worksheet_rows(pupils):
    yield [
        *("Identifier", "Full name", "Email address", "Status", "Grade", "Maximum grade"),
        *("Grade can be changed", "Last modified (submission)", "Last modified (grade)", "Feedback comments"),
    ]
    for pupil in pupils:
        status = "Submitted for grading" if pupil.files else "No submission"
        when = "Monday, 14 December 2026, 9:41 AM" if pupil.files else "-"
        email = f"u{pupil.id + 1}@example.org"
        yield [f"Participant {pupil.id}", pupil.name, email, status, "", "10.00", "Yes", when, "-", ""]


def gradebook_rows(pupils):
    yield [
        "Student",
        "ID",
        "SIS User ID",
        "SIS Login ID",
        "Section",
        "Essay (880)",
        "Brisca (881)",
        "Current Score",
    ]
    yield ["    Points Possible", "", "", "", "", "20.00", "10.00", "(read only)"]
    for pupil in pupils:
        yield [sortable(pupil.name), pupil.id, pupil.id + 1, login(pupil), "AI 101", "17.50", "", "87.50"]


def class_list_rows(pupils):
    yield ["Name", "Login", "Brisca"]
    yield from ([pupil.name, login(pupil), ""] for pupil in pupils)
