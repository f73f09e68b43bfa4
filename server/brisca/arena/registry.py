"""Keeps track of the arena's teams, with their access tokens, approval status and uploaded bots."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from brisca.arena.authorisation import Caller
from brisca.arena.messages import timestamp
from brisca.arena.practice import Practice
from brisca.arena.team_names import HOUSE_PREFIX, new_team_names
from brisca.arena.versions import as_hosted
from brisca.config.arena_settings import ArenaSettings
from brisca.config.naming import name_key
from brisca.config.spec import BotSpec
from brisca.config.values import shown, suggestion
from brisca.errors import UsageError
from brisca.house_bots import HOUSE_BOTS
from brisca.records import teams
from brisca.records.recorder import Recorder
from brisca.records.store import Store
from brisca.records.teams import Team, Version
from brisca.referee.player import Player
from brisca.referee.requests import Refusal
from brisca.referee.tokens import Keyring, new_token, token_hash
from brisca.scheduler.play.local_referee import LocalReferee
from brisca.tasks import to_the_end
from brisca.text import count
from brisca.v1 import arena_pb2

Answer = TypeVar("Answer")


@dataclass
class Registration:
    """One registered team, with its connection state, access token hash and uploaded versions of its bot.

    It also records whether the organiser has approved the team.
    """

    player: Player
    created: float
    team: Team
    token_hash: bytes | None = None
    versions: list[Version] = field(default_factory=list)
    built: set[int] = field(default_factory=set)
    """The version numbers of the team's uploaded bots whose built files are on the disk."""

    @property
    def name(self) -> str:
        return self.player.name

    def version(self, number: int) -> Version:
        if not 1 <= number <= len(self.versions):
            has = count(len(self.versions), "version")
            raise Refusal("NOT_FOUND", f"{self.name} has no version {number}: it has {has}")
        return self.versions[number - 1]

    def to_message(self) -> arena_pb2.Bot:
        return arena_pb2.Bot(
            name=self.name,
            revoked=self.token_hash is None,
            connections=sum(connection.stream is not None for connection in self.player.connections),
            version=self.player.version,
            create_time=timestamp(self.created),
            unapproved=not self.team.approved,
            active_version=self.team.active,
            struck=self.team.struck is not None,
        )


class Registry:
    """The arena's registered teams.

    Every change must be made through `change`, and is written to disk before it takes effect.
    """

    def __init__(
        self,
        referee: LocalReferee,
        callers: Keyring[Caller],
        recorder: Recorder,
        practice: Practice,
        settings: ArenaSettings,
        unpacked: Path,
    ) -> None:
        self.registrations: dict[str, Registration] = {}
        """The registered teams, keyed by the `name_key` of their names."""
        self._referee = referee
        self._callers = callers
        self._recorder = recorder
        self._practice = practice
        self._settings = settings
        self._unpacked = unpacked
        self._changing = asyncio.Lock()

    def load(self, store: Store) -> None:
        stored = teams.teams(store)
        for name, hashed, created in store.remote_bots():
            self._enrol(name, hashed, created, stored[name])
        for version in teams.versions(store):
            bot = self.named(version.team)
            bot.versions.append(version)
            if (self._unpacked / version.digest).is_dir():
                bot.built.add(version.number)

    async def change(self, change: Callable[[], Awaitable[Answer]]) -> Answer:
        """Run `change` while no other change is running, and return its result.

        The change runs to its end even if the caller is cancelled, so that memory always agrees with the
        disk.
        """
        return await to_the_end(self._changing, change)

    async def close(self) -> None:
        await self._changing.acquire()

    def _enrol(self, name: str, hashed: bytes | None, created: float, team: Team) -> Registration:
        # A revoked bot gets a player too, so that a tournament which it entered waits for it as for any
        # absent bot.
        player = self._referee.seating.remotes.setdefault(name, Player(self._referee.runtime, name))
        self._practice.listen_to(player)
        bot = self.registrations[name_key(name)] = Registration(player, created, team)
        self._accept(bot, hashed)
        return bot

    def named(self, name: str) -> Registration:
        if bot := self.registrations.get(name_key(name.strip())):
            return bot
        hint = suggestion(name, [bot.name for bot in self.registrations.values()])
        raise Refusal("NOT_FOUND", f"no registered bot is named {shown(name)}.{hint}")

    def acting(self, caller: Caller, name: str) -> Registration:
        """Return the team that a request is for: the caller's own team, or the team that the admin names."""
        if caller.bot is None and not name:
            raise UsageError("with the admin's token, say which team: add --as NAME")
        if caller.bot is not None and name and name_key(name) != name_key(caller.bot):
            raise Refusal("PERMISSION_DENIED", f"only the admin may act for another team than {caller.bot}")
        return self.named(caller.bot or name)

    def entrant(self, text: str) -> BotSpec:
        """Look up the built-in bot or registered team that `text` names, and return how to run it.

        Every bot name that arrives over the network must go through this method, so that a client cannot make
        the arena run an arbitrary command.
        """
        house = text.removeprefix(HOUSE_PREFIX)
        if text.startswith(HOUSE_PREFIX) and house in HOUSE_BOTS:
            # A team may have taken the name before there was such a house bot, and the name stays the team's.
            return BotSpec(text if house in self.registrations else house, "house", (house,))
        try:
            bot = self.named(text)
        except Refusal as unknown:
            houses = ", ".join(HOUSE_PREFIX + name for name in HOUSE_BOTS)
            raise UsageError(f"{unknown} An arena enters only registered bots and {houses}.") from None
        if why := self.why_unrated(bot):
            raise Refusal("FAILED_PRECONDITION", f"{bot.name} {why}")
        return self.active(bot) or BotSpec(bot.name, "remote")

    def active(self, bot: Registration) -> BotSpec | None:
        """Return how to run the uploaded version of its bot that the team has selected to play.

        Return None if that version is not built, or if the arena does not take uploads.
        """
        if not (bot.team.active in bot.built and self._settings.submissions.enabled):
            return None
        return as_hosted(bot.versions[bot.team.active - 1].spec, self._unpacked, self._settings.submissions)

    def why_unrated(self, bot: Registration) -> str | None:
        """Return why the team may not play in rated tournaments, or None if it may.

        The reason is worded so that it forms a sentence after the team's name.
        """
        if bot.token_hash is None:
            return "is revoked. Re-key it to let it play."
        if bot.team.struck is not None:
            return "has been struck from the league."
        if not bot.team.approved:
            return "has not been approved by the organiser."
        if not (bot.team.active or self._settings.rates_remote_bots):
            return "has no accepted version, and this arena rates only hosted bots."
        if bot.team.active and self._settings.submissions.enabled and not self.active(bot):
            return f"cannot play, because the built files of its version {bot.team.active} are missing."
        return None

    def with_tokens(self) -> list[Registration]:
        return [bot for _, bot in sorted(self.registrations.items()) if bot.token_hash]

    def eligible(self) -> list[Registration]:
        """Return the teams that may play in rated tournaments."""
        return [bot for bot in self.with_tokens() if not self.why_unrated(bot)]

    async def add(self, wanted: Sequence[str], *, by_invite: bool = False) -> list[tuple[Registration, str]]:
        names = self.new_names(wanted, by_invite=by_invite)
        tokens, team = {name: new_token() for name in names}, Team(approved=not by_invite)
        if by_invite and len(self.with_tokens()) + len(tokens) > self._settings.teams:
            raise Refusal(
                "RESOURCE_EXHAUSTED", f"this arena is full: its limit is {self._settings.teams} teams"
            )

        def write(store: Store) -> None:
            with store.transaction():
                for name, token in tokens.items():
                    store.set_token_hash(name, token_hash(token))
                    teams.set_team(store, name, team)

        await self._recorder.call(write)
        for name in tokens:
            self._referee.runtime.log.info("registered", bot=name, by_invite=by_invite)
        return [
            (self._enrol(name, token_hash(token), time.time(), team), token) for name, token in tokens.items()
        ]

    async def set_team(self, bot: Registration, team: Team, also: Callable[[Store], Answer]) -> Answer:
        """Store the team's new state, run `also` in the same transaction, and return what `also` returns."""

        def write(store: Store) -> Answer:
            with store.transaction():
                teams.set_team(store, bot.name, team)
                return also(store)

        answer, bot.team = await self._recorder.call(write), team
        self._referee.runtime.log.info(
            "team_changed", bot=bot.name, approved=team.approved, active=team.active
        )
        return answer

    async def replace_token(self, bot: Registration, token: str | None, *, by_team: bool = False) -> None:
        """Give the bot a new token, or revoke its token if `token` is None, and close its connections.

        `by_team` says that the team itself asked. The clocks of the bot's unanswered turns then keep running,
        so that it cannot gain thinking time this way.
        """
        hashed = token_hash(token) if token else None
        await self._recorder.call(lambda store: store.set_token_hash(bot.name, hashed))
        if bot.token_hash:
            why = f"this token has been {'replaced by a new one' if token else 'revoked'}"
            self._callers.pop(bot.token_hash).dismiss(Refusal("UNAUTHENTICATED", why))
            self._referee.keyring.pop(bot.token_hash).close("UNAUTHENTICATED", why, stop_clocks=not by_team)
        self._accept(bot, hashed)
        self._referee.runtime.log.info("rekeyed" if token else "revoked", bot=bot.name)

    def _accept(self, bot: Registration, hashed: bytes | None) -> None:
        bot.token_hash = hashed
        if hashed:
            self._referee.keyring[hashed], self._callers[hashed] = bot.player, Caller(bot.name)

    def new_names(self, wanted: Sequence[str], *, by_invite: bool = False) -> list[str]:
        registered = (bot.name for bot in self.registrations.values())
        return new_team_names(wanted, registered, by_invite=by_invite)
