"""Judging moves."""

from random import Random

import pytest
from hypothesis import given, settings

from brisca.evaluation import hidden
from brisca.evaluation.judge import is_exact, judge
from brisca.review.moves import judged_moves
from brisca.review.sample import DealSample
from brisca.review.summary import review
from brisca.rules import BLACK_HAND, Action, ActionKind, Card, Rules
from brisca.rules.view import view_of_round
from brisca_bot.house import greedy, heuristic
from brisca_bot.testing import make_turn
from tests.kit.house.test_expert import after, brute_force, endgames
from tests.kit.positions import any_rules, quick, random_play, seeds, view_to_move
from tests.review.playing import never_exchanging, noisy, replays_of


@settings(quick, max_examples=8)
@given(any_rules, seeds)
def test_shuffling_the_cards_that_a_seat_cannot_see_changes_no_judgement(rules, seed):
    true, shuffled, changed = [], [], 0
    for match in random_play(rules, seed):
        view, position = view_to_move(match), match.round
        if len(view.hand) > 1:
            match.round = hidden.sample(view, Random(seed))
            changed += match.round.hands != position.hands
            true.append(view)
            shuffled.append(view_to_move(match))
            match.round = position
    assert changed and judge(true) == judge(shuffled)


@settings(quick, max_examples=40)
@given(seeds)
def test_the_two_player_endgame_is_judged_exactly(seed):
    for match in endgames(seed):
        if len((view := view_to_move(match)).hand) > 1:
            wins = {
                action: float(brute_force(after(match.round, action))[0] != view.seat)
                for action in view.legal_actions
            }
            assert (is_exact(view), judge([view])) == (True, [wins])


def test_a_black_hand_is_a_sure_win_and_an_exchange_never_a_loss():
    black = make_turn(hand="1o 3o 12o", face_up="4o", rules=Rules(black_hand=True)).view
    [chances] = judge([black])
    assert chances[BLACK_HAND] == 1 > chances[Action.play(Card.OROS_12)]
    views = [
        view_to_move(match)
        for seed in range(20)
        for match in random_play(Rules(rounds_to_win=1), seed)
        if len(match.round.legal_actions()) > 3
    ]
    assert len(views) > 3
    assert all(
        chances[view.legal_actions[-1]] == max(chances.values())
        for view, chances in zip(views, judge(views), strict=True)
    )


def test_a_skipped_exchange_costs_something_only_once_it_is_lost():
    moves = judged_moves(replays_of(never_exchanging, heuristic.choose, 60), "a")
    skipped = [move for move in moves if move.view.legal_actions[-1].kind == ActionKind.EXCHANGE]
    kept = [
        move
        for move in skipped
        if move.view.stock_size > 2 and move.played.card != move.view.legal_actions[-1].card
    ]
    assert len(kept) > 20 and any(move.cost > 0.01 for move in skipped if move not in kept)
    for move in kept:
        position = hidden.sample(move.view, Random(0))
        position.apply(move.view.legal_actions[-1])
        [if_exchanged] = judge([view_of_round(position, move.view.seat, 1, (0, 0))])
        assert move.cost == pytest.approx(max(if_exchanged.values()) - if_exchanged[move.played], abs=1e-4)


@pytest.mark.parametrize("rules", [Rules(2, 2, False, True), Rules(4, 1, True, True)])
def test_a_careless_copy_gives_away_more_under_any_rules(rules):
    replays = replays_of(noisy(heuristic.choose, 0.5), heuristic.choose, 20, rules)
    careless, careful = (review(name, replays, 20) for name in "ab")
    assert careless.given_away > 1.3 * careful.given_away > 0
    assert careless.score.mean + careful.score.mean == pytest.approx(1)
    assert careless.exact_phases == ["endgame"] * (rules.players == 2)


def test_a_move_that_the_referee_made_is_not_the_bots():
    [replay] = replays_of(greedy.choose, greedy.choose, 1, Rules(2, 1, False))
    replay.rounds[0].moves[4].substituted = True
    assert [move.turn for move in judged_moves([replay])] == [
        f"1:{number}" for number in range(1, 39) if number != 5
    ]


def test_a_sample_is_whole_deals_whatever_their_order():
    def sampled(legs):
        sample = DealSample(most_rounds=50)
        for deal, leg in legs:
            if sample.wants(f"1-2-{deal}"):
                sample.add(f"1-2-{deal}", 3, (deal, leg))
        return sample.matches, sorted(sample.items())

    legs = [(deal, leg) for deal in range(500) for leg in "ab"]
    matches, chosen = sampled(legs)
    assert (matches, len(chosen), len({deal for deal, _ in chosen})) == (1000, 18, 9)
    assert sampled(legs[::-1]) == (matches, chosen)
