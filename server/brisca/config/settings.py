"""What a tournament may choose, with the defaults and the limits. Times are in seconds."""

import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, model_validator

from brisca.config.naming import as_name
from brisca.config.spec import BotSpec
from brisca.config.values import (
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
from brisca.rules import Rules

_HOUR = 3600
_DAY = 24 * _HOUR
_MOST_SEED = 1024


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
    players: Annotated[int, one_of(2, 4)] = 2
    rounds_to_win: Annotated[int, whole(1, 100)] = 3
    exchange: Switch = True
    black_hand: Switch = False

    def to_rules(self) -> Rules:
        return Rules(self.players, self.rounds_to_win, self.exchange, self.black_hand)


class ClockSettings(Section):
    move: Annotated[float | None, BeforeValidator(_as_move_time)] = 1.0
    """None for no clock at all."""
    bank: Annotated[float, seconds(0, _DAY)] = 10.0
    lag: Annotated[float, seconds(0, 60)] = 0.0
    startup: Annotated[float, seconds(0.001, _DAY)] = 30.0
    join: Annotated[float, seconds(0, 30 * _DAY)] = 300.0

    @model_validator(mode="after")
    def _leaves_time_to_move(self) -> Self:
        if self.move == 0 and self.bank == 0:
            raise ValueError('with no move time and no bank, every move is late. For no limit, write "none".')
        return self


class FaultSettings(Section):
    strikes: Annotated[int, whole(0, 1_000_000)] = 0
    bench_after: Annotated[int, whole(0, 1_000_000)] = 5


class Settings(Section):
    name: Annotated[str, BeforeValidator(as_name)] = "tournament"
    schedule: Annotated[Literal["round-robin", "gauntlet"], one_of("round-robin", "gauntlet")] = "round-robin"
    matches: Annotated[int, whole(1, 10_000_000)] = 100
    """For each pairing."""
    deals: Annotated[
        Literal["auto", "duplicate", "independent"], one_of("auto", "duplicate", "independent")
    ] = "auto"
    seed: Annotated[str, BeforeValidator(_as_seed)] | None = None
    concurrency: Annotated[int, whole(1, 4096)] | None = None
    cpus: Annotated[float, amount(1024)] = 1
    """For each launched bot."""
    matches_at_once: Annotated[int, whole(1, 1024)] | None = None
    sandbox: Switch = False
    rules: RuleSettings = RuleSettings()
    clock: ClockSettings = ClockSettings()
    faults: FaultSettings = FaultSettings()


def with_cpus(bot: BotSpec, settings: Settings) -> BotSpec:
    """The bot with the `cpus` that it gets. In the sandbox its author may only ask for fewer."""
    if bot.cpus_set_by is None:
        return replace(bot, cpus=settings.cpus)
    if bot.cpus_set_by == "author" and settings.sandbox:
        return replace(bot, cpus=min(bot.cpus, settings.cpus))
    return bot


def settings_from(values: Mapping[str, Any]) -> Settings:
    """From keys nested as in the tournament file. What is left out takes its default.

    >>> settings_from({"clock": {"move": "250ms"}}).clock.move
    0.25
    """
    return validated(Settings, values)
