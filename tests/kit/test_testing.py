import pytest

from brisca.rules import Rules
from brisca.rules.cards import spell
from brisca_bot import Clock
from brisca_bot.testing import make_turn
from tests.kit.positions import random_play, view_to_move


def written(view):
    """The finished tricks and then the table, with each exchange before its seat's card."""
    players, texts = view.rules.players, []
    for number, (leader, cards, _) in enumerate([*view.tricks, (view.leader, view.table, None)]):
        words = list(map(str, cards))
        for seat, when, given, taken in reversed(view.exchanges):
            if when == number:
                words.insert((seat - leader) % players, f"x{given}>{taken}")
        texts.append(" ".join(words))
    return texts


@pytest.mark.parametrize("players", [2, 4])
def test_a_real_turn_written_as_text_comes_back_the_same(players):
    rules, with_exchanges = Rules(players, 1, black_hand=True), 0
    for seed in range(60):
        for view in map(view_to_move, random_play(rules, seed)):
            if view.seat == 0:
                *tricks, table = written(view)
                hand, face_up = spell(view.hand), str(view.face_up)
                turn = make_turn(
                    hand=hand, face_up=face_up, table=table, tricks=",".join(tricks), rules=rules
                )
                assert turn.view == view
                with_exchanges += bool(view.exchanges)
    assert with_exchanges > 50


def test_a_card_taken_in_an_exchange_is_known_however_many_tricks_came_before():
    for seed in range(20):
        turn = make_turn(hand="1o 5c 12b", face_up="7e", table="x7e>1e 4c", stock_size=10, seed=seed)
        assert [spell(cards) for cards in turn.known] == ["1o 5c 12b", "1e"]


@pytest.mark.parametrize(("players", "stock_size"), [(2, 34), (2, 2), (2, 0), (4, 4), (4, 0)])
def test_a_stock_size_fills_in_earlier_tricks(players, stock_size):
    turn = make_turn(hand="1o 5c 12b", face_up="4e", stock_size=stock_size, rules=Rules(players))
    position = turn.sample()
    assert len(position.stock) == stock_size
    while not position.result:
        position.apply(position.legal_actions()[0])
    assert sum(position.points) == 120


def test_a_short_hand_is_one_of_the_last_tricks():
    turn = make_turn(hand="4e", face_up="4e", table="3c")
    assert (len(turn.tricks), turn.stock_size, turn.unseen) == (19, 0, ())


@pytest.mark.parametrize("clock", [None, Clock(0, 0), Clock(5, 7)])
def test_the_clock_is_as_given(clock):
    assert make_turn(hand="1o 5c 12b", face_up="4e", clock=clock).clock == clock


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"hand": "1o 5c 9b"}, "'9b' is not a card"),
        ({"hand": ""}, "1 to 3 cards"),
        ({"table": "1o"}, "1o is in two places"),
        ({"face_up": "5c"}, "5c is in two places"),
        ({"table": "2o 3o"}, "at most 1"),
        ({"tricks": "2o 3o 4o 5o"}, "commas between tricks"),
        ({"stock_size": 3}, "multiple of 2"),
        ({"stock_size": 34, "tricks": "2o 3o"}, "after 0 tricks, but 1"),
        ({"hand": "1o", "stock_size": 2}, "while the stock lasts"),
        ({"hand": "1o", "table": "2o"}, "face-up 4e is not with the seat that drew it"),
        ({"table": "x7e 2o"}, "names the card given and the one taken"),
        ({"table": "x7e>1e 2o"}, "leaves 7e face up, but 4e is"),
        ({"table": "x4e>1e 2o"}, "4e cannot be exchanged for 1e"),
        ({"face_up": "7e", "table": "x7e>1e 2o"}, "had not won a trick"),
        ({"face_up": "7e", "table": "x7e>1e 2o", "rules": Rules(exchange=False)}, "have no exchange"),
        ({"face_up": "7e", "tricks": "1b 2b", "table": "x7e>1e"}, "1e is not with the seat that took it"),
    ],
)
def test_an_impossible_turn_is_refused_with_the_reason(change, message):
    with pytest.raises(ValueError, match=message):
        make_turn(**{"hand": "1o 5c 12b", "face_up": "4e", **change})
