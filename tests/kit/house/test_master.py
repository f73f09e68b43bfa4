import os
import subprocess
import sys
from pathlib import Path
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings

from brisca.evaluation import hidden, luck
from brisca.evaluation.array_rules import BIT, index
from brisca.evaluation.features import describe
from brisca.evaluation.inference import likelihoods
from brisca.evaluation.judge import best_network
from brisca.evaluation.network import load
from brisca.evaluation.playouts import orders
from brisca.evaluation.rounds import Rounds
from brisca.rules import Match, Rules
from brisca_bot import Clock
from brisca_bot.house import heuristic, master
from brisca_bot.testing import make_turn
from tests.kit.house.test_expert import after, brute_force, endgames
from tests.kit.positions import any_rules, live_turn, quick, random_play, seeds, share_won, view_to_move

ROOT = Path(__file__).parents[3]


@settings(quick, max_examples=30)
@given(seeds)
def test_never_lets_a_won_endgame_go(seed):
    for match in endgames(seed):
        move = master.choose(live_turn(match))
        assert brute_force(after(match.round, move))[0] == brute_force(match.round)[0]


@pytest.mark.slow
@settings(quick, max_examples=6)
@given(any_rules, seeds)
def test_makes_a_legal_move_and_the_same_one_again(rules, seed):
    for match in random_play(rules, seed):
        move = master.choose(live_turn(match, 7))
        assert move in match.round.legal_actions()
        assert move == master.choose(live_turn(match, 7))


@pytest.mark.parametrize(
    ("clock", "searches"), [(None, True), (Clock(1000, 0), True), (Clock(50, 100), False)]
)
def test_does_not_search_under_a_tight_clock(monkeypatch, clock, searches):
    asked = []
    monkeypatch.setattr(master, "_CLEAR_LEAD", 2)
    monkeypatch.setattr(master, "_searched", lambda *_: asked.append(1) or 0)
    master.choose(make_turn(hand="1o 5c 12b", face_up="4e", stock_size=4, clock=clock))
    assert bool(asked) == searches


@pytest.mark.parametrize("players", [2, 4])
def test_the_other_seats_play_makes_their_true_cards_likelier(players):
    gains = []
    for seed in range(25):
        match = Match(Rules(players, 1), f"{seed:064x}")
        while len(match.round.stock) > 8 or not match.round.table:
            match.apply(heuristic.choose(live_turn(match)))
        view = view_to_move(match)
        worlds = Rounds.seen_from(view).imagine(view, orders(view, 400, Random(seed)))
        weights = likelihoods(
            best_network(players), view, worlds, 3 * (players - 1), np.random.default_rng(seed)
        )
        held = BIT[
            [
                index(card, view.trump)
                for card in match.round.hands[view.leader]
                if card in hidden.unseen(view)
            ]
        ].sum()
        right = (BIT[worlds.hands[:, view.leader, :2]] & held > 0).sum(axis=1)
        gains.append(np.average(right, weights=weights) - right.mean())
    assert np.mean(gains) > 0.02


@pytest.mark.slow
def test_beats_the_heuristic():
    assert share_won(master.choose, heuristic.choose, Rules(2, 1), 100) > 0.58


def test_its_weights_are_under_two_megabytes():
    files = list(ROOT.glob("server/brisca/evaluation/master*.npz"))
    assert len(files) == 2 and sum(file.stat().st_size for file in files) < 2_000_000


@pytest.mark.slow
def test_the_training_scripts_learn_that_a_lead_wins(tmp_path):
    for name in ("master", "luck"):
        words = [
            sys.executable,
            ROOT / f"scripts/train_{name}.py",
            tmp_path / f"{name}.npz",
            "--rounds=2048",
            "--rate=0.01",
        ]
        subprocess.run(words, check=True, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    view = make_turn(hand="1o 5c 12b", face_up="4e", stock_size=8).view
    ahead, behind = (
        load(tmp_path / "master.npz").predict(describe(Rounds.seen_from(view._replace(points=points))))[0]
        for points in [(58, 10), (10, 58)]
    )
    assert ahead.min() > 0.7 > 0.3 > behind.max()
    points, same = np.array([(58, 10), (10, 58)]), np.ones(2, np.int64)
    hands = np.outer(same, [BIT[[1, 12, 29]].sum(), BIT[[2, 22, 39]].sum()])
    positions = luck.Positions(
        hands,
        BIT[[0, 5, 13, 17, 24, 26, 38]].sum() * same,
        3 * same,
        points,
        np.outer(same, same),
        same,
        13 * same,
    )
    ahead, behind = luck.chances(load(tmp_path / "luck.npz"), positions)
    assert ahead > 0.7 > 0.3 > behind
