import pytest
from hypothesis import given

from brisca.rules import Rules
from brisca.rules.cards import spell
from brisca_bot import Clock
from brisca_bot.testing import make_turn
from tests.kit.positions import quick, random_play, seeds, view_to_move


@pytest.mark.parametrize("players", [2, 4])
@quick
@given(seeds)
def test_a_real_turn_written_as_text_comes_back_the_same(players, seed):
    rules = Rules(players, exchange=False, black_hand=True)
    for match in random_play(rules, seed):
        view = view_to_move(match)
        if view.round > 1:
            break
        if view.seat == 0:
            turn = make_turn(
                hand=spell(view.hand),
                face_up=str(view.face_up),
                table=spell(view.table),
                tricks=", ".join(spell(trick.cards) for trick in view.tricks),
                rules=rules,
            )
            assert turn.view == view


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
    ],
)
def test_an_impossible_turn_is_refused_with_the_reason(change, message):
    with pytest.raises(ValueError, match=message):
        make_turn(**{"hand": "1o 5c 12b", "face_up": "4e", **change})
