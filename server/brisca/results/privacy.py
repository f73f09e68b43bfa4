"""What a reader may see."""

import re
from typing import NamedTuple

from brisca.records.store import Tournament
from brisca.results.summary import Summary


class Audience(NamedTuple):
    local: bool
    """Whether the reader is at the organiser's machine."""
    private: bool
    """Whether they see notes, fault details and whole bench reasons."""

    def sees_replays(self, tournament: Tournament, summary: Summary) -> bool:
        """A gauntlet gives every entrant the same deals, so one's replay shows the cards of the next."""
        over = summary.state in ("finished", "cancelled")
        # An arena's machine is a server, whose other users are not the organiser.
        trusted = self.local and not tournament.options.get("arena")
        return trusted or over or tournament.settings.get("schedule") != "gauntlet"


def public_reason(reason: str) -> str:
    r"""The first clause of why a bot was benched, short of any path. The rest may quote its output.

    >>> public_reason("the build exited with status 1 (see logs/ana.log):\nsecret.c: error")
    'the build exited with status 1'
    >>> public_reason("its folder /home/teacher/class of 26/ana does not exist")
    'its folder …'
    """
    clause = re.split(r"[:;,.](?:\s|$)|[(\n]", reason, maxsplit=1)[0]
    return re.sub(r"\S*[/\\].*", "…", clause).strip()
