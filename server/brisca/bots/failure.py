"""The error for a bot that cannot play, which stops no other."""

from brisca.text import printable


class StartFailure(Exception):
    """Why a bot cannot be built or started. The text reads on from "NAME: "."""

    def __init__(self, reason: str) -> None:
        # A path may hold bytes that are not text, which neither the store nor a replay can take.
        super().__init__(printable(reason, keep="\n\t"))
