"""Schedules: who meets whom. Each is a `Format` in a file of its own, and is listed here.

The names are the choices of `Settings.schedule`.
"""

from collections.abc import Sequence

from brisca.config.settings import Settings
from brisca.config.spec import Entrant
from brisca.formats.base import Format
from brisca.formats.gauntlet import Gauntlet
from brisca.formats.round_robin import RoundRobin

FORMATS: dict[str, type[Format]] = {"round-robin": RoundRobin, "gauntlet": Gauntlet}


def format_of(settings: Settings, entrants: Sequence[Entrant]) -> Format:
    """The schedule of those entrants that are not disqualified."""
    return FORMATS[settings.schedule]([one for one in entrants if one.disqualified is None], settings.matches)
