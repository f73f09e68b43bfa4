"""The tournament formats, such as round robin and knockout, which decide who plays whom.

Each is a subclass of `Format` in a file of its own. Code outside this package uses the `Format` interface,
and never asks which format it has.
"""

from collections.abc import Sequence

from brisca.config.settings import Settings
from brisca.config.spec import BotSpec, Entrant
from brisca.formats.base import Format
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
"""The class of each tournament format, keyed by the name that selects it in the `schedule` setting."""


def format_of(settings: Settings, entrants: Sequence[Entrant]) -> Format:
    """The format of a stage with these settings and these entrants, who are listed best seed first."""
    kind = FORMATS[settings.schedule]
    return kind([one for one in entrants if one.disqualified is None or kind.is_seeded], settings)


def kinds_of(settings: Settings) -> list[type[Format]]:
    """Return the format class of each stage, in order. If the settings list no stages, there is one."""
    return [FORMATS[stage.schedule] for stage in settings.stage or [settings]]


def has_one_phase(settings: Settings) -> bool:
    """Return whether it is known from the start who plays whom in the whole tournament, as it is in a round
    robin.
    """
    return not settings.stage and not FORMATS[settings.schedule].is_seeded


def has_references(settings: Settings, stage: int) -> bool:
    """Return whether the reference bots, the fixed opponents that entrants are measured against, play in a
    stage.

    `stage` is the stage's index, counted from 0.
    """
    return kinds_of(settings)[stage].takes_references(stage)


def may_meet(settings: Settings, first: BotSpec, second: BotSpec) -> bool:
    """Whether any stage of the tournament could pair these two bots."""
    return any(kind.may_meet(first, second) for kind in kinds_of(settings))


def share_deals(entrants: Sequence[Entrant]) -> bool:
    """Return whether several entrants may be dealt the same cards against a reference bot.

    A reference bot is a fixed opponent that the others are measured against. The result is true if the bots
    that the referee starts itself, as opposed to remote bots, include both a reference bot and an ordinary
    one. All such ordinary bots play the reference on the same deals, unless the tournament is set never to
    repeat a deal.
    """
    return {entrant.reference for entrant in entrants if not entrant.spec.remote} == {True, False}
