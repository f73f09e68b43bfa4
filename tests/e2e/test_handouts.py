"""What is handed back to one entrant holds nothing private of anyone else's."""

import csv
import io
import json
import re
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest

from tests.e2e.support import brisca, run_json
from tests.launch.support import write

CHATTY = """
import sys
from brisca_bot import run

def choose(turn):
    print("{0}-printed <script>", __file__, sys.executable)
    turn.note = "{0}-noted " + __file__
    if turn.seat and not turn.stock_size:
        open("/srv/teachers/{0}-missed")
    return turn.legal_actions[0]

run(choose)
"""


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = tmp_path_factory.mktemp("handouts") / "class of 26"
    for name in ("ana", "ana.seat0", "teacher"):
        write(course / name / "bot.py", CHATTY.format(name.replace("ana.", "")))
        write(course / name / "bot.toml", 'run = "bot.py"')
    write(course / "broken.py", "print('broken-printed'); import missing")
    bots = ("ana", "ana.seat0", "broken.py", "--reference", "teacher", "--reference", "house:greedy")
    run_json(
        *bots,
        "--matches",
        4,
        "--rounds-to-win",
        1,
        "--keep-going",
        "--no-sandbox",
        "--out",
        "out",
        cwd=course,
    )
    return course / "out"


def handed(folder, bot):
    brisca("report", folder, "--bot", bot, "-o", folder / "page.html")
    return (folder / "page.html").read_text("utf-8")


def private_in(text):
    return set(re.findall(r"\w+-(?:printed|noted|missed)", text))


def assert_no_paths(text, folder):
    for part in ("of 26", "handouts0", "teachers", sys.prefix, str(folder.parents[1])):
        assert part not in text


def test_a_page_has_its_bots_own_faults_notes_and_output_and_its_losses_first(graded):
    page = handed(graded, "ANA")
    assert private_in(page) == {"ana-printed", "ana-noted", "ana-missed"}
    assert "./bot.py" in page and "printed <script>" not in page
    assert_no_paths(page, graded)
    listed = json.loads(brisca("matches", graded, "--bot", "ana", "--format", "json").stdout)
    won = {match["match_id"]: match["winner"] == "ana" for match in listed}
    order = [won[match_id] for match_id in re.findall(r'id="replay-(.*?)"', page)]
    assert order == sorted(won.values()) and len(set(order)) == 2


def test_a_gauntlets_page_names_no_classmate(graded, tmp_path):
    folder = shutil.copytree(graded, tmp_path / "out")
    brisca("disqualify", folder, "broken", "--reason", "copied")
    page = handed(folder, "ana")
    assert "teacher" in page and "greedy" in page
    assert "ana.seat0" not in page and "broken" not in page and "Crosstable" not in page


@pytest.mark.slow
def test_a_page_does_not_name_the_classmate_that_its_tournament_is_named_after(tmp_path):
    short = ("--matches", 2, "--rounds-to-win", 1, "--out", tmp_path)
    assert "Borislava" in run_json("Borislava=house:greedy", "--reference", "house:random", *short)["name"]
    brisca("resume", tmp_path, "--add", "late=house:greedy")
    assert "Borislava" not in handed(tmp_path, "late")


def test_a_broken_entry_is_told_why(graded):
    page = handed(graded, "broken")
    assert private_in(page) == {"broken-printed"} and "No module named" in page
    assert_no_paths(page, graded)


@pytest.mark.slow
def test_the_organisers_reason_goes_only_to_the_bot_that_it_is_about(graded, tmp_path):
    folder = shutil.copytree(graded, tmp_path / "out")
    brisca("disqualify", folder, "broken", "--reason", "copied from a classmate")
    assert "classmate" in handed(folder, "broken") and "classmate" not in handed(folder, "ana")


@pytest.mark.slow
def test_a_redacted_export_verifies_and_keeps_only_one_bots_words(graded):
    assert "teacher-noted" in brisca("export", graded, "--bot", "ana", "--show-private").stdout
    own = brisca("export", graded, "--bot", "ana").stdout
    assert own == brisca("export", graded, "--redact", "--bot", "ana").stdout
    assert private_in(own) == {"ana-printed", "ana-noted", "ana-missed"}
    assert_no_paths(own, graded)
    assert "Verified 8 matches" in brisca("verify", "-", input=own).stdout
    assert not private_in(brisca("export", graded, "--redact").stdout)


def test_nothing_of_an_unfinished_gauntlets_deals_is_handed_out(graded, tmp_path):
    copy = shutil.copytree(graded, tmp_path / "out")
    with closing(sqlite3.connect(copy / "brisca.db")) as db, db:
        db.execute("DELETE FROM matches WHERE first = 2")
    page = handed(copy, "ana")
    assert not private_in(page) and 'id="replay-' not in page
    refused = brisca("export", copy, "--redact", "--bot", "ana", status=2)
    assert "unfinished" in refused.stderr and not refused.stdout


def test_matches_as_json_and_as_csv_agree(graded):
    as_json = json.loads(brisca("matches", graded, "--format", "json").stdout)
    as_csv = list(csv.DictReader(io.StringIO(brisca("matches", graded, "--format", "csv").stdout[1:])))
    assert len(as_json) == 24 and {row["ending"] for row in as_json} == {"played", "forfeit", "walkover"}
    assert as_csv == [{key: str(value * 1) for key, value in row.items()} for row in as_json]
    assert (
        json.loads(brisca("matches", graded, "--bot", "broken", "--faults", "--format", "json").stdout) == []
    )
