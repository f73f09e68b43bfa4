"""Rounds and formats the numbers and labels that are shown in the terminal, on web pages and in JSON."""

LABELS = {
    "won_all": "These bots won every rated match, so their true ratings may be far higher",
    "lost_all": "These bots lost every rated match, so their true ratings may be far lower",
    "all_split": "These bots won one match and lost one on every deal, as two copies of one bot would",
}
TIMEOUTS_LEFT_OUT = (
    "These times are of the moves that were made, so they leave out the turns that ran out of time."
)
PROVISIONAL = (
    "A provisional bot ranks below the others until it has played as many rated matches as one whole "
    "tournament gives it, and has met at least half of the other bots"
)
LEAGUE_TOURNAMENTS = 10
"""The number of most recent tournaments whose matches count toward the ratings of an arena's league.

An arena is a contest server, and its league is the series of tournaments that it starts automatically.
"""
RECENCY = 0.7
"""The factor by which older tournaments count less in an arena's ratings of its teams.

The latest tournament has weight 1, the one before it has this weight, the one before that has its square, and
so on.
"""
LEAGUE_RULE = (
    f"A team is rated on all its matches in the latest {LEAGUE_TOURNAMENTS} league tournaments, whichever "
    f"version played them, and each tournament counts {RECENCY:.0%} as much as the one after it. "
    "A hosted bot that fails to play loses those matches, and a team that missed matches has points "
    "deducted from its rating before it is ranked"
)
SCHEDULES = {"round-robin": "Round robin", "gauntlet": "Gauntlet", "knockout": "Knockout", "swiss": "Swiss"}
DRAWN = "These bots are level with another on every tie-break, so a draw placed them"
DECIDED_BY = {
    "bye": "",
    "matches": "",
    "extra_deals": "after extra deals",
    "forfeits": "by fewer forfeits",
    "points": "on points",
    "seed": "as the better seed",
    "benched": "against a benched bot",
    "disqualified": "by disqualification",
}
"""Maps each way in which one bot can beat another in a round to the words that are shown after "won".

For example, "points" gives "won on points". The words are empty for an ordinary win or a bye.
"""
CORRECTIONS = {
    "add": "added",
    "replace": "replaced",
    "redo": "given its walkovers to play again",
    "lengthen": "Lengthened",
    "disqualify": "disqualified",
    "reinstate": "reinstated",
}


def rounded(value: float | None, digits: int = 1) -> float | None:
    """Round a value to `digits` decimals, and pass None through.

    The result is never a negative zero, which would make equal results look different.

    >>> rounded(-0.01), rounded(None)
    (0.0, None)
    """
    return None if value is None else round(value, digits) + 0.0


def probability(value: float | None) -> float | None:
    """Round a probability to four decimals, but never to exactly 0 or 1. None is passed through.

    >>> probability(1.0), probability(0.123456)
    (0.9999, 0.1235)
    """
    return None if value is None else min(max(round(value, 4), 0.0001), 0.9999)


def percent(chance: float) -> str:
    """Format a probability as a percentage, without ever showing 0% or 100%.

    >>> percent(0.5), percent(0.9999), percent(0.0001)
    ('50.0%', '>99.9%', '<0.1%')
    """
    return ">99.9%" if chance > 0.999 else "<0.1%" if chance < 0.001 else f"{chance:.1%}"


def signed(elo: float) -> str:
    """Format an Elo difference as a whole number with its sign. Zero has no sign.

    >>> signed(12.4), signed(-0.2), signed(-7.0)
    ('+12', '0', '-7')
    """
    return f"{round(elo):+d}" if round(elo) else "0"


def plain_number(value: float) -> str:
    """Format a number, such as a student's mark, with at most two decimals and no trailing zeros.

    >>> plain_number(7.5), plain_number(10), plain_number(2 / 3)
    ('7.5', '10', '0.67')
    """
    return f"{value:.2f}".rstrip("0").rstrip(".")
