from collections import Counter
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given

from brisca.rules import Action, IllegalAction, Rules
from brisca_bot import Turn
from brisca_bot.rl import CARDS, Simulator, action_mask, decode, encode
from brisca_bot.testing import make_turn
from tests.kit.positions import any_rules, quick, random_play, seeds, view_to_move
from tests.rules.playing import WORKED_ROUNDS, worked_positions
from tests.uniformity import assert_uniform

BY_RULES = [
    list(cases)
    for _, cases in groupby(
        sorted(WORKED_ROUNDS, key=lambda case: str(case["rules"])), lambda case: case["rules"]
    )
]


def index_of(view, action):
    return next(index for index in np.flatnonzero(action_mask(view)) if decode(view, index) == action)


@pytest.mark.parametrize("cases", BY_RULES, ids=lambda cases: str(cases[0]["rules"]))
def test_the_worked_rounds_replay_exactly_side_by_side(cases):
    views = [list(map(view_to_move, worked_positions(case))) for case in cases]
    rounds = Simulator.from_rounds([next(worked_positions(case)).round for case in cases])
    for number in range(max(map(len, views))):
        masks, encoded, actions = rounds.action_mask(), rounds.encode(), np.zeros(len(cases), int)
        for row, case in enumerate(cases):
            assert rounds.over[row] == (number >= len(case["steps"])) == (not masks[row].any())
            if not rounds.over[row]:
                view, (seat, *offered, _, taken) = views[row][number], case["steps"][number].split()
                assert f"{rounds.to_move[row]}:" == seat
                assert {str(decode(view, index)) for index in np.flatnonzero(masks[row])} == set(offered)
                assert np.array_equal(encoded[row], encode(view))
                actions[row] = index_of(view, Action.parse(taken))
        rounds.step(actions)
    assert rounds.winning_side.tolist() == [case["result"]["winning_side"] for case in cases]
    assert rounds.points.tolist() == [case["result"]["points"] for case in cases]


@quick
@given(any_rules, seeds)
def test_a_position_taken_up_at_any_move_goes_on_as_the_referees(rules, seed):
    positions = [match.round.copy() for match in random_play(rules, seed)]
    rounds, rng = Simulator.from_rounds(positions), np.random.default_rng(seed)
    while not rounds.over.all():
        actions = rounds.random_actions(rng)
        for position, action in zip(positions, actions, strict=True):
            if not position.result:
                position.apply(decode(Turn.from_round(position), action))
        rounds.step(actions)
    ended = zip(rounds.winning_side.tolist(), map(tuple, rounds.points.tolist()), strict=True)
    assert list(ended) == [position.result[:2] for position in positions]


@quick
@given(any_rules, seeds)
def test_samples_show_the_seat_its_own_turn_with_every_known_card_in_place(rules, seed):
    rng = np.random.default_rng(seed)
    for view in map(view_to_move, random_play(rules, seed)):
        rounds = Simulator.sample(view, 5, rng)
        assert (rounds.encode() == encode(view)).all()
        assert (rounds.action_mask() == action_mask(view)).all()
        if len(view.tricks) == seed % 10:
            while not rounds.over.all():
                rounds.step(rounds.random_actions(rng))
            assert rules.black_hand or (rounds.points.sum(axis=1) == 120).all()


def test_every_position_is_sampled_equally_often():
    turn = make_turn(hand="1c 5c 12b", face_up="7o", tricks="x7o>1o 4b 6b", stock_size=4)
    assert len(turn.unseen) == 5 and len(turn.known[1]) == 1
    rounds = Simulator.sample(turn, 30_000, 1)
    placings = Counter(zip(rounds._hands[:, 1].tolist(), map(bytes, rounds._stock[:, :4]), strict=True))
    assert_uniform(placings, 5 * 4 * 3)
    assert (rounds._hands[:, 1] >> CARDS.index(turn.known[1][0]) & 1).all()


def test_a_turn_gives_the_same_samples_each_time():
    first, second = (Simulator.sample(make_turn(hand="1o 5c 12b", face_up="4e"), 9) for _ in range(2))
    assert np.array_equal(first._stock, second._stock)


def test_random_play_of_new_deals_matches_the_statistics_of_a_million_rounds():
    rng = np.random.default_rng(1)
    rounds = Simulator.deal(40_000, Rules(exchange=False), rng)
    leader = rounds.to_move.copy()
    while not rounds.over.all():
        rounds.step(rounds.random_actions(rng))
    assert leader.mean() == pytest.approx(0.5, abs=0.008)
    assert rounds.points[range(len(rounds)), leader].mean() == pytest.approx(61.99, abs=0.34)
    assert (rounds.winning_side == leader).mean() == pytest.approx(0.5363, abs=0.008)


@pytest.mark.parametrize("wrong", [41, 42, -1, 10**9])
def test_one_illegal_action_changes_no_round(wrong):
    rounds = Simulator.deal(3, rng=1)
    before, actions = rounds.encode(), rounds.action_mask().argmax(axis=1)
    actions[2] = wrong
    with pytest.raises(IllegalAction, match=f"chose action {wrong} in round 2"):
        rounds.step(actions)
    with pytest.raises(ValueError, match="step takes 3 whole numbers"):
        rounds.step(actions[:2])
    assert np.array_equal(rounds.encode(), before)


def test_a_repeat_shares_nothing_with_its_source():
    rounds = Simulator.deal(2, rng=1)
    before, twin = rounds.encode(), rounds.repeat(3)
    assert np.array_equal(twin.encode(), before.repeat(3, axis=0))
    twin.step(twin.action_mask().argmax(axis=1))
    assert np.array_equal(rounds.encode(), before)
