"""Paces the attempts to reconnect to a server, and explains why a server cannot be reached."""

import math
import random
import threading
import time
from collections.abc import Callable

from grpc import StatusCode

from brisca.client.channel import Endpoint
from brisca.errors import BriscaError
from brisca.text import duration

PATIENCE = 300.0
"""The seconds for which a bot keeps trying to reach its referee before it gives up.

This is long enough for an organiser to restart the referee.
"""

LOST = (StatusCode.UNAVAILABLE, StatusCode.INTERNAL, StatusCode.UNKNOWN, StatusCode.CANCELLED)
"""The status codes that mean a broken connection. The code depends on the moment at which it broke."""

# A bot's clocks keep running while it is away, so even the longest pause is short.
_FIRST_PAUSE = 0.02
_LONGEST_PAUSE = 1.0

_OTHER_NAME = "its certificate is for another host name: use that name in BRISCA_ADDRESS"
_TLS_MISTAKES = {
    "CERTIFICATE_VERIFY_FAILED": "its certificate is not trusted: set BRISCA_CA to the organiser's CA file",
    "is not in peer certificate": _OTHER_NAME,
    "Hostname Verification Check failed": _OTHER_NAME,
    "WRONG_VERSION_NUMBER": "it does not use TLS: unset BRISCA_TLS and BRISCA_CA",
}


class Reconnection:
    """Makes the pauses between attempts to reconnect, which grow until the server answers."""

    def __init__(self, report: Callable[[str], None], patience: float = PATIENCE) -> None:
        self.stop = threading.Event()
        """An event that ends the current pause at once when it is set."""
        self.lost_at: float | None = None
        self._report = report
        self._patience = patience
        self._pause = _FIRST_PAUSE

    def heard(self, *, working: bool = True) -> None:
        """Note that the server has answered. If `working` is true, also reset the pause between retries.

        Pass False if the server has only sent its first message. Otherwise a server that fails straight after
        that message would be called again and again with almost no pause.
        """
        self.lost_at = None
        if working:
            self._pause = _FIRST_PAUSE

    def pause(self, trouble: str) -> None:
        """Wait before the next attempt, or raise BriscaError if the server has been away for too long."""
        if self.lost_at is None:
            self.lost_at = time.monotonic()
            how_long = "until it is back" if self._patience == math.inf else f"for {duration(self._patience)}"
            self._report(f"{trouble}; trying {how_long}")
        elif time.monotonic() - self.lost_at > self._patience:
            raise BriscaError(f"{trouble}; gave up after {duration(self._patience)}")
        # The global random generator is not used, because the bot may have seeded it for its own play.
        self.stop.wait(self._pause * random.SystemRandom().uniform(0.5, 1))
        self._pause = min(2 * self._pause, _LONGEST_PAUSE)


def tls_mistake(details: str) -> str | None:
    """Return what is wrong and how to mend it if gRPC's `details` show a TLS mistake, and otherwise None."""
    return next((cure for sign, cure in _TLS_MISTAKES.items() if sign in details), None)


def cause_of(details: str, endpoint: Endpoint) -> str:
    """Return the last cause in gRPC's chain of error `details`, which is the one that helps a person.

    A hint is added if the cause may be that the server expects TLS.
    """
    cause = details.rpartition(": ")[2]
    may_need_tls = not endpoint.secure and "refused" not in cause and "failed to connect" in details
    return f"{cause}; if it uses TLS, set BRISCA_TLS=1" if may_need_tls else cause
