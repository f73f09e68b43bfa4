"""What holds in every position."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brisca.rules import DECK, IllegalAction, Round, RoundEnding
from brisca.rules.actions import ACTIONS
from tests.rules.playing import EVERY_RULE_SET, WORKED_ROUNDS, positions, worked_positions

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=40)


@st.composite
def rounds(draw):
    """Each position of one round, the last one too."""
    rules = draw(st.sampled_from(EVERY_RULE_SET))
    position = Round(rules, draw(st.permutations(DECK)), draw(st.integers(0, rules.players - 1)))
    rng = Random(draw(st.integers(0, 2**32)))
    played = [position.copy()]
    while position.result is None:
        position.apply(rng.choice(position.legal_actions()))
        played.append(position.copy())
    return played


def snapshot(position):
    return repr([getattr(position, name) for name in Round.__slots__])


@seeded
@given(rounds())
def test_forty_cards_are_always_accounted_for(played):
    for position in played:
        piles = [*position.hands, position.stock, position.table, *(each.cards for each in position.tricks)]
        assert sorted(card for pile in piles for card in pile) == list(DECK)
        assert position.stock[:1] in ([], [position.face_up])


@seeded
@given(rounds())
def test_120_points_are_taken_or_still_in_play(played):
    for position in played:
        piles = [*position.hands, position.stock, position.table]
        assert sum(position.points) + sum(card.points for pile in piles for card in pile) == 120
        for side in (0, 1):
            taken = [trick.points for trick in position.tricks if trick.winning_seat % 2 == side]
            assert position.points[side] == sum(taken)
    result = played[-1].result
    if result.ending != RoundEnding.BLACK_HAND:
        assert sum(result.points) == 120
        assert result.points[result.winning_side] >= 60


def assert_only_listed_actions_are_accepted(position):
    before, legal, accepted = snapshot(position), position.legal_actions(), []
    twin = position.copy()
    for action in ACTIONS:
        try:
            twin.apply(action)
        except IllegalAction:
            continue
        assert snapshot(twin) != before
        accepted.append(action)
        twin = position.copy()
    assert accepted == legal
    for action in set(ACTIONS).difference(legal):
        with pytest.raises(IllegalAction):
            twin.apply(action)
    assert snapshot(twin) == snapshot(position) == before


@settings(seeded, max_examples=10)
@given(rounds())
def test_every_listed_action_is_accepted_and_every_other_changes_nothing(played):
    for position in played:
        assert_only_listed_actions_are_accepted(position)


def test_the_same_holds_wherever_an_exchange_or_a_black_hand_is_near():
    checked = 0
    for case in WORKED_ROUNDS:
        for match in worked_positions(case):
            position = match.round
            trumps = {card.number for card in position.hands[position.to_move] if card.suit == position.trump}
            if trumps & {2, 7} or trumps == {1, 3, 12}:
                assert_only_listed_actions_are_accepted(position)
                checked += 1
    assert checked > 100


@pytest.mark.parametrize("rules", EVERY_RULE_SET, ids=str)
def test_the_deal_passes_to_the_right_until_a_side_has_won_enough_rounds(rules):
    dealt = {}
    for match in positions(rules, 3):
        dealt.setdefault(match.round_number, (match.round, match.round.to_move))
    played = [position for position, _ in dealt.values()]
    assert [position.dealer for position in played[1:]] == [leader for _, leader in dealt.values()][:-1]
    winners = [position.result.winning_side for position in played]
    assert match.rounds_won == (winners.count(0), winners.count(1))
    assert match.winning_side == winners[-1]
    assert min(match.rounds_won) < max(match.rounds_won) == rules.rounds_to_win
