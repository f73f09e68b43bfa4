"""Whether further referee processes would finish some matches sooner than the first alone.

The costs are rough CPU seconds. Only their proportions matter, and those change little between machines.
"""

from collections.abc import Sequence
from math import comb

from brisca.bots.pool import WARM_SEATS
from brisca.config.settings import Settings

_REFEREE_START = 0.5
_REFEREE_MOVE = 25e-6
_QUICK_BOT_MOVE = 12e-6
_MESSAGES_OF_A_ROUND = 0.025
"""They are paid once for each lane, however many matches share them."""
_WORTH_WHILE = 0.9
_LEAST_WARM_SEATS = 12


def warm_seats(processes: int) -> int:
    """How many of its bots' processes each referee keeps warm."""
    return max(WARM_SEATS // processes, _LEAST_WARM_SEATS)


def pays(processes: int, cores: int, settings: Settings, matches: int, starts: Sequence[float]) -> bool:
    """`starts` has the start-up time of each bot.

    It supposes quick bots. Slow ones gain nothing, and beside their thinking the costs here are small.

    >>> [pays(2, 2, Settings(matches=n), n, [0.2] * 2) for n in (20, 4000)]
    [False, True]
    >>> [pays(cores, cores, Settings(matches=100), 177_000, [0.2] * 60) for cores in (2, 16)]
    [False, True]
    """
    if not 2 <= processes <= 2 * cores or len(starts) < 2:
        return False
    players, rounds = settings.rules.players, 1.5 * settings.rules.rounds_to_win - 0.5
    moves = 40 * rounds * matches
    lanes = max(2 * min(matches / settings.matches, comb(len(starts), 2)), processes)
    seats = players * len(starts)
    # A referee that cannot keep every bot warm still keeps about half of those that its next lane needs.
    launches = (
        min(processes * seats, players * lanes) if seats <= warm_seats(processes) else players * lanes / 2
    )
    work = (
        moves * (_REFEREE_MOVE + _QUICK_BOT_MOVE)
        + lanes * rounds * _MESSAGES_OF_A_ROUND
        + launches * sum(starts) / len(starts)
        + processes * _REFEREE_START
    )
    return work / min(processes, cores) < _WORTH_WHILE * moves * _REFEREE_MOVE
