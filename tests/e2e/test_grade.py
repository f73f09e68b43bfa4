"""`brisca grade`, as a teacher and a student use it."""

import os
import shutil
import subprocess
import zipfile

import openpyxl
import pytest

from tests.e2e.support import brisca
from tests.grading import downloads
from tests.grading.downloads import Pupil, read_csv
from tests.launch.archives import BOT, notebook, zip_bytes
from tests.launch.support import needs_bubblewrap, write

pytestmark = needs_bubblewrap

GOOD = "from brisca_bot import run\nfrom brisca_bot.house import heuristic\n\nrun(heuristic.choose)\n"
COURSE = """matches = 10
[rules]
rounds_to_win = 1
[[bot]]
run = "house:random"
reference = true
mark = { worth = 10, none = "0%", full = "100%" }
"""
PUPILS = [
    Pupil(11, "Ana García", {"bot.ipynb": notebook(GOOD)}),
    Pupil(12, "Ana García", {"p.zip": zip_bytes({"x/bot.py": "import brisca_bot"})}),
    Pupil(13, "=1+1 Zoë", {"a.py": GOOD, "b.py": BOT}, late=True),
]
slow = pytest.mark.slow


def grade(home, pupils, *flags, course=COURSE, status=0, **options):
    write(home / "course.toml", course)
    downloads.write_zip(home / "all.zip", downloads.moodle_files(pupils))
    return brisca(
        "grade", "course.toml", "all.zip", "--out", "class", *flags, cwd=home, status=status, **options
    )


def marks(home):
    return {row["id"]: row for row in read_csv(home / "class/marks.csv")}


def played(home):
    """How many matches the referee has played in all its runs."""
    return (home / "class/referee.log").read_text().count('"event": "match"')


def test_a_moodle_download_becomes_marks_a_sheet_and_feedback(tmp_path):
    rows = list(downloads.worksheet_rows([*PUPILS, Pupil(14, "Nadia Absent", {})]))
    downloads.write_csv(tmp_path / "worksheet.csv", rows)
    said = grade(tmp_path, PUPILS, "--sheet", "worksheet.csv", "--column", "Grade").stdout
    found = marks(tmp_path)
    assert list(found["11"]) == ["id", "name", "mark", "score:random", "faults", "reason", "late"]
    assert float(found["11"]["mark"]) == pytest.approx(10 * float(found["11"]["score:random"])) != 0
    assert float(found["12"]["mark"]) == 0 and "run(choose)" in found["12"]["reason"]
    assert (found["13"]["mark"], found["13"]["name"]) == ("", "'=1+1 Zoë")
    assert '"13" = "a.py"' in said and "Participant 14 Nadia Absent" in said and "to halve that" in said

    rows[1][4], rows[2][4] = f"{float(found['11']['mark']):g}", "0"
    assert [list(row.values()) for row in read_csv(tmp_path / "class/sheet.csv")] == rows[1:]
    name = openpyxl.load_workbook(tmp_path / "class/marks.xlsx").active["B2"]
    assert (name.value, name.data_type) == ("=1+1 Zoë", "s")
    with zipfile.ZipFile(tmp_path / "class/feedback.zip") as feedback:
        pages = {name: feedback.read(name).decode() for name in feedback.namelist()}
    assert set(pages) == {f"{one.name}_{one.id}_assignsubmission_file/feedback.html" for one in PUPILS}
    page = pages["Ana García_11_assignsubmission_file/feedback.html"]
    assert "out of 10" in page and "Review" in page and 'id="replay-' in page
    assert not any(secret in page for secret in ("Zoë", "García (12)", str(tmp_path)))


@slow
def test_a_second_run_plays_only_what_changed(tmp_path):
    grade(tmp_path, PUPILS)
    first, before = marks(tmp_path), played(tmp_path)
    grade(tmp_path, PUPILS, course=COURSE.replace("worth = 10", "worth = 20"))
    assert played(tmp_path) == before
    assert float(marks(tmp_path)["11"]["mark"]) == 2 * float(first["11"]["mark"])

    # The folder is moved, one student is missing from the download, one has mended the bot, and one is new.
    home = tmp_path / "moved"
    shutil.move(tmp_path / "class", home / "class")
    newer = [PUPILS[1]._replace(files={"bot.py": GOOD}), PUPILS[2], Pupil(15, "Eva", {"bot.py": GOOD})]
    course = COURSE + '[choose]\n13 = "a.py"'
    assert "keep their results: Ana García (11)" in grade(home, newer, course=course).stdout
    assert played(home) == before + 30 and marks(home)["11"] == first["11"]
    assert all(float(row["mark"]) > 0 and not row["reason"] for row in marks(home).values())

    grade(home, newer, "--matches", 12, course=course)
    assert played(home) == before + 30 + 4 * 2
    course = course.replace("matches = 10", "matches = 12")
    for old, new, message in [
        ("rounds_to_win = 1", "rounds_to_win = 2", "other settings for rules"),
        ("matches = 12", "matches = 4", "can only grow"),
        ("house:random", "house:greedy", "no longer has the reference random"),
    ]:
        assert message in grade(home, newer, course=course.replace(old, new), status=2).stderr
    brisca("disqualify", "class", "Eva (15)", "--reason", "copied", cwd=home)
    grade(home, newer, course=course)
    assert marks(home)["15"]["mark"] == "" and "copied" in marks(home)["15"]["reason"]
    brisca("verify", home / "class")


@slow
def test_a_canvas_download_keeps_its_late_flag_and_fills_the_gradebook(tmp_path):
    pupils = [
        PUPILS[0]._replace(late=True),
        Pupil(12, "Bo Li", {"bot-1.py": f"import h\n{GOOD}", "h-2.py": ""}),
    ]
    write(tmp_path / "course.toml", COURSE)
    pupils.append(Pupil(13, "Cy Ill", {"bot.py": ""}))
    rows = list(downloads.gradebook_rows(pupils))
    rows[3][6], rows[4][6] = "3.33", "EX"
    downloads.write_csv(tmp_path / "book.csv", rows)
    downloads.write_zip(tmp_path / "all.zip", downloads.canvas_files(pupils))
    sheet = ("--sheet", "book.csv", "--column", "Brisca")
    said = brisca("grade", "course.toml", "all.zip", "--out", "class", *sheet, cwd=tmp_path).stdout
    ana, bo = (marks(tmp_path)[key] for key in ("11", "12"))
    assert [(row["late"], row["reason"]) for row in (ana, bo)] == [("1", ""), ("0", "")]
    _, *filled, excused = (row["Brisca (881)"] for row in read_csv(tmp_path / "class/sheet.csv"))
    assert (list(map(float, filled)), excused) == ([float(ana["mark"]), float(bo["mark"])], "EX")
    assert 'libo (12) from "3.33" to' in said
    brisca("grade", "course.toml", "all.zip", "--out", "class", cwd=tmp_path)
    assert [path.name for path in tmp_path.glob("class/sheet*")] == ["sheet.csv.old"]


def test_a_choice_may_leave_out_folders_and_one_that_fits_nothing_is_reported(tmp_path):
    pupils = [Pupil(number, "A", {"p.zip": zip_bytes({"x/a.py": GOOD, "x/b.py": BOT})}) for number in (1, 2)]
    said = grade(tmp_path, pupils, "--dry-run", course=COURSE + '[choose]\n1 = "b.py"\n2 = "c.py"').stdout
    assert said.splitlines()[1].split() == ["1", "A", "p.zip/x/b.py"]
    assert '"c.py" does not pick one of the bots of A (2)' in said


def test_a_dry_run_lists_the_programs_and_writes_nothing(tmp_path):
    said = grade(tmp_path, PUPILS, "--dry-run").stdout
    assert "bot.ipynb" in said and "p.zip/x/bot.py" in said and '"a.py" and "b.py"' in said
    assert sorted(os.listdir(tmp_path)) == ["all.zip", "course.toml"]


@slow
@pytest.mark.parametrize(
    ("source", "outcome"), [(GOOD, "Mark: "), ("def choose(turn): ...", "Mark: 0 out of 10")]
)
def test_a_student_sees_their_own_mark(tmp_path, source, outcome):
    write(tmp_path / "course.toml", COURSE)
    write(tmp_path / "my-bot/bot.py", source)
    said = brisca("grade", "course.toml", "my-bot", cwd=tmp_path).stdout
    assert outcome in said and ("run(choose)" in said) == (source != GOOD)
    assert len(list(tmp_path.glob("runs/*/feedback.html"))) == 1


@slow
def test_trouble_on_the_machine_gives_no_mark_and_is_tried_again(tmp_path):
    tools = tmp_path / "tools/bin"
    tools.mkdir(parents=True)
    environment = {**os.environ, "PATH": f"{tools}:{os.environ['PATH']}"}
    recipe = 'run = "bot.py"\nbuild = "{}"'
    pupils = [
        Pupil(1, "Ana", {"bot.py": GOOD}),
        Pupil(2, "Bo", {"bot.py": GOOD, "bot.toml": recipe.format("rare-compiler")}),
        Pupil(3, "Cy", {"bot.py": GOOD, "bot.toml": recipe.format("fetcher")}),
        Pupil(4, "Di", {"main.go": "kit.Run(choose)"}),
        Pupil(5, "Ed", {"bot": "#!/usr/bin/env ruby9\n"}),
    ]

    def install(name, script):
        write(tools / name, f"#!/bin/sh\n{script}\n").chmod(0o755)

    install("fetcher", "echo No space left on device; exit 1")
    install("go", "echo error: this Go is too old; exit 1")
    grade(tmp_path, pupils, "--no-sandbox", env=environment)
    found = marks(tmp_path)
    assert [bool(row["mark"]) for row in found.values()] == [True, False, False, False, False]
    for key, cause in {
        "2": "needs rare-compiler",
        "3": "the disk is full",
        "4": "the go template either",
    }.items():
        assert cause in found[key]["reason"]

    install("fetcher", "")
    install("rare-compiler", "")
    grade(tmp_path, pupils[:3], "--no-sandbox", env=environment)
    assert [bool(row["mark"]) for row in marks(tmp_path).values()] == [True, True, True, False, False]

    # Results that are stored outlast the toolchain that made them.
    before = marks(tmp_path)
    grade(tmp_path, pupils[:3], "--no-sandbox")
    assert marks(tmp_path) == before


@slow
def test_a_bot_that_is_once_too_slow_to_start_gets_another_try(tmp_path):
    tried = tmp_path / "tried"
    hesitant = f"import os, time\nif not os.path.exists({str(tried)!r}):\n"
    hesitant += f"    os.mkdir({str(tried)!r})\n    time.sleep(600)\n{GOOD}"
    pupils = [Pupil(1, "Ana", {"bot.py": hesitant}), Pupil(2, "Bo", {"bot.py": GOOD})]
    said = grade(tmp_path, pupils, "--no-sandbox", course=COURSE + '[clock]\nstartup = "5s"').stderr
    assert "once more" in said and marks(tmp_path)["1"]["reason"] == ""


@slow
def test_a_references_failure_earns_no_student_a_win(tmp_path):
    course, pupils = (
        COURSE.replace("house:random", "mine.py"),
        [Pupil(n, "A", {"bot.py": GOOD}) for n in (1, 2)],
    )
    write(tmp_path / "mine.py", "1 / 0")
    assert "ZeroDivisionError" in grade(tmp_path, pupils, course=course, status=1).stderr
    assert not (tmp_path / "class/marks.csv").exists()

    # This reference throws the first three matches of each pairing, and plays the other seven.
    throwing = BOT.replace("legal_actions[0]", "legal_actions[9 * (int(turn.match_id.split('-')[2]) <= 3)]")
    write(tmp_path / "mine.py", throwing)
    assert "mine lost 6 matches by its faults" in grade(tmp_path, pupils, course=course).stdout
    sevenths = {round(won / 7, 4) for won in range(8)}
    assert {float(row["score:mine"]) for row in marks(tmp_path).values()} <= sevenths


def test_a_teachers_own_files_are_never_overwritten(tmp_path):
    write(tmp_path / "class/marks.csv", "mine")
    assert "would be overwritten" in grade(tmp_path, PUPILS, status=2).stderr
    assert os.listdir(tmp_path / "class") == ["marks.csv"]


@slow
@pytest.mark.skipif(
    not shutil.which("soffice") and os.environ.get("CI") != "true", reason="needs LibreOffice"
)
def test_libreoffice_shows_the_workbook_as_it_was_written(tmp_path):
    grade(tmp_path, [PUPILS[0], PUPILS[2]])
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["--convert-to", "csv:Text - txt - csv (StarCalc):44,34,76", "class/marks.xlsx"]
    subprocess.run(
        ["soffice", profile, "--headless", *convert], cwd=tmp_path, check=True, capture_output=True
    )
    formula, ana = read_csv(tmp_path / "marks.csv")
    assert (formula["name"], formula["mark"], ana["name"]) == ("=1+1 Zoë", "", "Ana García")
    assert float(ana["mark"]) == float(marks(tmp_path)["11"]["mark"]) and ana["score:random"].endswith("%")
