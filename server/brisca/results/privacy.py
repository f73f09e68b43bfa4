"""Who may see a note, a fault's details, a bench reason or a replay.

The pages (`web/site.py`, `web/report.py`) and the API (`arena/authorisation.py`) each say who is asking, as
a `Reader`, and ask here.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from brisca.config.spec import Entrant
from brisca.formats.gauntlet import share_deals
from brisca.records.store import Tournament
from brisca.v1 import replay_pb2


class Reader(NamedTuple):
    """Someone who asks for results. With no argument, a stranger."""

    everything_private: bool = False
    """As for the organiser, or with --show-private."""
    bot: str | None = None
    """The bot whose token they hold."""
    local: bool = False
    """Whether they are at the organiser's machine."""

    def sees_private(self, bot: str) -> bool:
        """A bot's notes, its faults' details and output, and the whole reason why it was benched."""
        return self.everything_private or bot == self.bot

    def sees_replays(self, tournament: Tournament, entrants: Sequence[Entrant], *, over: bool) -> bool:
        """Those between these entrants. In a gauntlet, one replay may show cards still to be played."""
        # An arena's machine is a server, whose other users are not the organiser.
        return over or not share_deals(entrants) or (self.local and not tournament.options.arena)

    def redacted(self, replay: replay_pb2.Replay) -> replay_pb2.Replay:
        """The same message, with what this reader may not see taken out."""
        hidden = {seat for seat, name in enumerate(replay.seats) if not self.sees_private(name)}
        for move in (move for played in replay.rounds for move in played.moves if move.seat in hidden):
            move.note = ""
        for fault in (fault for fault in replay.faults if fault.seat in hidden):
            fault.detail = fault.output = ""
        return replay


def public_reason(reason: str) -> str:
    r"""The first clause of why a bot was benched, short of any path. The rest may quote its output.

    >>> public_reason("the build exited with status 1 (see logs/ana.log):\nsecret.c: error")
    'the build exited with status 1'
    >>> public_reason("its folder /home/teacher/class of 26/ana does not exist")
    'its folder …'
    """
    clause = re.split(r"[:;,.](?:\s|$)|[(\n]", reason, maxsplit=1)[0]
    return re.sub(r"\S*[/\\].*", "…", clause).strip()
