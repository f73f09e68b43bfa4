"""Whether further referee processes would finish some matches sooner than the first alone.

The costs are rough CPU seconds. Only their proportions matter, and those change little between machines.
"""

from collections.abc import Sequence
from math import comb

from brisca.bots.pool import WARM_SEATS
from brisca.config.settings import Settings

MOVES_IN_A_ROUND = 40

_REFEREE_START = 0.5
_REFEREE_MOVE = 25e-6
_QUICK_BOT_MOVE = 12e-6
_MESSAGES_OF_A_ROUND = 0.025
"""They are paid once for each lane, however many matches share them."""
_WORTH_WHILE = 1.1
_LEAST_WARM_SEATS = 12


def warm_seats(processes: int) -> int:
    """How many of its bots' processes each referee keeps warm."""
    return max(WARM_SEATS // processes, _LEAST_WARM_SEATS)


def rounds_in_a_match(to_win: int) -> float:
    """Between equals.

    >>> rounds_in_a_match(1), rounds_in_a_match(3)
    (1.0, 4.125)
    """
    return sum(
        rounds * comb(rounds - 1, to_win - 1) / 2.0 ** (rounds - 1) for rounds in range(to_win, 2 * to_win)
    )


def speed_up(processes: int, cores: int, settings: Settings, matches: int, starts: Sequence[float]) -> float:
    """How many times as quick they would be, or 1 if they do not pay. `starts` has each bot's start-up time.

    It supposes quick bots. Slow ones gain nothing, and beside their thinking the costs here are small.

    >>> [round(speed_up(2, 2, Settings(matches=n), n, [0.2] * 2), 1) for n in (20, 4000)]
    [1, 1.2]
    >>> [round(speed_up(cores, cores, Settings(matches=100), 177_000, [0.2] * 60)) for cores in (2, 16)]
    [1, 5]
    """
    if not 2 <= processes <= 2 * cores or len(starts) < 2:
        return 1
    players, rounds = settings.rules.players, rounds_in_a_match(settings.rules.rounds_to_win)
    moves = MOVES_IN_A_ROUND * rounds * matches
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
    times = moves * _REFEREE_MOVE / (work / min(processes, cores))
    return times if times > _WORTH_WHILE else 1
