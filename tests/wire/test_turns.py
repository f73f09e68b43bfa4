import json
from copy import copy
from pathlib import Path
from random import Random

import pytest

from brisca.rules import Rules, view_of
from brisca.rules.actions import ACTIONS
from brisca.v1 import game_pb2, referee_pb2
from brisca.wire.encoder import TurnEncoder, encode_clock, frame_turn
from brisca.wire.game import MalformedAction, action_from_message, action_to_message, view_from_message
from brisca.wire.json import to_line
from brisca.wire.turns import seat_seed, turn_to_message
from tests.rules.playing import (
    EVERY_RULE_SET,
    WORKED_ROUNDS,
    key_for,
    positions,
    worked_positions,
    worked_views,
)


def with_hidden_cards_shuffled(match, seat, rng):
    """A match that differs in every card that the seat cannot see, and in the key, which tells them all."""
    twin = copy(match)
    twin.key = key_for(rng.getrandbits(64))
    twin.round = position = match.round.copy()
    shown = {position.face_up, *(made.taken for made in position.exchanges)}
    piles = [position.stock, *(hand for other, hand in enumerate(position.hands) if other != seat)]
    places = [(pile, index) for pile in piles for index, card in enumerate(pile) if card not in shown]
    hidden = rng.sample([pile[index] for pile, index in places], len(places))
    for (pile, index), card in zip(places, hidden, strict=True):
        pile[index] = card
    for hand in position.hands:
        hand.sort()
    return twin


def sent(match, seat, encoder):
    view = view_of(match, seat)
    return turn_to_message(view, "m", 7).SerializeToString(), encoder.encode(view)


def assert_hidden_cards_change_no_byte(matches):
    rng, encoders, differed = Random(0), {}, 0
    for match in matches:
        for seat in range(match.rules.players):
            if seat not in encoders:
                encoders[seat] = TurnEncoder("m", [7] * 4), TurnEncoder("m", [7] * 4)
            twin = with_hidden_cards_shuffled(match, seat, rng)
            differed += twin.round.hands != match.round.hands
            assert sent(twin, seat, encoders[seat][0]) == sent(match, seat, encoders[seat][1])
    assert differed


@pytest.mark.parametrize("rules", EVERY_RULE_SET, ids=str)
def test_hidden_cards_change_no_byte_of_a_turn_in_random_play(rules):
    assert_hidden_cards_change_no_byte(positions(rules, 5))


def test_hidden_cards_change_no_byte_around_exchanges_and_black_hands():
    for case in WORKED_ROUNDS:
        assert_hidden_cards_change_no_byte(worked_positions(case))


def test_the_fast_encoder_writes_the_same_turn_as_the_plain_one():
    for matches in [*map(worked_positions, WORKED_ROUNDS), positions(Rules(), 1), positions(Rules(4), 2)]:
        encoder = TurnEncoder("año", range(4))
        for number, match in enumerate(matches):
            view = view_of(match, match.round.to_move)
            expected = turn_to_message(view, "año", view.seat)
            expected.id, expected.clock.move_ms, expected.clock.bank_ms = 2 ** (number % 32), 250, number
            framed = frame_turn(expected.id, encoder.encode(view), encode_clock(250, number))
            assert list(referee_pb2.PlayResponse.FromString(framed).turns) == [expected]


def test_a_view_and_an_action_survive_the_wire():
    for view in worked_views()[::3]:
        assert view_from_message(turn_to_message(view, "m", 0).observation, view.legal_actions) == view
    assert tuple(action_from_message(action_to_message(action)) for action in ACTIONS) == ACTIONS


@pytest.mark.parametrize(
    ("kind", "card", "reason"),
    [
        (0, 0, "sent no action"),
        (0, 101, "kind 0"),
        (9, 101, "kind 9"),
        (1, 108, "card 108, which is not in the deck"),
        (2, 0, "card 0, which is not in the deck"),
        (3, 101, "that move has no card"),
    ],
)
def test_a_malformed_action_is_explained(kind, card, reason):
    with pytest.raises(MalformedAction, match=reason):
        action_from_message(game_pb2.Action(kind=kind, card=card))


def test_the_json_of_a_turn_is_pinned():
    case = next(case for case in WORKED_ROUNDS if case["shows"] == ["Black Hand straight after an exchange"])
    *_, view = (view_of(match, match.round.to_move) for match in worked_positions(case))
    turn = turn_to_message(view, "1-2-7a", seat_seed(case["key"], view.seat))
    turn.id, turn.clock.move_ms = 41, 1000
    golden = json.loads(Path(__file__).with_name("turn.json").read_text())
    assert json.loads(to_line(turn)) == golden
    assert " " not in to_line(turn), "some bots find their fields by searching the text"
