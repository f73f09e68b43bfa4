import numpy as np
import pytest
from hypothesis import given

from brisca.rules import Card, Exchange, Rules
from brisca_bot.rl import action_mask, decode, encode
from brisca_bot.testing import make_turn
from tests.kit.positions import any_rules, quick, random_play, seeds, view_to_move


def test_the_layout_is_as_documented():
    turn = make_turn(hand="1o 2c 4c", face_up="7o", table="2e 4e", tricks="1b 2b 4b 5b", rules=Rules(4))
    exchange = Exchange(2, 1, Card.OROS_7, Card.OROS_3)
    array = encode(turn.view._replace(exchanges=(exchange,), rounds_won=(1, 2)))
    planes = [np.flatnonzero(plane).tolist() for plane in array[:360].reshape(9, 40)]
    assert planes == [[9, 10, 11], [4], [30, 31, 32, 39], [21], [20], [], [], [8], []]
    assert array[360:] == pytest.approx([11 / 120, 0, 24 / 34, 1 / 3, 2 / 3, 0, 0, 1, 1, 0])


def test_turning_the_suits_changes_nothing():
    one = make_turn(hand="1o 5c 12b", face_up="4e", table="3c")
    other = make_turn(hand="1c 5e 12o", face_up="4b", table="3e")
    assert np.array_equal(encode(one), encode(other))
    assert np.array_equal(action_mask(one), action_mask(other))


@quick
@given(any_rules, seeds)
def test_the_mask_decodes_to_exactly_the_legal_actions(rules, seed):
    for match in random_play(rules, seed):
        view = view_to_move(match)
        assert sorted(decode(view, i) for i in np.flatnonzero(action_mask(view))) == sorted(
            view.legal_actions
        )


def test_the_exchange_and_the_black_hand_come_after_the_cards():
    assert str(decode(make_turn(hand="7e 5o 6c", face_up="1e", tricks="1b 2b"), 40)) == "x7e"
    assert str(decode(make_turn(hand="1e 3e 12e", face_up="2e", rules=Rules(black_hand=True)), 41)) == "black"
