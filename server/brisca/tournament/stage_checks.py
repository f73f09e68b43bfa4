"""Refuses a schedule or a stage that cannot be played, before the tournament starts."""

from collections.abc import Sequence

from brisca.config.naming import name_key
from brisca.config.settings import Settings, Stage
from brisca.config.spec import BotSpec
from brisca.config.values import shown
from brisca.errors import UsageError
from brisca.formats import FORMATS, has_references
from brisca.text import count

_ONLY_FOR = {key: name for name, kind in FORMATS.items() for key in kind.own_settings}
"""Maps each setting that only one format uses, such as `third_place`, to the name of that format."""


def check_stages(settings: Settings, bots: Sequence[BotSpec]) -> None:
    """Raise UsageError if the schedule, or any stage, cannot be played with these settings and bots."""
    for key, schedule in _ONLY_FOR.items():
        if getattr(settings, key) and all(
            stage.schedule != schedule for stage in settings.stage or [settings]
        ):
            raise UsageError(f'{key} is for the schedule "{schedule}", which this tournament does not have.')
    if not settings.stage:
        FORMATS[settings.schedule].check(bots, settings)
        return
    field, references = [bot for bot in bots if not bot.reference], [bot for bot in bots if bot.reference]
    if references and not any(has_references(settings, index) for index in range(len(settings.stage))):
        raise UsageError(
            f"{references[0].name} is a reference, but references play only in a gauntlet, "
            "or in a round robin that is the first stage."
        )
    for index, stage in enumerate(settings.stage):
        playing = field + references if has_references(settings, index) else field
        try:
            _check(stage, settings, index, len(field))
            FORMATS[stage.schedule].check(playing, settings.of_stage(index))
            if not field or len(playing) < 2:
                raise UsageError(f"It has {count(len(field), 'entrant')}, which is too few to play.")
        except UsageError as error:
            raise UsageError(f"Stage {shown(stage.name)} cannot be played. {error}") from None
        field = field[: stage.advance]


def _check(stage: Stage, settings: Settings, index: int, entrants: int) -> None:
    if any(name_key(other.name) == name_key(stage.name) for other in settings.stage[:index]):
        raise UsageError("An earlier stage has that name. Give each its own.")
    if stage.advance and index + 1 == len(settings.stage):
        raise UsageError("It is the last stage, so leave out advance, or add a stage after it.")
    if stage.advance and stage.advance > entrants:
        raise UsageError(f"advance is {stage.advance}, but it has {count(entrants, 'bot')} that can go on.")
    if stage.clock.startup != settings.clock.startup:
        raise UsageError("Bots are started once for all stages, so set clock.startup at the top of the file.")
    for key, schedule in _ONLY_FOR.items():
        if getattr(stage, key) not in (None, False, getattr(settings, key)) and stage.schedule != schedule:
            raise UsageError(f'{key} is for the schedule "{schedule}". Leave it out.')
