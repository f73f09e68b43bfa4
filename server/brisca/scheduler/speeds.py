"""The scheduler's estimate of how long a match takes, which it learns from the workers' reports."""

from collections.abc import Iterable
from functools import cache
from math import comb

from brisca.config.settings import Settings
from brisca.config.spec import Entrant
from brisca.scheduler.job import TimeTaken
from brisca.tournament.schedule import Pairing

_MOVES_IN_A_ROUND = 40
# These are rough costs in seconds of CPU time: the referee's work on a move, a quick bot's work on a move,
# and one message, whose cost the turns of a batch share.
_REFEREE_MOVE, _QUICK_MOVE, _MESSAGE = 20e-6, 10e-6, 300e-6
_FULL_BATCH = 256
_SLOWEST_QUICK_MOVE = 0.0015
_HALF_LIFE = 1.0
"""The half-life of measurements of a bot's speed, in seconds of that bot's thinking time.

Each time the bot thinks for this long, its older measurements lose half their weight in its average.
"""


@cache
def moves_in_a_match(rounds_to_win: int) -> float:
    """Return the mean number of moves in a match between equal bots.

    >>> moves_in_a_match(1), moves_in_a_match(3)
    (40.0, 165.0)
    """
    lengths = range(rounds_to_win, 2 * rounds_to_win)
    return _MOVES_IN_A_ROUND * sum(n * comb(n - 1, rounds_to_win - 1) / 2.0 ** (n - 1) for n in lengths)


def quick_match_seconds(settings: Settings) -> float:
    """Estimate the seconds that one worker needs for a match between bots that hardly think."""
    return match_seconds_at(_QUICK_MOVE, settings)


def match_seconds_at(move_seconds: float, settings: Settings) -> float:
    """Estimate the seconds that one worker needs for a match whose mean move takes `move_seconds`."""
    overhead = _REFEREE_MOVE + _MESSAGE / (settings.matches_at_once or _FULL_BATCH)
    return moves_in_a_match(settings.rules.rounds_to_win) * (move_seconds + overhead)


class Speeds:
    """The estimated time that each bot takes for a move. A bot that has not played is assumed to be fast."""

    def __init__(self) -> None:
        self._measured: dict[str, float] = {}
        self._weights: dict[str, float] = {}
        """The number of moves on which each bot's average time is based, with older moves counting less."""
        self._guessed: dict[str, float] = {}
        self._parallel_turns: dict[str, int] = {}

    def learn(self, entrant: Entrant, thinking: TimeTaken) -> None:
        bot, seconds = entrant.spec.identity, thinking.seconds / thinking.parallel_turns
        earlier = self._weights.get(bot, 0.0) * 0.5 ** (seconds / _HALF_LIFE)
        self._weights[bot] = earlier + thinking.moves
        self._measured[bot] = (self._measured.get(bot, 0.0) * earlier + seconds) / self._weights[bot]
        self._parallel_turns[bot] = thinking.parallel_turns

    def note_overrun(self, pairing: Pairing, settings: Settings, seconds: float) -> None:
        """Guess the speeds of two bots from the fact that a worker did not finish their matches within
        `seconds`.

        The guess is that one match takes that long. It is used only for a bot that has no measured speed.
        """
        for entrant in pairing.sides:
            self._guessed[entrant.spec.identity] = seconds / moves_in_a_match(settings.rules.rounds_to_win)

    def knows(self, entrant: Entrant) -> bool:
        return entrant.spec.identity in self._measured

    def is_quick(self, entrant: Entrant) -> bool:
        """Return whether the bot has been measured to take less than `_SLOWEST_QUICK_MOVE` seconds for a
        move.

        Such a bot is fast enough to gain from being sent many turns in one message.
        """
        return self._measured.get(entrant.spec.identity, 1.0) < _SLOWEST_QUICK_MOVE

    def move_seconds(self, entrant: Entrant) -> float:
        bot = entrant.spec.identity
        return self._measured.get(bot, self._guessed.get(bot, _QUICK_MOVE))

    def match_seconds(self, pairing: Pairing, settings: Settings) -> float:
        """Estimate the seconds that one worker needs for each match of the pairing."""
        return match_seconds_at(sum(map(self.move_seconds, pairing.sides)) / 2, settings)

    def play_seconds(self, pairings: Iterable[Pairing], settings: Settings) -> float:
        """Estimate the seconds that one worker needs for all the matches of these pairings."""
        return sum(pairing.matches * self.match_seconds(pairing, settings) for pairing in pairings)

    def parallel_turns(self, pairing: Pairing) -> int:
        """Return how many matches these two bots must play at once to be kept fully busy.

        A bot may be able to think about several moves in parallel, each in a different match.
        """
        return max(self._parallel_turns.get(entrant.spec.identity, 1) for entrant in pairing.sides)
