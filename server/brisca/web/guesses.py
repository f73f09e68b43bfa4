"""Limits how fast the invite code can be guessed, without locking out a class of students who mistype it."""

import math
import time

from limits import RateLimitItem, RateLimitItemPerHour, RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter
from starlette.exceptions import HTTPException
from starlette.requests import Request

from brisca.text import count
from brisca.web.proxy import client_network

_FOR_A_BROWSER = RateLimitItemPerMinute(10, 10)
_FOR_A_NETWORK = RateLimitItemPerMinute(100, 10)
"""The limit on wrong guesses at the arena's invite code from one IP address or IPv6 network.

It is higher than the limit for one browser, because a whole class of students may share one IP address.
"""
_FOR_EVERYONE = RateLimitItemPerHour(2000)
"""The limit on wrong guesses at the arena's invite code from all visitors together.

It stops an attacker who has many IP addresses or can forge them.
"""


class Guesses:
    """Counts wrong guesses at the invite code that teams register with: per browser, per network, and in
    total.
    """

    def __init__(self) -> None:
        self._limiter = MovingWindowRateLimiter(MemoryStorage())

    def check(self, request: Request, cookie: str) -> None:
        """Raise a 429 error if this browser, its network or all visitors have entered too many wrong invite
        codes.

        Call this before comparing the code. If a correct code got past the limit, an attacker could go on
        guessing and simply look for the attempt that was not refused.
        """
        for limit, guesser, whose in _limits(request, cookie):
            if not self._limiter.test(limit, guesser):
                seconds = self._limiter.get_window_stats(limit, guesser).reset_time - time.time()
                wait = count(max(math.ceil(seconds / 60), 1), "minute")
                raise HTTPException(
                    429,
                    f"There have been too many wrong invites {whose}, so no team was registered. "
                    f"Try again in {wait}, or ask the organiser for the invitation link.",
                )

    def count_wrong(self, request: Request, cookie: str) -> None:
        for limit, guesser, _ in _limits(request, cookie):
            self._limiter.hit(limit, guesser)


def _limits(request: Request, cookie: str) -> list[tuple[RateLimitItem, str, str]]:
    return [
        (_FOR_A_BROWSER, cookie, "from this browser"),
        (_FOR_A_NETWORK, client_network(request), "from your network"),
        (_FOR_EVERYONE, "everyone", "lately"),
    ]
