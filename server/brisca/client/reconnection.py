"""Calling a server again after losing it, and explaining why it cannot be reached."""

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
"""Seconds to wait for an absent referee: long enough for an organiser to resume."""

LOST = (StatusCode.UNAVAILABLE, StatusCode.INTERNAL, StatusCode.UNKNOWN, StatusCode.CANCELLED)
"""Which of these a broken connection shows as depends on the moment at which it broke."""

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
    """The pauses between calls, which grow until the server is heard from."""

    def __init__(self, report: Callable[[str], None], patience: float = PATIENCE) -> None:
        self.stop = threading.Event()
        """Ends a pause at once."""
        self.lost_at: float | None = None
        self._report = report
        self._patience = patience
        self._pause = _FIRST_PAUSE

    def heard(self, *, working: bool = True) -> None:
        """A greeting alone is not `working`, or a server that fails straight after it would be hammered."""
        self.lost_at = None
        if working:
            self._pause = _FIRST_PAUSE

    def pause(self, trouble: str) -> None:
        """Wait before the next call. Raises BriscaError once the patience is used up."""
        if self.lost_at is None:
            self.lost_at = time.monotonic()
            how_long = "until it is back" if self._patience == math.inf else f"for {duration(self._patience)}"
            self._report(f"{trouble}; trying {how_long}")
        elif time.monotonic() - self.lost_at > self._patience:
            raise BriscaError(f"{trouble}; gave up after {duration(self._patience)}")
        # The global generator is the bot's, which may have seeded it.
        self.stop.wait(self._pause * random.SystemRandom().uniform(0.5, 1))
        self._pause = min(2 * self._pause, _LONGEST_PAUSE)


def tls_mistake(details: str) -> str | None:
    """What is wrong and how to mend it, if gRPC's `details` show a mistake with TLS."""
    return next((cure for sign, cure in _TLS_MISTAKES.items() if sign in details), None)


def cause_of(details: str, endpoint: Endpoint) -> str:
    """gRPC's text is a chain of causes, whose last link is the one that a person can use."""
    cause = details.rpartition(": ")[2]
    may_need_tls = not endpoint.secure and "refused" not in cause and "failed to connect" in details
    return cause + "; if it uses TLS, set BRISCA_TLS=1" * may_need_tls
