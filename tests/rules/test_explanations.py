import pytest

from brisca.rules import Action, Card, Exchange, IllegalAction, Round, Rules, Trick


def cards(text):
    return [Card.parse(word) for word in text.split()]


def position(hand="7o 5c 12b", face_up="1o", winner=0, stock=True, exchanged=False, **options):
    return Round.from_position(
        Rules(**options),
        dealer=1,
        hands=[cards(hand), cards("4e 5e 6e")],
        stock=cards(f"{face_up} 4b") if stock else [],
        face_up=Card.parse(face_up),
        leader=0,
        tricks=[Trick(0, tuple(cards("2c 4c")), winner)],
        exchanges=[Exchange(0, 1, Card.OROS_7, Card.OROS_1)] if exchanged else [],
    )


@pytest.mark.parametrize(
    ("where", "action", "reason"),
    [
        ({}, "7e", "played 7e in trick 2, but holds 7o 5c 12b"),
        ({"exchange": False}, "x7o", "played without the exchange"),
        ({"stock": False}, "x7o", "the face-up card has been drawn"),
        ({"face_up": "2o"}, "x7o", "nothing can be swapped for the face-up 2o"),
        ({"face_up": "5o"}, "x7o", "only 2o can be swapped for the face-up 5o"),
        ({"face_up": "5o"}, "x2o", "exchanged 2o in trick 2, but holds 7o 5c 12b"),
        ({"winner": 1}, "x7o", "has not won a trick in this round"),
        ({"hand": "1o 2o 5c", "face_up": "7o", "exchanged": True}, "x2o", "already exchanged in this trick"),
        ({}, "black", "this match is played without it"),
        ({"black_hand": True}, "black", "which is 1o 3o 12o, but holds 7o 5c 12b"),
    ],
)
def test_a_refusal_says_which_rule_was_broken(where, action, reason):
    with pytest.raises(IllegalAction, match=reason):
        position(**where).apply(Action.parse(action))
