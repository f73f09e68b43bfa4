"""Changing a tournament's field without starting again."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from brisca.bots import program
from brisca.bots.supervisor import changed_on_disk
from brisca.config.naming import name_key, parse_bot, split_name
from brisca.config.settings import Settings, with_cpus
from brisca.config.spec import BotSpec
from brisca.errors import UsageError
from brisca.records.folder import Folder
from brisca.records.store import CorrectionKind, Entrant, Store, Tournament
from brisca.text import count
from brisca.tournament.create import choose_tokens, hand_out
from brisca.tournament.event import load_event, plan_event


@dataclass(frozen=True)
class Corrections:
    redo: Sequence[str] = ()
    replace: Sequence[str] = ()
    """Each NAME, or NAME=SPEC."""
    add: Sequence[str] = ()
    reason: str = ""


def correct(folder: Folder, store: Store, corrections: Corrections, *, keep_going: bool) -> list[str]:
    """Make all the corrections or none, and return what to tell the user."""
    tournament = store.tournament()
    if "duel" in tournament.options and (
        corrections.add or (corrections.redo and tournament.options["duel"]["sprt"])
    ):
        raise UsageError("That would change a duel's test midway. Use --replace NAME, or start a new duel.")
    sink = _Amendment(store, tournament, corrections.reason, keep_going)
    with store.transaction():
        for text in corrections.replace:
            sink.replace(text)
        for name in corrections.redo:
            sink.redo(name)
        added = [sink.add(text) for text in corrections.add]
        if added:
            sink.replan()
        hand_out(folder, store, choose_tokens(added, store.token_hashes()))
    return sink.messages


def refuse_changed(entrants: Sequence[Entrant]) -> None:
    """Results of two versions of a bot must not be mixed in silence."""
    lines = [
        f"  {entrant.name} {changed_on_disk(changed)}"
        for entrant in entrants
        if entrant.program and entrant.benched is None and entrant.disqualified is None
        if (changed := program.changes(BotSpec.from_json(entrant.spec), entrant.program))
    ]
    if lines:
        cure = "Put the old files back, or add `--replace NAME` to play all its matches again."
        raise UsageError("\n".join(["Two versions of a bot cannot share one result:", *lines, cure]))


class _Amendment:
    def __init__(self, store: Store, tournament: Tournament, reason: str, keep_going: bool) -> None:
        self.messages: list[str] = []
        self._store = store
        self._tournament = tournament
        self._settings = Settings.model_validate(tournament.settings)
        self._id = tournament.id
        self._reason = reason
        self._keep_going = keep_going

    def _find(self, name: str) -> Entrant | None:
        entrants = self._store.entrants(self._id)
        return next((entrant for entrant in entrants if name_key(entrant.name) == name_key(name)), None)

    def _entrant(self, name: str) -> Entrant:
        if entrant := self._find(name):
            return entrant
        names = ", ".join(entrant.name for entrant in self._store.entrants(self._id))
        raise UsageError(f"No bot here is named {name}. The bots are: {names}.")

    def replace(self, text: str) -> None:
        name, line = (text, None) if self._find(text) else split_name(text)
        entrant = self._entrant(name or text)
        old = BotSpec.from_json(entrant.spec)
        new = parse_bot(line, keep_going=self._keep_going) if name and line else self._read_again(old)
        if new.remote != old.remote:
            raise UsageError(
                f"A remote bot and a launched one cannot replace each other: use --add for {text}."
            )
        self._set_spec(entrant, new)
        self._store.update_entrant(self._id, entrant.number, "program", None)
        self._store.update_entrant(self._id, entrant.number, "version", "")
        self._store.stop(self._id, None)
        self._play_again(entrant, only_walkovers=False)

    def redo(self, name: str) -> None:
        entrant = self._entrant(name)
        if entrant.program is None:  # It never started, so there is no version to keep to.
            self._set_spec(entrant, self._read_again(BotSpec.from_json(entrant.spec)))
        self._play_again(entrant, only_walkovers=True)

    def add(self, text: str) -> BotSpec:
        bot = parse_bot(text, keep_going=self._keep_going)
        if taken := self._find(bot.name):
            raise UsageError(
                f"{taken.name} is already entered. Use --replace, or give this one a name: --add NAME=SPEC."
            )
        self._store.add_entrant(self._id, with_cpus(bot, self._settings).to_json())
        self._store.add_correction(self._id, "add", bot.name, self._reason)
        return bot

    def replan(self) -> None:
        bots = [BotSpec.from_json(entrant.spec) for entrant in self._store.entrants(self._id)]
        event = plan_event(self._settings, bots)
        self._store.update_tournament(self._id, "settings", event.settings.model_dump(mode="json"))
        self.messages += event.messages

    def _play_again(self, entrant: Entrant, *, only_walkovers: bool) -> None:
        kind: CorrectionKind = "redo" if only_walkovers else "replace"
        correction = self._store.add_correction(self._id, kind, entrant.name, self._reason)
        matches = self._store.supersede(self._id, entrant.number, correction, only_walkovers=only_walkovers)
        self._store.update_entrant(self._id, entrant.number, "benched", None)
        self.messages.append(f"{entrant.name}: {count(matches, 'match')} set aside, to be played again.")

    def _set_spec(self, entrant: Entrant, spec: BotSpec) -> None:
        kept = replace(with_cpus(spec, self._settings), name=entrant.name, reference=entrant.reference)
        self._store.update_entrant(self._id, entrant.number, "spec", kept.to_json())

    def _read_again(self, spec: BotSpec) -> BotSpec:
        """How to run it now: the tournament file or its bot.toml may have been mended."""
        if file := self._tournament.options.get("file"):
            with contextlib.suppress(UsageError, StopIteration):
                return next(
                    bot for bot in load_event([file], {}, keep_going=True).bots if bot.name == spec.name
                )
        if spec.folder and (Path(spec.dir, "bot.toml").exists() or not spec.run):
            return parse_bot(spec.dir, keep_going=self._keep_going)
        return replace(spec, problem=None) if spec.run else spec
