import subprocess
import sys

import pytest
from hypothesis import given

from brisca.rules import Rules
from brisca_bot.house import greedy, heuristic
from brisca_bot.testing import make_turn
from tests.kit.positions import any_rules, live_turn, quick, random_play, seeds, share_won

PAIRS = {"rules": Rules(players=4)}


@pytest.mark.parametrize(
    ("position", "move"),
    [
        pytest.param({"hand": "1o 5c 2e"}, "5c", id="leads rubbish"),
        pytest.param({"hand": "1o 3c 2e"}, "2e", id="leads a low trump before an ace"),
        pytest.param({"hand": "1c 5c 2e", "table": "4c"}, "1c", id="banks an ace"),
        pytest.param({"hand": "1e 5o 2e", "table": "3c"}, "2e", id="trumps a three cheaply"),
        pytest.param({"hand": "1e 5o 2e", "table": "4c"}, "5o", id="saves trumps for points"),
        pytest.param({"hand": "2o 5c 2e", "table": "4c"}, "2o", id="leaves an empty trick"),
        pytest.param({"hand": "7e 5o 6c", "tricks": "1b 2b"}, "x7e", id="exchanges"),
        pytest.param({"hand": "1o 5o 2e", "table": "4c 12c 2c", **PAIRS}, "1o", id="feeds its partner"),
        pytest.param({"hand": "1o 5o 2e", "table": "12c 4c 2c", **PAIRS}, "2e", id="beats an opponent"),
    ],
)
def test_plays_by_the_club_rules(position, move):
    assert str(heuristic.choose(make_turn(face_up="12e", **position))) == move


@quick
@given(any_rules, seeds)
def test_only_makes_legal_moves(rules, seed):
    for match in random_play(rules, seed):
        assert heuristic.choose(live_turn(match)) in match.round.legal_actions()


@pytest.mark.parametrize("players", [2, 4])
def test_beats_greedy(players):
    assert share_won(heuristic.choose, greedy.choose, Rules(players, 1), 2000) > 0.55


def test_starts_without_numpy():
    code = "import sys, brisca_bot.house.heuristic; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
