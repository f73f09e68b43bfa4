"""arena.toml: the automatic tournaments, and the limits of practice."""

import os
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, field_validator

from brisca.config.files import read_toml
from brisca.config.naming import as_name
from brisca.config.settings import Settings
from brisca.config.values import Section, seconds, validated, whole
from brisca.errors import UsageError

_YEAR = 365 * 86_400


class PracticeSettings(Section):
    matches: Annotated[int, whole(1, 10_000)] = 20
    """For each request."""
    per_hour: Annotated[int, whole(0, 1_000_000)] = 200
    """The matches that one bot may start in any hour. 0 turns practice off."""


class ArenaSettings(Settings):
    """What it has of a tournament's settings is for the automatic tournaments."""

    name: Annotated[str, BeforeValidator(as_name)] = "league"
    every: Annotated[float, seconds(1, _YEAR)] | None = None
    practice: PracticeSettings = PracticeSettings()

    @field_validator("seed")
    @classmethod
    def _no_seed(cls, _: object) -> None:
        raise ValueError("each tournament of an arena draws a new secret. Leave it out.")

    @field_validator("schedule", "deals", "sandbox", "stage", "third_place", "swiss_rounds")
    @classmethod
    def _suits_remote_bots(cls, value: object) -> object:
        if value not in ("round-robin", "auto", "independent", False):
            raise ValueError("an automatic tournament is a round robin of remote bots. Leave it out.")
        return value

    def of_a_tournament(self) -> Settings:
        return Settings.model_validate(self.model_dump(include={*Settings.model_fields}))


def read_settings(path: Path) -> ArenaSettings:
    if os.path.lexists(path):
        return validated(ArenaSettings, read_toml(path), str(path))
    # Notepad adds .txt to the name, and Windows hides it.
    if os.path.exists(misnamed := path.with_name(path.name + ".txt")):
        raise UsageError(f"{misnamed} is not read under that name. Rename it to {path.name}.")
    return ArenaSettings()
