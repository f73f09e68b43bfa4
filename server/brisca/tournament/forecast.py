"""Estimates the time left in a running tournament, once that is possible to within a factor of two."""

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
    """Estimates the time that a tournament still needs, from the rate at which its matches have ended.

    The time so far is divided into three equal parts. The first is ignored, because it may be mostly
    start-up. Matches tend to end in bursts, so an estimate is given only if the rates in the second and third
    parts agree. In addition, nearly every bot must have played, or a quarter of the matches must be done.
    """

    def __init__(self, bots: int) -> None:
        self._bots = bots
        self._seen: set[int] = set()
        self._readings = [(0.0, 0)]
        """Pairs of the seconds since the start and the number of matches finished by then, oldest first."""

    def add(self, seconds: float, matches: Iterable[tuple[int, int]]) -> None:
        """Record the matches that have just ended, `seconds` after the tournament's start.

        Each match is given as the entrant numbers of its two bots.
        """
        ended = list(matches)
        self._seen.update(*ended)
        if len(self._readings) >= _MOST_READINGS:
            del self._readings[1:-1:2]
        self._readings.append((seconds, self._readings[-1][1] + len(ended)))

    def seconds_for(self, left: int) -> float | None:
        """Estimate the seconds that `left` more matches will take. Return None if it is too soon to say."""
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
