"""Schedules: who meets whom in a stage. Each is a `Format` in a file of its own, and is listed here.

The names are those of `config.settings.Schedule`.
"""

from collections.abc import Sequence

from brisca.config.settings import Settings
from brisca.config.spec import BotSpec, Entrant
from brisca.formats.base import Format, RoundsFormat
from brisca.formats.gauntlet import Gauntlet
from brisca.formats.knockout import Knockout
from brisca.formats.round_robin import RoundRobin
from brisca.formats.swiss import Swiss

FORMATS: dict[str, type[Format]] = {
    "round-robin": RoundRobin,
    "gauntlet": Gauntlet,
    "knockout": Knockout,
    "swiss": Swiss,
}


def format_of(settings: Settings, entrants: Sequence[Entrant]) -> Format:
    """For one stage's settings. A disqualified bot keeps its place only in a format with rounds."""
    kind = FORMATS[settings.schedule]
    kept = [one for one in entrants if one.disqualified is None or issubclass(kind, RoundsFormat)]
    return kind(kept, settings)


def is_contest(settings: Settings) -> bool:
    """Whether some of its pairings follow from results: it has stages, or a schedule with rounds."""
    return bool(settings.stage) or has_rounds(settings)


def has_rounds(settings: Settings) -> bool:
    """Whether the schedule of one stage pairs each round from the results of those before it."""
    return issubclass(FORMATS[settings.schedule], RoundsFormat)


def has_references(settings: Settings, stage: int) -> bool:
    """References never advance, so they play only in gauntlets and in a round robin that comes first."""
    schedule = settings.of_stage(stage).schedule
    return schedule == "gauntlet" or (schedule == "round-robin" and stage == 0)


def may_meet(settings: Settings, first: BotSpec, second: BotSpec) -> bool:
    return any(FORMATS[stage.schedule].may_meet(first, second) for stage in settings.stage or [settings])
