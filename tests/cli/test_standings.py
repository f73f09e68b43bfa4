import csv
import io
import json
import os
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from rich.cells import cell_len

from brisca.cli.render import columns
from brisca.cli.render.tables import print_summary
from brisca.results.summary import summarise
from brisca.rules import Rules
from tests.cli.in_process import brisca_here
from tests.e2e.support import BRISCA, brisca
from tests.records.sample import make_folder

SHORT = Rules(rounds_to_win=1)
NAMES = [
    "José Ñandú",
    "李雷",
    "Зоя",
    "مريم",
    "=1+1",
    "@SUM(1)",
    "-2",
    "007",
    "1e3",
    'a,"b";c',
    "[bold]x",
    "gone",
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return make_folder(
        tmp_path_factory.mktemp("standings"),
        NAMES,
        matches=2,
        rules=SHORT,
        faulty={"Зоя": 0.05},
        absent=["gone"],
        version="=2+2\x1b[2J\r\nnext",
    )


def printed(folder, capsys, monkeypatch, width):
    monkeypatch.setattr(columns, "terminal_width", lambda: width)
    with folder.open() as store:
        print_summary(summarise(store, store.tournament(), running=False))
    return capsys.readouterr().out


def exported(folder):
    return subprocess.check_output([BRISCA, "standings", folder.path, "--format", "csv"])


def expected_cells(folder):
    """From the JSON: each bot's CSV cells, but for the quote that keeps a formula from running."""
    for row in json.loads(brisca_here("standings", folder.path, "--format", "json").stdout)["standings"]:
        cells = {key: value for key, value in row.items() if not isinstance(value, dict | list)}
        cells |= row["faults"] | {f"wins_against:{name}": won for name, won in row["wins_against"].items()}
        cells |= {f"thinking_{key}_ms": value for key, value in (row["thinking_ms"] or {}).items()}
        del cells["version"]
        cells.pop("thinking_ms", None)
        yield cells | {"reference": int(row["reference"])}


def test_the_csv_has_the_names_and_numbers_of_the_json_and_no_formula(folder):
    data = exported(folder)
    assert data.startswith(b"\xef\xbb\xbf")
    rows = list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))
    for row, cells in zip(rows, expected_cells(folder), strict=True):
        assert {key: row[key].removeprefix("'") for key in cells} == {
            key: "" if value is None else str(value) for key, value in cells.items()
        }
        assert row["version"] == r"'=2+2\x1b[2J\r\nnext"
    assert {"'=1+1", "'@SUM(1)", "'-2", "李雷"} < {row["bot"] for row in rows}


@pytest.mark.slow
def test_libreoffice_reads_the_names_as_text_and_the_numbers_as_numbers(folder, tmp_path):
    if not shutil.which("soffice") and os.environ.get("CI") != "true":
        pytest.skip("LibreOffice is not installed")
    (tmp_path / "marks.csv").write_bytes(exported(folder))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(
        [
            "soffice",
            profile,
            "--headless",
            "--infilter=CSV:44,34,76,1,,1033",
            "--convert-to",
            "fods",
            "marks.csv",
        ],
        env=os.environ | {"LC_ALL": "es_ES.UTF-8"},  # It has a decimal comma.
        cwd=tmp_path,
        check=True,
    )
    headings, *rows = sheet(tmp_path / "marks.fods")
    for values, cells in zip(rows, expected_cells(folder), strict=True):
        row = dict(zip(headings, values, strict=True))
        row["bot"] = row["bot"].removeprefix("'")
        assert {key: row[key] for key in cells} == {
            key: None if value == "" else value for key, value in cells.items()
        }


def sheet(path):
    table, office = (f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office"))
    for row in ElementTree.parse(path).iter(f"{table}table-row"):
        values = []
        for cell in row:
            assert f"{table}formula" not in cell.attrib
            number = cell.get(f"{office}value")
            value = float(number) if number else "".join(cell.itertext()).strip() or None
            values += [value] * int(cell.get(f"{table}number-columns-repeated", 1))
        yield values


def test_in_a_pipe_names_are_whole_and_nothing_acts_on_a_terminal(folder):
    text = brisca("standings", folder.path).stdout
    assert all(name in text for name in NAMES)
    assert text.replace("\n", "").isprintable()
    assert "gone is benched: it never said hello" in text
    assert "gone: 22 walkovers given" in text


def test_an_output_that_lacks_a_script_gets_escapes(folder):
    text = brisca("standings", folder.path, env={**os.environ, "PYTHONIOENCODING": "ascii"}).stdout
    assert r"\u674e\u96f7" in text


def test_wide_characters_keep_the_columns_straight(folder, capsys, monkeypatch):
    text = printed(folder, capsys, monkeypatch, 80)
    crosstable = text.split("by its row number\n")[1].split("\n\n")[0].splitlines()
    assert len(crosstable) == len(NAMES) + 1
    assert len({cell_len(line) for line in crosstable}) == 1


def test_sixty_bots_with_long_names_fit_eighty_columns_and_stay_distinct(tmp_path, capsys, monkeypatch):
    names = [f"introduction-to-artificial-intelligence-group-{number:02}" for number in range(60)]
    folder = make_folder(tmp_path, names, matches=2, rules=SHORT, stored=240, version="v" * 100)
    text = printed(folder, capsys, monkeypatch, 80)
    assert max(map(cell_len, text.splitlines())) <= 80
    crosstable = [line.split() for line in text.splitlines() if "\\" in line]
    assert [cells.index("\\") for _, _, cells in crosstable] == list(range(60))
    assert len({name for _, name, _ in crosstable}) == 60


def test_a_gauntlet_and_a_debug_run_say_so(tmp_path, capsys, monkeypatch):
    folder = make_folder(tmp_path, ["ana", "ref"], references=["ref"], rules=SHORT, options={"debug": "ana"})
    lines = printed(folder, capsys, monkeypatch, None).splitlines()
    assert lines[1] == "Debug run: ana played with no clock."
    starts = [line.split()[:2] for line in lines]
    assert starts.index(["1", "ana"]) < starts.index(["#", "Reference"]) < starts.index(["-", "ref"])


def test_an_arenas_tournament_is_chosen_by_id_or_name(tmp_path):
    make_folder(tmp_path, ["ana", "bo"], name="spring", rules=SHORT)
    make_folder(tmp_path, ["cy", "di"], name="autumn", rules=SHORT)
    assert "--tournament" in brisca_here("standings", tmp_path, status=2).stderr
    assert brisca_here("standings", tmp_path, "--tournament", 1).stdout.startswith(
        "spring: finished, 4 matches"
    )
    assert (
        brisca_here("matches", tmp_path, "--tournament", "autumn")
        .stdout.splitlines()[1]
        .startswith("t2-1-2-1a")
    )
    assert "0 cy, 1 di" in brisca_here("replay", tmp_path, "1-2-1a", "--tournament", "autumn").stdout
    assert brisca_here("verify", tmp_path).stdout.startswith("Verified 8 matches")


def test_a_disqualification_is_made_beside_a_referee_shown_and_undone(tmp_path):
    folder = make_folder(tmp_path, rules=SHORT)
    before = json.loads(brisca_here("standings", tmp_path, "--format", "json").stdout)
    assert "--reason" in brisca_here("disqualify", tmp_path, "ana", status=2).stderr
    assert "nothing to undo" in brisca_here("disqualify", tmp_path, "ana", "--undo", status=2).stderr
    with folder.locked():
        assert "8 stored matches" in brisca_here("disqualify", tmp_path, "ANA", "--reason", "copied").stdout
    assert "already" in brisca_here("disqualify", tmp_path, "ana", "--reason", "again", status=2).stderr
    text = brisca_here("standings", tmp_path).stdout
    assert text.startswith("sample: finished, 4 matches")
    assert "UTC  ana disqualified: copied" in text
    brisca_here("disqualify", tmp_path, "ana", "--undo", "--reason", "appeal upheld")
    after = json.loads(brisca_here("standings", tmp_path, "--format", "json").stdout)
    assert [(made["kind"], made["reason"]) for made in after["corrections"]] == [
        ("disqualify", "copied"),
        ("reinstate", "appeal upheld"),
    ]
    assert after | {"corrections": []} == before
