"""How long a running tournament has to go, once that can be said to within a factor of two."""

from bisect import bisect_right
from collections.abc import Iterable

_LEAST_SECONDS = 5
_EARLY_SECONDS, _EARLY_SHARE = 60, 0.05
_LEAST_MATCHES = 8
_STEADY = 1.4
_SHARE_OF_BOTS = 0.9
_SHARE_OF_MATCHES = 0.25
_MOST_READINGS = 2000


class Forecast:
    """Matches that run together end together, and the first third of any time so far may be mostly start-up.

    So it goes by the other two thirds, and only if their rates agree and nearly every bot has had its turn.
    """

    def __init__(self, bots: int) -> None:
        self._bots = bots
        self._seen: set[int] = set()
        self._readings = [(0.0, 0)]
        """Seconds since the start, and the matches done by then."""

    def add(self, seconds: float, matches: Iterable[tuple[int, int]]) -> None:
        """Each match that has just ended, as its two bots."""
        ended = list(matches)
        self._seen.update(*ended)
        if len(self._readings) >= _MOST_READINGS:
            del self._readings[1:-1:2]
        self._readings.append((seconds, self._readings[-1][1] + len(ended)))

    def seconds_for(self, left: int) -> float | None:
        """For that many more matches."""
        now, done = self._readings[-1]
        first, second = (self._done_by(now * part / 3) for part in (1, 2))
        fewer, more = sorted((second - first, done - second))
        typical = len(self._seen) >= _SHARE_OF_BOTS * self._bots or done >= _SHARE_OF_MATCHES * (done + left)
        early = now < _LEAST_SECONDS or (now < _EARLY_SECONDS and done < _EARLY_SHARE * (done + left))
        if early or fewer < _LEAST_MATCHES or more > _STEADY * fewer or not typical:
            return None
        return left * (2 * now / 3) / (done - first)

    def _done_by(self, seconds: float) -> int:
        return self._readings[bisect_right(self._readings, seconds, key=lambda reading: reading[0]) - 1][1]
