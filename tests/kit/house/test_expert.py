import itertools
import os
import subprocess
import sys
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest
from hypothesis import given, settings

from brisca.evaluation import playouts
from brisca.evaluation.endgame import solve
from brisca.evaluation.features import describe
from brisca.evaluation.network import load
from brisca.evaluation.rounds import Rounds
from brisca.rules import Rules
from brisca_bot import Clock
from brisca_bot.house import expert, heuristic
from brisca_bot.testing import make_turn
from tests.kit.positions import (
    any_rules,
    live_turn,
    quick,
    random_play,
    seeds,
    share_won,
    view_to_move,
)


def after(position, action):
    position = position.copy()
    position.apply(action)
    return position


def brute_force(position):
    """Whether side 0 wins and its lead, from every line of play under the referee's rules."""
    if result := position.result:
        return result.winning_side == 0, result.points[0] - result.points[1]
    best = min if position.to_move else max
    return best(brute_force(after(position, action)) for action in position.legal_actions())


def endgames(seed):
    return (match for match in random_play(Rules(rounds_to_win=1), seed) if not match.round.stock)


def test_the_solver_agrees_with_brute_force():
    draws = set()

    @settings(quick, max_examples=300)
    @given(seeds)
    def check(seed):
        for match in endgames(seed):
            view = view_to_move(match)
            rounds = Rounds.seen_from(view).imagine(view, playouts.orders(view, 1, Random(0)))
            [margin] = solve(rounds)
            wins, lead = brute_force(match.round)
            assert (margin > 0, abs(margin - lead)) == (wins, 0.5)
            if lead == 0:
                draws.add(wins)

    check()
    assert draws == {True, False}, "no round was settled each way by its last trick"


@settings(quick, max_examples=100)
@given(seeds)
def test_never_lets_a_won_endgame_go(seed):
    for match in endgames(seed):
        move = expert.choose(live_turn(match))
        assert brute_force(after(match.round, move))[0] == brute_force(match.round)[0]


@settings(quick, max_examples=6)
@given(any_rules, seeds)
def test_makes_a_legal_move_and_the_same_one_again(rules, seed):
    for match in random_play(rules, seed):
        move = expert.choose(live_turn(match, 7))
        assert move in match.round.legal_actions()
        assert move == expert.choose(live_turn(match, 7))


@pytest.mark.parametrize(("players", "rounds"), [(2, 100), pytest.param(4, 200, marks=pytest.mark.slow)])
@pytest.mark.slow
def test_beats_the_heuristic(players, rounds):
    assert share_won(expert.choose, heuristic.choose, Rules(players, 1), rounds) > 0.58


@pytest.mark.parametrize(
    ("clock", "steps"),
    [(None, 3), (Clock(1000, 0), 3), (Clock(0, 10_000), 3), (Clock(75, 0), 2), (Clock(5, 0), 0)],
)
def test_cuts_its_playouts_short_under_a_tight_clock(monkeypatch, clock, steps):
    """The fake time moves on 10 ms at each reading, and a whole playout from here has three steps."""
    readings = itertools.count()
    fake = SimpleNamespace(monotonic=lambda: next(readings) / 100)
    monkeypatch.setattr(expert, "time", fake)
    monkeypatch.setattr(playouts, "time", fake)
    taken = []
    monkeypatch.setattr(playouts, "describe", lambda rounds: taken.append(1) or describe(rounds))
    turn = make_turn(hand="1o 5c 12b", face_up="4e", stock_size=4, clock=clock)
    assert expert.choose(turn) in turn.legal_actions
    assert len(taken) == steps


@pytest.mark.parametrize("players", [2, pytest.param(4, marks=pytest.mark.slow)])
def test_the_training_script_learns_that_a_lead_wins(tmp_path, players):
    script, weights = Path(__file__).parents[3] / "scripts/train_expert.py", tmp_path / "weights.npz"
    options = ["--players", str(players), "--rounds", "2048", "--rate", "0.01"]
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    subprocess.run([sys.executable, script, weights, *options], check=True, env=one_thread)
    view = make_turn(hand="1o 5c 12b", face_up="4e", stock_size=8, rules=Rules(players)).view
    ahead, behind = (
        load(weights).predict(describe(Rounds.seen_from(view._replace(points=points))))[0]
        for points in [(58, 10), (10, 58)]
    )
    assert ahead.min() > 0.7
    assert behind.max() < 0.3
