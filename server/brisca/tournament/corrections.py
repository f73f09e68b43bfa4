"""Makes the organiser's corrections to a stored tournament: adding or replacing bots, or adding matches."""

import contextlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from brisca.config.bot_argument import describe, parse_bot, split_name
from brisca.config.bot_toml import BotKeys
from brisca.config.naming import MOST_NAME, entrant_named, find_entrant
from brisca.config.settings import with_cpus
from brisca.config.spec import BotSpec, Entrant
from brisca.config.tournament_file import read_tournament_file
from brisca.errors import UsageError
from brisca.formats import has_one_phase
from brisca.launching.archive import unpacked
from brisca.launching.snapshot import change_of
from brisca.records.folder import Folder
from brisca.records.pairings import reopen_benched
from brisca.records.store import Store
from brisca.text import count
from brisca.tournament.create import choose_tokens, store_tokens
from brisca.tournament.names import late_name, settle_names
from brisca.tournament.phases import settle_later_pairings
from brisca.tournament.plan import plan_tournament

_LIMITS = ("memory", "cpus", "gpus")


@dataclass(frozen=True)
class Corrections:
    """The changes that the organiser asks for in a stored tournament."""

    redo: Sequence[str] = ()
    """The names of the bots whose walkovers (matches lost without being played) are to be played again."""
    replace: Sequence[str] = ()
    """The bots to replace, each as NAME to read the same bot again, or as NAME=SPEC for another program."""
    add: Sequence[str] = ()
    reason: str = ""
    redo_later: bool = False
    matches: int | None = None
    """The new total number of matches for each pairing, or None to leave the number as it is."""
    entries: Sequence[BotSpec] = ()
    """Bots to enter in the tournament, given as already unpacked specs, such as students' submissions.

    Each replaces the entrant with the same name, or is added if there is none. A bot that cannot start is
    accepted too.
    """


def refuse_changed(entrants: Sequence[Entrant], *, before_build: bool = False) -> None:
    """Raise UsageError if the files of any entrant that is still playing have changed since it entered.

    This keeps the results of two versions of a bot from being mixed without anyone noticing.
    """
    lines = [
        f"  {entrant.name} {change}"
        for entrant in entrants
        if entrant.benched is None and entrant.disqualified is None
        if (change := change_of(entrant, before_build=before_build))
    ]
    if lines:
        cure = "Put the old files back, or add `--replace NAME` to play all its matches again."
        raise UsageError("\n".join(["Two versions of a bot cannot share one result:", *lines, cure]))


class Corrector:
    """Applies the organiser's changes, such as adding or replacing bots, to a stored tournament.

    `apply` may be called again after its database transaction was rolled back. A bot that came as an archive
    is still unpacked only once.
    """

    def __init__(self, store: Store, folder: Folder, corrections: Corrections, *, keep_going: bool) -> None:
        self.newcomers: set[str] = set()
        """The names of the added or replaced bots that the referee starts itself, which excludes remote bots.
        """
        self._store = store
        self._folder = folder
        self._tournament = store.tournament()
        self._id = self._tournament.id
        self._corrections = corrections
        self._keep_going = keep_going
        self._added: list[BotSpec] = []
        self._unpacked: dict[str, BotSpec] = {}

    def issue_tokens(self) -> None:
        """Store a token for each remote bot that was added."""
        store_tokens(self._folder, self._store, choose_tokens(self._added, self._store.token_hashes()))

    def apply(self) -> list[str]:
        """Make all the organiser's changes to the tournament, or none if one fails, and return messages for
        the user.
        """
        self._tournament = self._store.tournament()
        store, corrections, duel = self._store, self._corrections, self._tournament.options.duel
        if duel and (corrections.add or (corrections.redo and duel.sprt)):
            raise UsageError(
                "That would change a duel's test midway. Use --replace NAME, or start a new duel."
            )
        with store.transaction():
            messages = [*map(self._replace, corrections.replace), *map(self._redo, corrections.redo)]
            self._added = [self._add(text) for text in corrections.add]
            for bot in corrections.entries:
                self._enter(bot)
            if self._added:
                plan = plan_tournament(
                    self._tournament.settings, [one.spec for one in store.entrants(self._id)]
                )
                store.update_tournament(self._id, plan.settings)
                messages += plan.messages
            if corrections.matches:
                messages += self._lengthen(corrections.matches)
            if corrections.redo or corrections.replace or corrections.add or corrections.entries:
                messages += settle_later_pairings(store, self._id, redo_later=corrections.redo_later)
        return messages

    def _lengthen(self, matches: int) -> list[str]:
        store = self._store
        tournament = store.tournament(self._id)
        before = tournament.settings.matches
        if not has_one_phase(tournament.settings):
            raise UsageError(
                "Its later pairings follow from its results, so --matches cannot lengthen it. "
                "That takes a round robin, a gauntlet or a duel."
            )
        bots = [entrant.spec for entrant in store.entrants(self._id)]
        plan = plan_tournament(tournament.settings.model_copy(update={"matches": matches}), bots)
        after = plan.settings.matches
        if after < before:
            raise UsageError(
                f"It has {count(before, 'match')} a pairing, and --matches gives the new total, "
                "so give a larger number."
            )
        if after == before:
            return []
        if tournament.stopped == "decided":
            raise UsageError(
                "The sequential test has reached its verdict. For more matches, start a new duel."
            )
        if tournament.stopped == "benched":
            raise UsageError(
                "The sequential test stopped at a benched bot. Fix that bot, and add --replace NAME."
            )
        store.update_tournament(self._id, plan.settings)
        change = f"from {before:,} to {count(after, 'match')} a pairing"
        reason = "; ".join(filter(None, (change, self._corrections.reason)))
        store.add_correction(self._id, "lengthen", "", reason)
        return [*plan.messages, f"Lengthened {change}."]

    def _replace(self, text: str) -> str:
        entrants = self._store.entrants(self._id)
        name, line = _name_and_spec(text, entrants)
        entrant = entrant_named(entrants, name)
        if line:
            # The limits that the organiser gave this entrant hold for its new program too.
            limits = {key: value for key, value in entrant.spec.organisers_keys.items() if key in _LIMITS}
            new = replace(describe(line, os.getcwd(), BotKeys.model_construct(**limits)), redirected=True)
        else:
            new = self._read_again(entrant.spec)
        new = self._newcomer(replace(new, name=entrant.name))
        if new.remote != entrant.spec.remote:
            raise UsageError(
                f"A remote bot and a launched one cannot replace each other: use --add for {text}."
            )
        return self._swap(entrant, new)

    def _enter(self, bot: BotSpec) -> None:
        if entrant := find_entrant(self._store.entrants(self._id), bot.name):
            self._swap(entrant, bot)
        else:
            self._append(bot)

    def _swap(self, entrant: Entrant, new: BotSpec) -> str:
        self._set_spec(entrant, new)
        self._store.update_entrant(self._id, entrant.number, "program", None)
        self._store.update_entrant(self._id, entrant.number, "version", "")
        self._store.stop(self._id, None)
        return self._play_again(entrant, only_walkovers=False)

    def _redo(self, name: str) -> str:
        entrant = entrant_named(self._store.entrants(self._id), name)
        # The bot never started, so no result depends on its old files, and its spec may be read again.
        if entrant.program is None:
            spec = self._unpack(self._read_again(entrant.spec))
            if spec.problem and not self._keep_going:
                raise UsageError(f"{entrant.name} cannot start. {spec.problem}")
            self._set_spec(entrant, spec)
        return self._play_again(entrant, only_walkovers=True)

    def _add(self, text: str) -> BotSpec:
        bot = parse_bot(text, keep_going=True)
        if split_name(text)[0] is None:
            bot = replace(bot, name=late_name(bot, [one.spec for one in self._store.entrants(self._id)]))
        bot = self._newcomer(bot)
        if taken := find_entrant(self._store.entrants(self._id), bot.name):
            cure = "Use --replace, or give this one a name: --add NAME=SPEC."
            raise UsageError(f"{taken.name} is already entered. {cure}")
        return self._append(bot)

    def _append(self, bot: BotSpec) -> BotSpec:
        self._store.add_entrant(self._id, with_cpus(bot, self._tournament.settings))
        self._store.add_correction(self._id, "add", bot.name, self._corrections.reason)
        return bot

    def _newcomer(self, bot: BotSpec) -> BotSpec:
        bot = self._unpack(bot)
        if bot.problem:
            raise UsageError(f"{bot.name} cannot start. {bot.problem}\nNothing has been changed.")
        if not bot.remote:
            self.newcomers.add(bot.name)
        return bot

    def _unpack(self, bot: BotSpec) -> BotSpec:
        if (key := bot.to_json()) not in self._unpacked:
            self._unpacked[key] = unpacked(bot, self._folder.unpacked)
        return self._unpacked[key]

    def _play_again(self, entrant: Entrant, *, only_walkovers: bool) -> str:
        store, reason = self._store, self._corrections.reason
        correction = store.add_correction(
            self._id, "redo" if only_walkovers else "replace", entrant.name, reason
        )
        matches = store.supersede(self._id, entrant.number, correction, only_walkovers=only_walkovers)
        store.update_entrant(self._id, entrant.number, "benched", None)
        reopen_benched(store, self._id, entrant.number)
        return f"{entrant.name}: {count(matches, 'match')} set aside, to be played again."

    def _set_spec(self, entrant: Entrant, spec: BotSpec) -> None:
        kept = replace(
            with_cpus(spec, self._tournament.settings),
            name=entrant.name,
            reference=entrant.reference,
            play_env=entrant.spec.play_env,
        )
        self._store.update_entrant(self._id, entrant.number, "spec", kept.to_json())

    def _read_again(self, spec: BotSpec) -> BotSpec:
        """Read the bot's spec again from the tournament file or its bot.toml, which may have been fixed."""
        if (file := self._tournament.options.file) and not spec.redirected:
            with contextlib.suppress(UsageError, StopIteration):
                entries = read_tournament_file(Path(file)).bots
                settle_names(entries)
                return next(entry.bot for entry in entries if entry.bot.name == spec.name)
        if spec.archive:
            again = BotSpec(spec.name, archive=spec.archive, organisers_keys=spec.organisers_keys)
        elif spec.folder and (Path(spec.dir, "bot.toml").exists() or not spec.run):
            again = describe([spec.dir], spec.dir, BotKeys.model_construct(**spec.organisers_keys))
        else:
            return replace(spec, problem=None) if spec.run else spec
        return replace(again, redirected=spec.redirected)


def _name_and_spec(text: str, entrants: Sequence[Entrant]) -> tuple[str, str]:
    """Split the argument of --replace into the entrant's name and the new SPEC, which may be empty.

    A name may contain spaces and "=", so the split is found by trying the entrants' names.
    """
    equals_signs = [place for place, char in enumerate(text[: MOST_NAME * 4]) if char == "="]
    for end in (len(text), *reversed(equals_signs)):
        if find_entrant(entrants, text[:end].strip()):
            return text[:end].strip(), text[end + 1 :].strip()
    return text.partition("=")[0], ""
