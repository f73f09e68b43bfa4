"""Positions reached by real play, for the tests of search, the house bots and the encoder."""

from random import Random

from hypothesis import settings
from hypothesis import strategies as st

from brisca.rules import ActionKind, Match, Rules, view_of
from brisca.wire.turns import turn_to_message
from brisca_bot import Turn, play

quick = settings(max_examples=30, derandomize=True, deadline=None, database=None)
seeds = st.integers(0, 2**32)
any_rules = st.builds(Rules, st.sampled_from([2, 4]), st.just(1), st.booleans(), st.booleans())


def random_play(rules, seed):
    """Yield one match before each of its moves. Cards are played at random, and no exchange is missed."""
    rng = Random(seed)
    match = Match(rules, f"{seed:064x}")
    while match.winning_side is None:
        yield match
        actions = match.round.legal_actions()
        match.apply(next((a for a in actions if a.kind == ActionKind.EXCHANGE), rng.choice(actions)))


def view_to_move(match):
    return view_of(match, match.round.to_move)


def live_turn(match, seed=0):
    return Turn(turn_to_message(view_to_move(match), "m", seed))


def share_won(choose, other, rules, rounds):
    return play(choose, other, matches=rounds, seed=0, rules=rules).won / rounds
