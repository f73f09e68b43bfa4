"""The two reasons for which a bot may be unable to play: its own fault, and the machine's."""

from brisca.errors import BriscaError
from brisca.safe_text import printable


class StartFailure(Exception):
    """A bot cannot be built or started, through its own fault. The text is written to follow "NAME: "."""

    def __init__(self, reason: str) -> None:
        # A path may hold bytes that are not text, which neither the store nor a replay can take.
        super().__init__(printable(reason, keep="\n\t"))


class MachineTrouble(BriscaError):
    """Something outside the bots has failed. The run stops and can be resumed, and no bot is penalised."""
