import pickle
from collections import Counter
from random import Random

import pytest

from brisca.rules import Action, Card, Rules, View
from brisca.wire.json import to_line
from brisca.wire.turns import turn_to_message
from brisca_bot import Clock, Turn
from brisca_bot.house import greedy, random
from tests.rules.playing import turn_messages, views, worked_views


def test_a_turn_offers_every_field_of_the_view():
    for view in worked_views()[::2] + views(Rules(), 0):
        turn = Turn(turn_to_message(view, "m", 9))
        # By repr, which tells a Card from the integer that equals it.
        assert repr(View._make(getattr(turn, name) for name in View._fields)) == repr(view)
        assert (turn.view, turn.match_id, turn.seed, turn.clock) == (view, "m", 9, None)


def test_a_clock_that_has_run_down_is_still_a_clock():
    [message] = turn_messages(1)
    message.clock.SetInParent()
    assert Turn(message).clock == Clock(0, 0)


def test_the_same_turn_gives_the_same_numbers_wherever_it_comes():
    message, twin = turn_messages(9)[-1], turn_messages(9, "another match")[-1]
    twin.id, twin.clock.move_ms = 999, 5
    assert Turn(message).rng.random() == Turn(twin).rng.random()
    twin.seed += 1
    assert Turn(message).rng.random() != Turn(twin).rng.random()


def test_each_turn_of_a_match_gives_other_numbers():
    messages = turn_messages(200)
    assert len({Turn(message).rng.random() for message in messages}) == len(messages) > 100


def test_a_turn_is_loaded_from_json_and_survives_pickling():
    message = turn_messages(30)[-1]
    assert Turn.from_json(to_line(message)).message == message
    assert Turn.from_json(to_line(message).encode("utf-16")).message == message
    turn = Turn(message)
    assert turn.view == pickle.loads(pickle.dumps(turn)).view


@pytest.mark.parametrize("text", ["", "[]", "7", '{"turn": {}}', '{"observation": {"hand": 3}}'])
def test_other_json_is_refused(text):
    with pytest.raises(ValueError, match="not a Turn"):
        Turn.from_json(text)


def test_the_search_helpers_are_at_hand():
    turn = Turn(turn_messages(1)[0])
    position = turn.sample(Random(1))
    assert tuple(position.hands[turn.seat]) == turn.known[turn.seat] == turn.hand
    assert len(turn.unseen) == 36 and set(position.hands[1 - turn.seat]) < set(turn.unseen)


def test_house_random_is_uniform_over_the_legal_actions():
    view = next(view for view in worked_views() if len(view.legal_actions) == 4)
    chosen = Counter(random.choose(Turn(turn_to_message(view, "m", seed))) for seed in range(2000))
    assert [chosen[action] for action in view.legal_actions] == pytest.approx([500] * 4, abs=60)


@pytest.mark.parametrize(
    ("hand", "table", "extra", "expected"),
    [
        ("2o 1c 10e", "", "", "10e"),
        ("5c 4e 4b", "", "", "4e"),
        ("2o 1c 12c", "11c", "", "12c"),
        ("2o 1o 4c", "11c", "", "2o"),
        ("2o 1c 4e", "4o", "", "4e"),
        ("2o 1c 4e", "3c 5c", "", "4e"),
        ("2o 1c 4e", "5c 3c", "", "1c"),
        ("2o 1c 4e", "5c 3c 7c", "", "4e"),
        ("2o 1c 4e", "3c 5c 7c", "", "1c"),
        ("7o 1c 4e", "3c", "x7o", "x7o"),
        ("1o 3o 12o", "", "black", "black"),
    ],
)
def test_house_greedy_with_oros_as_trump(hand, table, extra, expected):
    view = views(Rules(4), 0)[0]._replace(
        hand=tuple(map(Card.parse, hand.split())),
        table=tuple(map(Card.parse, table.split())),
        trump=Card.OROS_1.suit,
        legal_actions=tuple(map(Action.parse, f"{hand} {extra}".split())),
    )
    assert str(greedy.choose(Turn(turn_to_message(view, "m", 0)))) == expected
