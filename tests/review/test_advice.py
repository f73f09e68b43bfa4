"""Advice is a change whose code does what was measured, and that makes the bot stronger."""

import pytest

from brisca.review import changes
from brisca.review.advice import Advice, find_advice
from brisca.review.moves import judged_moves
from brisca.review.turn_table import NO_CARD, TurnTable
from brisca.review.vocabulary import FOLLOWING, LEADING
from brisca.rules import ActionKind, Rules
from brisca_bot import play
from brisca_bot.house import greedy, heuristic, master, random
from brisca_bot.turn import TurnOfView
from tests.review.playing import ONE_ROUND, STARTER, bot_from, calling, never_exchanging, replays_of


def advice_for(choose, rounds, rules=ONE_ROUND):
    replays = replays_of(choose, heuristic.choose, rounds, rules)
    return find_advice(replays, judged_moves(replays, "a"))


def pasted(change, otherwise):
    return calling(otherwise, [Advice(change, 0, 0, 0, 0, [])])


@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.parametrize("situation", [LEADING, FOLLOWING])
def test_the_code_of_every_condition_and_choice_plays_the_card_that_was_measured(players, situation):
    moves = judged_moves(replays_of(random.choose, greedy.choose, 3, Rules(players, 1, exchange=False)))
    table = TurnTable(
        situation, [move for move in moves if bool(move.view.table) == (situation == FOLLOWING)]
    )
    choices = table.picks.shape[1]
    for number in range(max(choices, len(table.conditions))):
        condition, choice = number % len(table.conditions), number % choices
        conditions = [situation, table.conditions[condition]]
        change = changes.change_of_card(conditions, table.kinds[choice // 2], highest=choice % 2)
        for move, holds, pick in zip(
            table.moves, table.holds[:, condition], table.picks[:, choice], strict=True
        ):
            expected = move.view.legal_actions[pick] if holds and pick != NO_CARD else move.played
            choose = pasted(change, lambda _, move=move: move.played)
            assert choose(TurnOfView(move.view, "m", 0)) == expected, change.text


@pytest.mark.slow
def test_the_starter_gains_what_was_promised_in_either_order_and_still_exchanges():
    advice = advice_for(bot_from(STARTER), 200)
    promised = sum(one.gain for one in advice)
    assert promised > 0.1 and all(0.5 < one.better_in <= 1 and one.examples for one in advice)
    for order in (advice, advice[::-1]):
        won = play(bot_from(STARTER, order), bot_from(STARTER), matches=400, seed=1, rules=ONE_ROUND).won
        assert won / 400 - 0.5 > promised / 2

    moves = judged_moves(replays_of(bot_from(STARTER, advice), greedy.choose, 20), "a")
    offers = [move for move in moves if move.view.legal_actions[-1].kind == ActionKind.EXCHANGE]
    assert offers and all(move.played.kind == ActionKind.EXCHANGE for move in offers)
    for one in advice:
        for example in one.examples:
            choose = pasted(one.change, lambda _, example=example: example.played)
            assert example.exact or choose(TurnOfView(example.view, "m", 0)) == example.better


def test_a_few_matches_give_no_advice():
    assert advice_for(random.choose, 8) == []


@pytest.mark.slow
def test_a_bot_that_never_exchanges_is_told_so_and_the_code_for_special_moves_makes_them():
    rules = Rules(2, 1, exchange=True, black_hand=True)
    advice = advice_for(never_exchanging, 1500, rules)
    assert {changes.EXCHANGE, changes.ENDGAME} <= {one.change for one in advice}
    mended = pasted(changes.BLACK_HAND, pasted(changes.EXCHANGE, never_exchanging))
    kinds = {move.played.kind for move in judged_moves(replays_of(mended, greedy.choose, 300, rules), "a")}
    assert kinds == set(ActionKind)


@pytest.mark.slow
def test_advice_helps_in_pairs():
    pairs = Rules(4, 1)
    advice = advice_for(greedy.choose, 400, pairs)
    won = play(calling(greedy.choose, advice), greedy.choose, matches=1000, seed=1, rules=pairs).won
    assert won / 1000 - 0.5 > sum(one.gain for one in advice) / 2 > 0.03


@pytest.mark.slow
def test_the_master_is_offered_nothing():
    assert advice_for(master.choose, 100) == []
