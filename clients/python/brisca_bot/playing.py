"""Plays matches between two bots in this process, with no referee."""

import secrets
import unicodedata
from typing import NamedTuple

from brisca.errors import UsageError
from brisca.rules import Match, Rules
from brisca.rules.deal import deal_key, secret_of
from brisca_bot.bot import Bot
from brisca_bot.choices import Choose, check_bot
from brisca_bot.local_match import LocalMatch

_MOST_MATCHES = 10_000_000
_NAMES = ("a", "b")


class Outcome(NamedTuple):
    """The result of some matches, from the first bot's point of view."""

    won: int
    lost: int
    elo: float
    """The first bot's lead over the second in Elo points. `elo_low` and `elo_high` bound its 95% interval."""
    elo_low: float
    elo_high: float


def play(
    a: Choose | type[Bot],
    b: Choose | type[Bot],
    *,
    matches: int = 100,
    seed: str | int | None = None,
    rules: Rules | None = None,
) -> Outcome:
    """Play two functions or `Bot` classes against each other, with no clock.

    Each deal is played twice with the sides swapped, so an odd `matches` is rounded up. A seed gives the
    deals of `brisca duel a=... b=... --seed`. A bot's exception reaches the caller, as does IllegalAction.

    >>> from brisca_bot.house import greedy, random
    >>> play(greedy.choose, random.choose, matches=10, seed=1)[:2]
    (9, 1)
    """
    # This is imported here because it needs NumPy, which a bot that only connects should not have to load.
    from brisca.stats.lead import lead_from

    check_bot(a, "play")
    check_bot(b, "play")
    if not isinstance(matches, int) or not 1 <= matches <= _MOST_MATCHES:
        raise UsageError(f"matches must be a whole number from 1 to {_MOST_MATCHES:,}, not {matches!r}")
    rules = Rules() if rules is None else rules
    if not isinstance(rules, Rules):
        raise UsageError(f"rules must be a Rules, as in Rules(rounds_to_win=1), not {rules!r}")
    secret = secret_of(secrets.token_hex() if seed is None else unicodedata.normalize("NFC", str(seed)))
    pairs = [0, 0, 0]
    for deal in range(1, (matches + 1) // 2 + 1):
        key = deal_key(secret, ("pairing", *_NAMES), deal)
        first = LocalMatch(f"1-2-{deal}a", Match(rules, key), (a, b), _NAMES).play_on()
        second = LocalMatch(f"1-2-{deal}b", Match(rules, key), (b, a), _NAMES[::-1]).play_on()
        pairs[(first == 0) + (second == 1)] += 1
    lead = lead_from(pairs)
    assert lead
    return Outcome(pairs[1] + 2 * pairs[2], pairs[1] + 2 * pairs[0], lead.elo, lead.low, lead.high)
