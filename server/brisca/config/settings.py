"""Defines the settings of a tournament, with their defaults and allowed ranges. Times are in seconds."""

import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, field_validator, model_validator

from brisca.config.naming import as_name
from brisca.config.spec import BotSpec
from brisca.config.values import (
    Hosts,
    Section,
    Switch,
    amount,
    as_seconds,
    as_text,
    one_of,
    seconds,
    validated,
    whole,
)
from brisca.errors import UsageError
from brisca.rules import Rules

_HOUR = 3600
_DAY = 24 * _HOUR
_MOST_SEED = 1024
_MOST_STAGES = 16
MOST_EXTRA_DEALS = 20
"""The most extra deals that are played to break a tie between two bots in a knockout."""

Schedule = Literal["round-robin", "gauntlet", "knockout", "swiss"]


def _as_move_time(value: object) -> float | None:
    if value is None or (isinstance(value, str) and value.strip().lower() == "none"):
        return None
    try:
        return as_seconds(value, 0, _DAY)
    except ValueError as error:
        raise ValueError(f'{error} For no limit, write "none".') from None


def _as_seed(value: object) -> str:
    seed = unicodedata.normalize("NFC", as_text(value))
    if not 1 <= len(seed) <= _MOST_SEED or any(unicodedata.category(char) == "Cs" for char in seed):
        raise ValueError(f"it must be 1 to {_MOST_SEED} characters of text. For random deals, leave it out.")
    return seed


class RuleSettings(Section):
    """The [rules] table, which chooses the variant of the game."""

    players: Annotated[int, one_of(2, 4)] = 2
    rounds_to_win: Annotated[int, whole(1, 100)] = 3
    exchange: Switch = True
    black_hand: Switch = False

    def to_rules(self) -> Rules:
        return Rules(self.players, self.rounds_to_win, self.exchange, self.black_hand)


class ClockSettings(Section):
    """The [clock] table, which sets the time limits. All the values are in seconds."""

    move: Annotated[float | None, BeforeValidator(_as_move_time)] = 1.0
    """The seconds that a bot may take for each move, or None for no time limit.

    Any time beyond this is deducted from the bot's reserve of time, which is set by `bank`.
    """
    bank: Annotated[float, seconds(0, _DAY)] = 10.0
    lag: Annotated[float, seconds(0, 60)] = 0.3
    """The extra seconds that a remote bot gets on each turn, to allow for network delay.

    Bots that the referee starts itself do not get them.
    """
    startup: Annotated[float, seconds(0.001, _DAY)] = 30.0
    join: Annotated[float, seconds(0, 30 * _DAY)] = 300.0

    @model_validator(mode="after")
    def _leaves_time_to_move(self) -> Self:
        if self.move == 0 and self.bank == 0:
            raise ValueError('with no move time and no bank, every move is late. For no limit, write "none".')
        return self


class FaultSettings(Section):
    """The [faults] table, which says how the referee treats a bot's errors, such as illegal moves.

    `strikes` is the number of errors that are forgiven. `bench_after` is the number of timeouts, crashes or
    disconnections in a row after which a bot is taken out of play.
    """

    strikes: Annotated[int, whole(0, 1_000_000)] = 0
    bench_after: Annotated[int, whole(0, 1_000_000)] = 5


class _Play(Section):
    """The settings that can be given for a whole tournament, and overridden for any one of its stages."""

    schedule: Annotated[Schedule, one_of(*get_args(Schedule))] = "round-robin"
    matches: Annotated[int, whole(1, 10_000_000)] = 100
    """The number of matches that each pair of bots plays."""
    third_place: Switch = False
    swiss_rounds: Annotated[int, whole(1, 500)] | None = None
    rules: RuleSettings = RuleSettings()
    clock: ClockSettings = ClockSettings()


class Stage(_Play):
    """One [[stage]] table: a part of a tournament with its own schedule, rules and clock."""

    name: Annotated[str, BeforeValidator(as_name)] = ""
    advance: Annotated[int, whole(2, 1000)] | None = None
    """How many bots go on to the next stage. None means that all of them do."""


class Settings(_Play):
    """All the settings of a tournament, as the tournament file and the flags give them."""

    name: Annotated[str, BeforeValidator(as_name)] = "tournament"
    deals: Annotated[
        Literal["auto", "duplicate", "independent"], one_of("auto", "duplicate", "independent")
    ] = "auto"
    seed: Annotated[str, BeforeValidator(_as_seed)] | None = None
    concurrency: Annotated[int, whole(1, 4096)] | None = None
    cpus: Annotated[float, amount(1024)] = 1
    """The number of CPU cores for each bot that the referee starts, unless the bot has its own `cpus`
    setting.
    """
    matches_at_once: Annotated[int, whole(1, 1024)] | None = None
    sandbox: Switch = False
    """Whether the bots that the referee starts run in the sandbox.

    If the user does not set this, `tournament/defaults.py` decides when the tournament is created.
    """
    registries: Hosts | None = None
    """The hosts that a sandboxed build may reach. None means those of this machine's package managers."""
    seeding: Annotated[Literal["draw", "listed"], one_of("draw", "listed")] = "draw"
    """How the bots are ranked for the first pairings of a knockout or Swiss tournament.

    "draw" ranks them at random, and "listed" in the order in which they were entered. The setting is not used
    for a stage that follows another stage.
    """
    faults: FaultSettings = FaultSettings()
    stage: tuple[Stage, ...] = ()
    """The tournament's stages, in order, or an empty tuple if it was not divided into stages.

    `settings_from` fills each stage with the tournament's value for every setting that the stage omits.
    """

    @field_validator("stage")
    @classmethod
    def _few_stages(cls, stages: tuple[Stage, ...]) -> tuple[Stage, ...]:
        if len(stages) > _MOST_STAGES:
            raise ValueError(f"a tournament has at most {_MOST_STAGES} stages.")
        return stages

    def of_stage(self, index: int) -> "Settings":
        """Return the settings that a tournament made of only the stage at `index` would have.

        A tournament without stages counts as its own stage 0.
        """
        if not self.stage:
            return self
        own = {key: getattr(self.stage[index], key) for key in _Play.model_fields}
        return self.model_copy(update={**own, "stage": ()})

    def stage_name(self, index: int) -> str:
        return self.stage[index].name if self.stage else self.schedule

    def stage_of_deal(self, deal: int) -> int:
        """Return the index of the tournament stage in which the deal with this number is played.

        A deal is one shuffle of the cards for a match, and each stage has its own range of deal numbers.
        """
        return (deal - 1) // len(self.deals_of_stage(0)) if self.stage else 0

    def deals_of_stage(self, index: int) -> range:
        """Return the deal numbers that are reserved for the part of the tournament (the stage) at `index`.

        A deal is one shuffle of the cards, and its number determines the cards and the match ids. The ranges
        do not overlap, so no two stages share either.

        >>> Settings().deals_of_stage(1)
        range(1001, 2001)
        """
        most = max(stage.matches + stage.matches % 2 for stage in self.stage or [self]) + MOST_EXTRA_DEALS
        size = max(10 ** len(str(most)), 1000)
        return range(index * size + 1, (index + 1) * size + 1)


def with_cpus(bot: BotSpec, settings: Settings) -> BotSpec:
    """Return the bot with `cpus` set to the number of cores that it gets under these settings.

    In the sandbox, a bot's author may ask for fewer cores than the tournament gives, but not for more.
    """
    if bot.cpus_set_by is None:
        return replace(bot, cpus=settings.cpus)
    if bot.cpus_set_by == "author" and settings.sandbox:
        return replace(bot, cpus=min(bot.cpus, settings.cpus))
    return bot


def settings_from(values: Mapping[str, Any]) -> Settings:
    """Validate values that are nested as in the tournament file, and return them as `Settings`.

    A setting that is left out takes its default.

    >>> settings_from({"clock": {"move": "250ms"}}).clock.move
    0.25
    """
    settings = validated(Settings, values)
    given = settings.model_dump(exclude_unset=True)
    shared = {key: given[key] for key in _Play.model_fields if key in given}
    stages = [
        merged({"name": f"stage {number}", **shared}, own)
        for number, own in enumerate(given.get("stage", ()), 1)
    ]
    return validated(Settings, {**given, "stage": stages}) if stages else settings


def overridden(values: Mapping[str, Any], flags: Mapping[str, Any]) -> dict[str, Any]:
    """Merge the command's flags over a tournament file's settings. Both are nested as in the file.

    A flag also overrides the same setting in each of the file's stages.
    """
    if not values.get("stage"):
        return merged(values, flags)
    if "schedule" in flags:
        raise UsageError("Each stage has a schedule of its own, so leave out --schedule.")
    stages = [
        merged(stage, {key: flags[key] for key in flags.keys() & stage.keys() - {"name"}})
        for stage in values["stage"]
    ]
    return {**merged(values, flags), "stage": stages}


def merged(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """Merge two sets of settings, preferring the values in `over`. Tables such as [rules] merge by key."""
    tables = {
        key: {**under.get(key, {}), **value} for key, value in over.items() if isinstance(value, Mapping)
    }
    return {**under, **over, **tables}
