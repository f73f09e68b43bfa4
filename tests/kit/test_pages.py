"""The code in the pages for bot authors, run as they would run it."""

import json
import re
import shutil
from pathlib import Path

import pytest

from brisca.rules import Action, Card, commitment, first_dealer, shuffled_deck
from brisca.wire.json import to_dict
from brisca_bot import Turn
from brisca_bot.stdio import read_answer
from tests.e2e.support import replays, rows, run_json
from tests.kit.test_stdio import need
from tests.rules.playing import key_for, turn_messages

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(
        f"^```{language}\n(.*?)^```", (DOCS / page).read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


def assert_played_without_a_fault(summary):
    assert all(row["played"] and not any(row["faults"].values()) for row in summary["standings"])


@pytest.mark.slow
def test_every_python_bot_plays_a_tournament(tmp_path):
    names = [f"bot{number}.py" for number in range(4)]
    for name, code in zip(names, blocks("python-bots.md", "python"), strict=True):
        (tmp_path / name).write_text(code)
    options = ["--matches", 4, "--seed", "pages" * 7, "--concurrency", 1, "--out", "out"]
    assert_played_without_a_fault(run_json(*names, *options, cwd=tmp_path))
    assert "points are worth it" in json.dumps(replays(tmp_path / "out"))


def test_the_stdio_bots_play_a_tournament(tmp_path):
    need("jq")
    need("cc")
    (tmp_path / "first.sh").write_text(
        next(code for code in blocks("other-languages.md", "sh") if "read -r" in code)
    )
    for name in ("jq-bot", "c-bot"):
        shutil.copytree(DOCS / "examples" / name, tmp_path / name)
    options = ["--matches", 2, "--rounds-to-win", 1, "--concurrency", 1]
    summary = run_json("first=stdio:sh first.sh", "jq-bot", "c-bot", *options, cwd=tmp_path)
    assert_played_without_a_fault(summary)
    assert rows(summary).keys() == {"first", "jq-bot", "c-bot"}


def test_the_turn_on_the_stdio_page_is_real_and_both_answers_mean_the_same():
    [text] = blocks("other-languages.md", "json")
    shown = Turn.from_json(text)
    real = turn_messages(4, shown.match_id)[-1]
    real.clock.move_ms, real.clock.bank_ms = shown.clock
    assert json.loads(text) == to_dict(real)
    answers = blocks("other-languages.md", "text")[0].encode().splitlines()
    assert [read_answer(line, real)[0] for line in answers] == [Action.play(Card.BASTOS_10)] * 2


def test_the_rules_page_deals_as_the_referee_does():
    page = {}
    exec(*blocks("rules.md", "python"), page)
    for key in map(key_for, range(10)):
        assert page["commitment"](key) == commitment(key)
        assert page["first_dealer"](key, 4) == first_dealer(key, 4)
        assert page["deck"](key, 12) == shuffled_deck(key, 12)
