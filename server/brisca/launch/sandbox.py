"""Bots and builds under bubblewrap."""

from collections.abc import Sequence
from pathlib import Path

from brisca.errors import UsageError
from brisca.launch.spec import BotSpec


class Sandbox:
    def __init__(self, *, socket: Path, hidden: Sequence[Path], bots: Sequence[BotSpec]) -> None:
        raise UsageError("This version has no sandbox. Run without --sandbox.")
