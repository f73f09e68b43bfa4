"""Makes a checked tournament plan from a tournament file or a list of bots, and the command's flags."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from typing import Any, TypeVar

from brisca.config.bot_argument import parse_bot, split_name
from brisca.config.naming import derived_name, name_key
from brisca.config.settings import Settings, Stage, overridden, settings_from, with_cpus
from brisca.config.spec import BotSpec
from brisca.config.tournament_file import MOST_BOTS, NamedBot, read_tournament_file, tournament_file_among
from brisca.config.variables import with_variables
from brisca.errors import UsageError
from brisca.formats import FORMATS
from brisca.launching.archive import unpacked
from brisca.launching.foreign_files import MACOS_LEFTOVER
from brisca.text import count
from brisca.tournament.defaults import has_rival_authors, plays_on_without, with_safe_deals
from brisca.tournament.names import settle_names
from brisca.tournament.stage_checks import check_stages

Rounded = TypeVar("Rounded", Settings, Stage)


@dataclass
class TournamentPlan:
    """A tournament whose settings and bots have been checked, and which is not stored yet."""

    settings: Settings
    bots: list[BotSpec]
    file: Path | None
    messages: list[str]
    """Notes to show the user before play."""


def load_plan(
    arguments: Sequence[str],
    overrides: Mapping[str, Any],
    *,
    references: Sequence[str] = (),
    variables: Sequence[str] = (),
    keep_going: bool = False,
    duel: bool = False,
) -> TournamentPlan:
    """Read and check the tournament that the user asks for, and return its plan. Raises UsageError.

    `arguments` are the path of one tournament file, or bots written as [NAME=]SPEC. `overrides` are the
    settings from flags, nested as in the file. Archives are not unpacked here, because the tournament has no
    folder yet. `unpack_plan` does that later.
    """
    leftovers = [text for text in arguments if Path(text).name == MACOS_LEFTOVER]
    arguments = [text for text in arguments if text not in leftovers]
    file = tournament_file_among(arguments, bool(references), keep_going=keep_going)
    values, entries = (
        read_tournament_file(file)[:2] if file else ({}, [_from_argument(text) for text in arguments])
    )
    if file and not references and entries and all(entry.bot.reference and entry.mark for entry in entries):
        raise UsageError(f"{file} is a course file, with no student in it. Use: brisca grade {file} DOWNLOAD")
    settle_names(entries)
    for text in references:
        _mark_reference(text, entries)
    bots = with_variables([entry.bot for entry in entries], variables)
    if not 2 <= len(bots) <= MOST_BOTS:
        cure = "Give each a [[bot]] table." if file else "Try: brisca run house:random house:greedy"
        size = f"{file or 'The command'} names {count(len(bots), 'bot')}"
        message = f"{size}, but a tournament has 2 to {MOST_BOTS}."
        raise UsageError(f"{message} {cure}" if len(bots) < 2 else message)
    values.setdefault("name", derived_name(file.stem if file else _title(bots)))
    if references and not values.get("stage"):
        values["schedule"] = "gauntlet"
    values.setdefault("sandbox", has_rival_authors(bots))
    settings = with_safe_deals(settings_from(overridden(values, overrides)), duel=duel)
    plan = plan_tournament(settings, bots, file.absolute() if file else None)
    plan.messages += [f"Skipping {text}, which an archive from macOS left behind." for text in leftovers]
    if not keep_going and not any(bot.archive for bot in bots):
        _refuse_broken(bots)
    return plan


def unpack_plan(plan: TournamentPlan, store: Path, *, keep_going: bool) -> TournamentPlan:
    """Unpack the plan's archives into the folder `store`, and return the plan with the unpacked bots."""
    bots = [
        with_cpus(replace(unpacked(bot, store), play_env=bot.play_env), plan.settings) for bot in plan.bots
    ]
    if not keep_going:
        _refuse_broken(bots)
    return replace(plan, bots=bots)


def plan_tournament(settings: Settings, bots: list[BotSpec], file: Path | None = None) -> TournamentPlan:
    """Check that the settings suit these bots, and return the plan. Raises UsageError if they do not.

    An odd number of matches is rounded up where each deal is played twice.
    """
    messages = []
    remote = [bot.name for bot in bots if bot.remote]
    if not settings.stage and FORMATS[settings.schedule].entrants_meet and any(bot.reference for bot in bots):
        messages.append('References play like any other bot, since the schedule is not "gauntlet".')
        bots = [replace(bot, reference=False) for bot in bots]
    check_stages(settings, bots)
    if remote and settings.deals == "duplicate":
        raise UsageError(
            f"Duplicate deals need launched bots, but {remote[0]} is remote and could remember the cards. "
            'Use deals = "auto".'
        )
    launched = [bot for bot in bots if not bot.remote]

    def evened(play: Rounded) -> Rounded:
        duplicates = any(FORMATS[play.schedule].may_meet(*pair) for pair in combinations(launched, 2))
        if not (play.matches % 2 and duplicates and settings.deals != "independent"):
            return play
        more = count(play.matches + 1, "match")
        messages.append(f"Rounded up to {more} a pairing: a duplicate deal is played twice.")
        return play.model_copy(update={"matches": play.matches + 1})

    stages = tuple(map(evened, settings.stage))
    settings = settings.model_copy(update={"stage": stages}) if stages else evened(settings)
    if remote and settings.seed is not None and not settings.sandbox:
        messages.append(f"{remote[0]} is remote, and a bot that guesses the seed can work out every hand.")
    return TournamentPlan(settings, [with_cpus(bot, settings) for bot in bots], file, messages)


def _from_argument(text: str) -> NamedBot:
    return NamedBot(parse_bot(text, keep_going=True), split_name(text)[0] is not None)


def _mark_reference(text: str, entries: list[NamedBot]) -> None:
    entry = next((entry for entry in entries if name_key(entry.bot.name) == name_key(text)), None)
    if entry is None:
        new = _from_argument(text)
        # The reference may already be listed, as in `brisca run entries/*/ --reference entries/teacher`.
        same = (entry for entry in entries if _program(entry.bot) == _program(new.bot))
        entry = new if new.named or new.bot.remote else next(same, new)
        if entry is new:
            if new.bot.problem:
                raise UsageError(f"--reference {text} is no entrant's name, nor a bot. {new.bot.problem}")
            entries.append(new)
            settle_names(entries)
    entry.bot = replace(entry.bot, reference=True)


def _program(bot: BotSpec) -> tuple[object, ...]:
    return bot.kind, bot.run, bot.dir, bot.stdio, bot.archive


def _title(bots: Sequence[BotSpec]) -> str:
    return "-vs-".join(bot.name[:30] for bot in bots) if len(bots) == 2 else f"{len(bots)}-bots"


def _refuse_broken(bots: Sequence[BotSpec]) -> None:
    broken = [f"{bot.name}: {bot.problem}".replace("\n", "\n  ") for bot in bots if bot.problem]
    if broken and not plays_on_without([bot for bot in bots if bot.problem], bots):
        lines = "\n  ".join([f"{count(len(broken), 'bot')} cannot start:", *broken])
        cure = "\nWith --keep-going the others play." if len(bots) - len(broken) >= 2 else ""
        raise UsageError(lines + cure)
