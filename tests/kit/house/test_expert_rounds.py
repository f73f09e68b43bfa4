"""The expert's fast copy of the rules, held to the referee's."""

from random import Random

import numpy as np
import pytest
from hypothesis import given

from brisca.evaluation.array_rules import index
from brisca.evaluation.features import describe_with_signs
from brisca.evaluation.rounds import Rounds
from brisca.rules import ActionKind, Match, Rules
from brisca_bot import search
from tests.kit.positions import quick, seeds, view_to_move


def with_true_cards(match):
    view, position = view_to_move(match), match.round
    unseen = search.unseen(view)
    cards = [card for pile in [*position.hands, position.stock[::-1]] for card in pile if card in unseen]
    return Rounds.seen_from(view).imagine(view, np.array([[index(c, view.trump) for c in cards]], np.int64))


@pytest.mark.parametrize("players", [2, 4])
@quick
@given(seeds)
def test_a_playout_follows_the_rules_and_is_described_as_the_seat_sees_it(players, seed):
    """`seen_from` has no hidden card, so this also shows that training never looks at one."""
    rng, match = Random(seed), Match(Rules(players, 1, exchange=seed % 4 > 0), f"{seed:064x}")
    start, position = rng.choice([0, rng.randrange(40)]), match.round
    for move in range(40):
        if position.legal_actions()[-1].kind == ActionKind.EXCHANGE:
            match.apply(position.legal_actions()[-1])
        action = rng.choice([a for a in position.legal_actions() if a.kind == ActionKind.PLAY])
        if move == start:
            rounds = with_true_cards(match)
        if move >= start:
            seen = Rounds.seen_from(view_to_move(match))
            hand = rounds.hand()[0].tolist()
            assert sorted(hand) == sorted(seen.hand()[0])
            order = [hand.index(card) for card in seen.hand()[0]]
            played, live = describe_with_signs(rounds), describe_with_signs(seen)
            assert np.allclose(played.shared, live.shared, atol=1e-5)
            assert np.allclose(played.each[:, order], live.each, atol=1e-5)
            rounds.play(np.array([hand.index(index(action.card, position.trump))]))
        match.apply(action)
    assert (rounds.margin()[0] < 0, tuple(rounds.points[0])) == position.result[:2]
