"""Finding each student's row in a teacher's sheet, and filling it."""

import pytest

from brisca.errors import UsageError
from brisca.grading.matching import match_rows
from brisca.grading.roster import Roster, Student
from brisca.grading.sheet import read_sheet
from tests.grading.downloads import Pupil, gradebook_rows, worksheet_rows, write_csv

PUPILS = [Pupil(7, "Ana O'Neil", {}), Pupil(8, "Ana O'Neil", {}), Pupil(9, "Bo Li", {})]


def roster_of(platform, *students):
    return Roster(
        platform=platform,
        students={
            key: Student(id=key, name=name, bot=key, late=False, feedback="") for key, name in students
        },
    )


def matched(tmp_path, rows, column, roster):
    """The id of each row's student, in the order of the rows."""
    sheet = read_sheet(write_csv(tmp_path / "sheet.csv", rows), column)
    students = match_rows(sheet, roster).students
    return [students[row.line].id if row.line in students else None for row in sheet.body]


def test_namesakes_are_matched_by_the_platforms_id(tmp_path):
    students = [("8", "Ana ONeil"), ("9", "Bo Li")]
    assert matched(tmp_path, worksheet_rows(PUPILS), "grade", roster_of("Moodle", *students)) == [
        None,
        "8",
        "9",
    ]
    # In the gradebook, the SIS id of the first student is the Canvas id of the second.
    assert matched(tmp_path, gradebook_rows(PUPILS), "Brisca", roster_of("Canvas", *students)) == [
        None,
        None,
        "8",
        "9",
    ]


@pytest.mark.parametrize("word", ["Participante ", "Teilnehmer/in", "参加者"])
@pytest.mark.parametrize("keys", [["31"], ["31", "32"]])
def test_a_blind_worksheet_is_matched_in_any_language(tmp_path, word, keys):
    rows = [["Id", "Estado", "Nota"], [f"{word}31", "", ""], [f"{word}32", "", ""]]
    roster = roster_of("Moodle", *((key, word.replace("/", "").strip()) for key in keys))
    assert matched(tmp_path, rows, "Nota", roster) == [*keys, None][:2]


def test_a_groups_mark_goes_to_its_members_and_not_to_the_participant_with_its_id(tmp_path):
    rows = [["Identifier", "Full name", "Status", "Group", "Grade"]]
    rows += [
        [f"Participant {number}", f"P {number}", "", f"Team {team}", ""]
        for number, team in enumerate("2121", 1)
    ]
    roster = roster_of("Moodle", ("1", "Team 1"), ("2", "Team 2"))
    assert matched(tmp_path, rows, "Grade", roster) == ["2", "1", "2", "1"]


def test_a_teachers_own_list_is_matched_by_names_that_occur_once_and_never_by_moodles_id(tmp_path):
    rows = [["No.", "Name", "Mark"], [7, "LI, Bo", ""], [8, "Ana Gil", ""], [9, "Ana Gil", ""]]
    roster = roster_of("Moodle", ("9", "Bo Lí"), ("7", "Ana Gil"))
    assert matched(tmp_path, rows, "Mark", roster) == ["9", None, None]


def test_the_id_holds_for_a_student_who_was_renamed_or_whose_id_gained_a_decimal(tmp_path):
    roster = roster_of("Moodle", ("7", "Ana ONeil"), ("8", "Ana ONeil"), ("9", "Bo Wang"))
    assert matched(tmp_path, worksheet_rows(PUPILS), "Grade", roster) == ["7", "8", "9"]
    assert matched(tmp_path, [["ID", "Mark"], ["7.0", ""]], "Mark", roster_of("Canvas", ("7", "a"))) == ["7"]


def test_a_folder_whose_name_fits_two_rows_or_two_columns_gets_no_guess(tmp_path):
    roster = roster_of("folder", ("Ana", "Ana"), ("Bo", "Bo"))
    assert matched(tmp_path, [["Name", "Mark"], ["Ana", ""], ["Ana", ""], ["Bo", ""]], "Mark", roster) == [
        None,
        None,
        "Bo",
    ]
    rows = [["No.", "Team", "Mark"], [1, 2, ""], [2, 1, ""]]
    with pytest.raises(UsageError, match=r'"No\." and "Team" could each'):
        matched(tmp_path, rows, "Mark", roster_of("folder", ("1", "1"), ("2", "2")))


def test_another_assignments_worksheet_is_refused(tmp_path):
    with pytest.raises(UsageError, match="the same assignment"):
        matched(tmp_path, worksheet_rows(PUPILS), "Grade", roster_of("Moodle", ("7", "Bo Li"), ("70", "Cy")))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('Id,Grade,Note\r\n"a",,"x\ny"\r\n"b",,\r\n', 'Id,Grade,Note\r\na,7.5,"x\ny"\r\n"b",,\r\n'),
        ("Id;Grade\na;\nb;3", "Id;Grade\na;7,5\nb;3"),
        ("Id;Grade;Max\na;;10.00\n", "Id;Grade;Max\na;7.5;10.00\n"),
        ("Id\tName\tGrade\ra\tLi, Bo, Jr\r", "Id\tName\tGrade\ra\tLi, Bo, Jr\t7.5\r"),
        (
            "Grade,\nClass of 27, group B\n\nId,Grade\n,\na,\n",
            "Grade,\nClass of 27, group B\n\nId,Grade\n,\na,7.5\n",
        ),
        ("sep=;\nId;Grade\na;\n", "sep=;\nId;Grade\na;7,5\n"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_only_the_marks_change(tmp_path, before, after, encoding):
    (path := tmp_path / "sheet.csv").write_bytes(before.encode(encoding))
    sheet = read_sheet(path, "Grade")
    [line] = match_rows(sheet, roster_of("folder", ("a", "a"))).students
    assert sheet.filled({line: 7.5}).decode("utf-8-sig") == after


@pytest.mark.parametrize(
    ("content", "column", "message"),
    [
        ("Id,Grade\nJosé,\n".encode("cp1252"), "Grade", "line 2: this is not UTF-8"),
        (b"Id,Grade\na,\n", "Nota", 'no column "Nota". Its columns are "Id", "Grade"'),
        (b"Id,Grade\na,\n", None, "--column must say"),
        (b"Id,Grade\na,\n", "Id", "says who each student is"),
        (b"Id,B (1),B (2)\na,,\n", "B", "several such columns"),
        (b'Id,Grade\n"a,\nb,\n', "Grade", "line 2: a quote"),
        (b"Id,Name,Grade\na,Li, Bo,3\n", "Grade", "line 2: this row has more cells"),
        (b"", "Grade", "no row of headings"),
    ],
)
def test_a_sheet_that_cannot_be_filled_names_the_cause(tmp_path, content, column, message):
    (path := tmp_path / "sheet.csv").write_bytes(content)
    with pytest.raises(UsageError, match=message):
        match_rows(read_sheet(path, column), roster_of("folder", ("a", "a")))
