"""Reads the course file, in which a teacher sets up the grading of students' bots.

It is a tournament file that lists the opponents (reference bots), and the points that a student can earn
against each.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from brisca.config.naming import derived_name
from brisca.config.scale import Scale
from brisca.config.settings import Settings, overridden, settings_from
from brisca.config.spec import BotSpec
from brisca.config.tournament_file import read_tournament_file
from brisca.errors import UsageError
from brisca.tournament.names import settle_names


@dataclass(frozen=True)
class Course:
    """A teacher's grading setup, read from the course file, with the command-line flags applied to it."""

    file: Path
    values: dict[str, Any]
    """The tournament settings from the course file and the command line, as nested dicts."""
    bots: list[BotSpec]
    scales: dict[str, Scale]
    """Maps the name of each graded opponent to the rule that converts a win rate against it into points."""
    choices: dict[str, str]
    """The program that the teacher chose for a student who handed in several, by the student's id."""

    @property
    def settings(self) -> Settings:
        return settings_from(self.values)


def read_course(file: Path, overrides: Mapping[str, Any]) -> Course:
    """Read a course file, and apply the flags in `overrides` to its settings.

    Raises UsageError if the file cannot be used to grade.
    """
    if file.is_dir() or file.suffix.lower() == ".zip":
        raise UsageError(f"{file} is not a course file. The order is: brisca grade COURSE.toml DOWNLOAD")
    values, entries, choices = read_tournament_file(file)
    settle_names(entries)
    scales = {entry.bot.name: entry.mark for entry in entries if entry.mark}
    if not any(scale.worth for scale in scales.values()):
        raise UsageError(
            f"{file} has no reference with a `mark` that is worth anything, so there is nothing to grade by. "
            "`brisca new course` writes an example."
        )
    if values.get("stage") or values.setdefault("schedule", "gauntlet") != "gauntlet":
        raise UsageError(
            f"{file}: each student meets only the references, so leave out `schedule` and stages."
        )
    for bot in (entry.bot for entry in entries):
        if bot.remote:
            raise UsageError(f"{file}: {bot.name} is remote, but a course's bots must be launched.")
        if bot.problem:
            raise UsageError(f"{file}: {bot.name} cannot start. {bot.problem}")
    values.setdefault("name", derived_name(file.stem))
    return Course(
        file.absolute(), overridden(values, overrides), [one.bot for one in entries], scales, choices
    )
