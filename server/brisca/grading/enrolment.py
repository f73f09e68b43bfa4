"""Updates the tournament that grades a class with the students' latest bots.

On a regrade, only the bots that are new or have changed need to play.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from brisca.config.naming import find_entrant
from brisca.config.settings import Settings
from brisca.config.spec import BotSpec, Entrant
from brisca.errors import UsageError
from brisca.launching.snapshot import change_of
from brisca.records.folder import Folder
from brisca.records.store import Store
from brisca.results.marks import NO_MARK
from brisca.text import count, listed
from brisca.tournament.corrections import Corrections, Corrector
from brisca.tournament.relocation import follow_move
from brisca.tournament.schedule import new_secret

_MAY_CHANGE = ("name", "concurrency", "registries")
"""The settings that may change between two runs of `brisca grade`, because no result depends on them."""
_NEW_FOLDER = "Put that back as it was, or grade into a new --out folder."


def enrol(store: Store, folder: Folder, settings: Settings, bots: Sequence[BotSpec]) -> list[str]:
    """Add new bots to the class's tournament, replace those that changed, and return messages for the user.

    `bots` holds the teacher's bots and the bots from the students' latest submissions. A bot that is already
    in the tournament but not in `bots` stays as it is.
    """
    messages = follow_move(store)
    tournament = store.tournament()
    entrants, stored = store.entrants(tournament.id), tournament.settings
    _refuse_other_settings(store, stored, settings)
    _refuse_other_references(entrants, bots)
    store.update_tournament(
        tournament.id, stored.model_copy(update={key: getattr(settings, key) for key in _MAY_CHANGE})
    )
    pairs = [(bot, find_entrant(entrants, bot.name)) for bot in bots]
    new = [bot for bot, entrant in pairs if not entrant]
    changed = [bot for bot, entrant in pairs if entrant and _must_play_again(entrant, bot)]
    corrections = Corrections(entries=[*changed, *new], matches=settings.matches)
    messages += Corrector(store, folder, corrections, keep_going=True).apply()
    for title, group in (("New", new), ("To be played again", changed)):
        if group:
            messages.append(f"{title}: {listed([bot.name for bot in group], 12)}.")
    return messages


def _refuse_other_settings(store: Store, stored: Settings, settings: Settings) -> None:
    folder = store.path.parent
    if settings.matches < stored.matches:
        played = count(stored.matches, "match")
        raise UsageError(f"{folder} has {played} against each reference, which can only grow. {_NEW_FOLDER}")
    # A course has no remote bot, so `lag` affects no result. Older folders were stored with another default.
    stored = stored.model_copy(update={"clock": stored.clock.model_copy(update={"lag": settings.clock.lag})})
    fixed = [key for key in Settings.model_fields if key not in (*_MAY_CHANGE, "matches", "seed")]
    differing = [key for key in fixed if getattr(stored, key) != getattr(settings, key)]
    if settings.seed is not None and new_secret(settings.seed) != store.secret(store.tournament().id):
        differing.append("seed")
    if differing:
        raise UsageError(
            f"{folder} was played with other settings for {', '.join(differing)}, and all of a class must "
            f"play under the same. {_NEW_FOLDER}"
        )


def _refuse_other_references(entrants: Sequence[Entrant], bots: Sequence[BotSpec]) -> None:
    references = {bot.name for bot in bots if bot.reference}
    for entrant in entrants:
        if entrant.reference and entrant.name not in references:
            raise UsageError(
                f"The course file no longer has the reference {entrant.name}. To stop counting it, keep its "
                "[[bot]] and remove only its `mark`, or grade into a new --out folder."
            )
    for name in references:
        if (other := find_entrant(entrants, name)) and not other.reference:
            raise UsageError(f"{other.name} is already entered, so give the new reference another `name`.")


def _must_play_again(entrant: Entrant, bot: BotSpec) -> bool:
    has_same_files = bool(bot.dir) and Path(bot.dir).name == Path(entrant.spec.dir).name
    if has_same_files and (bot.problem or "").startswith(NO_MARK) and not entrant.spec.problem:
        return False  # The machine has lost a toolchain since the bot played, and its results still hold.
    if _program(entrant.spec) != _program(bot):
        return True
    # A benched reference is tried again, and so is a student who got no mark because of the machine.
    if entrant.benched and not bot.problem and (bot.reference or entrant.benched.startswith(NO_MARK)):
        return True
    return not bot.problem and change_of(entrant, before_build=True) is not None


def _program(bot: BotSpec) -> object:
    """Return a value that is equal for two `BotSpec`s of the same program, to detect whether a bot has
    changed.

    A submitted bot is unpacked into a folder that is named after the hash of its files, so comparing the
    folders' names compares their content.
    """
    # The round trip through JSON makes the spec comparable with a stored one, whose tuples became lists.
    bot = BotSpec.from_json(bot.to_json())
    if bot.archive:
        return Path(bot.dir).name, bot.problem, bot.organisers_keys
    return replace(bot, name="", organisers_keys={})
