"""Reads a bot folder's bot.toml, and defines the keys that it shares with a tournament file's [[bot]]."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from brisca.config.files import read_toml
from brisca.config.run_line import Line, is_path, locate, split, with_program
from brisca.config.spec import SANDBOX_MEMORY, BotSpec
from brisca.config.values import Section, Size, amount, as_text, shown, validated
from brisca.errors import UsageError

_MOST_LINE = 8192


def _as_line(value: object) -> Line:
    if not isinstance(value, str | list) or any(isinstance(word, list | dict) for word in value):
        raise ValueError('it must be a command in "quotes", or a list of its words.')
    line = as_text(value).strip() if isinstance(value, str) else tuple(map(as_text, value))
    if len("".join(line)) > _MOST_LINE:
        raise ValueError(f"it may have at most {_MOST_LINE} characters.")
    return line


def as_environment(value: object) -> dict[str, str]:
    if not isinstance(value, Mapping):
        raise ValueError('it must be a table, such as { DEPTH = "4" }.')
    for name in value:
        if not name or "=" in name or "\0" in name:
            raise ValueError(f"{shown(name)} cannot be the name of a variable.")
        if name in ("BRISCA_ADDRESS", "BRISCA_TOKEN"):
            raise ValueError(f"the referee sets {name} itself, so leave it out.")
    return {name: as_text(text) for name, text in value.items()}


class BotKeys(Section):
    """The keys that a bot.toml and a tournament file's [[bot]] table have in common."""

    run: Annotated[str | tuple[str, ...], BeforeValidator(_as_line)] = ""
    build: Annotated[str | tuple[str, ...], BeforeValidator(_as_line)] = ""
    env: Annotated[dict[str, str], BeforeValidator(as_environment)] = Field(default_factory=dict)
    memory: Size | None = None
    cpus: Annotated[float, amount(1024)] = 1
    gpus: Annotated[float, amount(64)] = 0

    def applied(self, bot: BotSpec, by: Literal["author", "organiser"] = "organiser") -> BotSpec:
        """Return a copy of `bot` with this table's settings applied to it.

        Only the keys that the file actually contains are applied, and `run` is not. `by` says who wrote the
        file. An author can lower `memory`, but cannot raise it above the default.
        """
        given = {key: getattr(self, key) for key in self.model_fields_set & {"memory", "cpus", "gpus"}}
        if "cpus" in given:
            given["cpus_set_by"] = by
        if by == "author" and self.memory:
            given["memory"] = min(self.memory, SANDBOX_MEMORY)
        if "build" in self.model_fields_set:
            words = split(self.build, bot.dir)
            if words and (is_path(words[0]) or os.path.isfile(locate(words[0], bot.dir))):
                words[0] = locate(words[0], bot.dir)
            given["build"] = tuple(words)
        return replace(bot, env={**bot.env, **self.env}, **given)


def from_folder(bot: BotSpec, above: BotKeys) -> BotSpec:
    """Read the bot.toml in `bot.dir`, and return a copy of `bot` with that file's settings.

    `above` holds the settings that the organiser gave for this bot, which override the file's. A mistake in
    the file is recorded in the result's `problem`.
    """
    path = Path(bot.dir, "bot.toml")
    try:
        keys = validated(BotKeys, read_toml(path), str(path))
        if not keys.run:
            raise UsageError(f'{path} does not say what to run. Add a line such as: run = "bot.py"')
        first = keys.run if isinstance(keys.run, str) else keys.run[0]
        if first == "remote" or first.startswith("house:"):
            raise UsageError(f"{path} must run a program of its own, not {shown(first)}.")
        return with_program(above.applied(keys.applied(bot, "author")), keys.run)
    except UsageError as error:
        return replace(bot, problem=str(error))
