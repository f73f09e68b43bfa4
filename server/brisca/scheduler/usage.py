"""Tracks how much of the workers' time each tournament and each team has used recently."""

from collections.abc import Hashable

_HALF_LIFE = 60.0
_NEGLIGIBLE = 1e-6
_MOST_ACCOUNTS = 10_000


class Usage:
    """Tracks how many seconds of the workers' time each account, such as a tournament or a team, has used.

    The totals decay with a half-life of one minute, so they reflect recent use.
    """

    def __init__(self) -> None:
        self._accounts: dict[Hashable, tuple[float, float]] = {}
        """Maps each account to a pair: its total of seconds used, and the time when that total was last
        updated.
        """

    def of(self, account: Hashable, now: float) -> float:
        seconds, then = self._accounts.get(account, (0.0, now))
        return seconds * float(0.5 ** ((now - then) / _HALF_LIFE))

    def charge(self, account: Hashable, seconds: float, now: float) -> None:
        self._accounts[account] = (self.of(account, now) + seconds, now)
        if len(self._accounts) > _MOST_ACCOUNTS:
            self._accounts = {
                key: old for key, old in self._accounts.items() if self.of(key, now) > _NEGLIGIBLE
            }
