from pathlib import Path

import pytest

from tests.e2e.support import brisca, rows, run_json

CUP = Path(__file__).parents[2] / "docs/examples/winter-cup.toml"


@pytest.mark.slow
def test_the_example_plays_from_any_folder(tmp_path):
    summary = run_json(CUP, "--matches", 2, "--concurrency", 1, cwd=tmp_path)
    assert (summary["name"], summary["matches"]) == ("winter-cup", 6)
    assert {name: row["forfeits"] + row["walkovers"] for name, row in rows(summary).items()} == {
        "random": 0,
        "greedy": 0,
        "La Tacaña": 0,
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["cup.toml"], 'Did you mean "matches"?'),
        (["house:random", "house:best"], 'no house bot "best"'),
        (["ana=house:random", "ANA=house:greedy"], "Two bots are named"),
        (["house:random", "./absent"], "no file or folder"),
    ],
)
def test_wrong_input_gets_one_message_and_writes_nothing(tmp_path, arguments, message):
    (tmp_path / "cup.toml").write_text("mathces = 2")
    done = brisca("run", *arguments, status=2, cwd=tmp_path)
    assert message in done.stderr
    assert (done.stdout, [path.name for path in tmp_path.iterdir()]) == ("", ["cup.toml"])
