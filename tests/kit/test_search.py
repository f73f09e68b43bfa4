from collections import Counter
from copy import copy
from random import Random

import pytest
from hypothesis import given

from brisca.rules import DECK, Rules, view_of
from brisca_bot import search
from brisca_bot.testing import make_turn
from tests.kit.positions import any_rules, quick, random_play, seeds
from tests.uniformity import assert_uniform


@quick
@given(any_rules, seeds)
def test_a_sample_is_a_whole_deck_that_gives_the_seat_the_same_view(rules, seed):
    rng = Random(seed)
    for match in random_play(rules, seed):
        for seat in range(rules.players):
            view, imagined = view_of(match, seat), copy(match)
            imagined.round = sample = search.sample(view, rng)
            assert view_of(imagined, seat) == view
            assert list(map(len, sample.hands)) == list(map(len, match.round.hands))
            assert sample.stock[:1] == match.round.stock[:1]
            piles = [*sample.hands, sample.stock, sample.table, *(trick.cards for trick in sample.tricks)]
            assert sorted(card for pile in piles for card in pile) == list(DECK)
            for hand, known in zip(sample.hands, search.known(view), strict=True):
                assert set(known) <= set(hand)


@pytest.mark.parametrize("players", [2, 4])
def test_a_card_is_known_exactly_when_it_is_held_and_once_lay_face_up(players):
    exchanges = 0
    for seed in range(40):
        shown = set()
        for match in random_play(Rules(players, 1), seed):
            position, view = match.round, view_of(match, 0)
            shown.add(position.face_up)
            others = [tuple(card for card in hand if card in shown) for hand in position.hands[1:]]
            assert search.known(view) == (view.hand, *others)
            hidden = {card for pile in [*position.hands[1:], position.stock] for card in pile}
            assert search.unseen(view) == tuple(sorted(hidden - shown))
        exchanges += len(position.exchanges)
    assert exchanges > 10


def test_every_position_is_sampled_about_equally_often():
    turn, rng = make_turn(hand="1c 5c 12b", face_up="7o", tricks="x7o>1o 4b 6b", stock_size=4), Random(0)
    assert_uniform(Counter(tuple(turn.sample(rng).stock) for _ in range(3000)), 5 * 4 * 3)


def best_lead(position, side):
    """By plain minimax, with half a point for the last trick."""
    if position.result:
        last = 0.5 if position.tricks[-1].winning_seat == side else -0.5
        return position.points[side] - position.points[1 - side] + last
    leads = [lead_after(position, action, side) for action in position.legal_actions()]
    return max(leads) if position.to_move == side else min(leads)


def lead_after(position, action, side):
    after = position.copy()
    after.apply(action)
    return best_lead(after, side)


@quick
@given(seeds)
def test_the_endgame_is_solved_exactly_and_no_other_turn_is(seed):
    for match in random_play(Rules(2, 1), seed):
        position, view = match.round, view_of(match, match.round.to_move)
        if position.stock:
            with pytest.raises(ValueError, match="once the stock is gone"):
                search.solve(view)
        else:
            exact = {action.card: lead_after(position, action, view.seat) for action in view.legal_actions}
            assert search.solve(view) == exact
