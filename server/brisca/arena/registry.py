"""The registered bots, and their tokens."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from brisca.arena.authorisation import Caller
from brisca.arena.practice import Practice
from brisca.config.naming import check_name, name_key
from brisca.config.spec import HOUSE_BOTS, BotSpec
from brisca.config.tournament_file import MOST_BOTS
from brisca.config.values import shown, suggestion
from brisca.errors import UsageError
from brisca.records.recorder import Recorder
from brisca.records.store import Store
from brisca.referee.player import Player
from brisca.referee.requests import Refusal
from brisca.referee.tokens import Keyring, new_token, token_hash
from brisca.text import listed
from brisca.tournament.local_referee import LocalReferee

_HOUSE = "house:"


@dataclass
class Registration:
    player: Player
    created: float
    token_hash: bytes | None = None

    @property
    def name(self) -> str:
        return self.player.name


class Registry:
    """Its changes are to be made one at a time. Each is on disk before it takes effect."""

    def __init__(
        self, referee: LocalReferee, callers: Keyring[Caller], recorder: Recorder, practice: Practice
    ) -> None:
        self.registrations: dict[str, Registration] = {}
        """By `name_key`."""
        self._referee = referee
        self._callers = callers
        self._recorder = recorder
        self._practice = practice

    def enrol(self, name: str, hashed: bytes | None, created: float) -> Registration:
        """Put a stored registration into effect."""
        # A revoked bot has its place too: a tournament that it entered waits for it as for any absent one.
        player = self._referee.remotes.setdefault(name, Player(self._referee.runtime, name))
        self._practice.listen_to(player)
        bot = self.registrations[name_key(name)] = Registration(player, created)
        self._accept(bot, hashed)
        return bot

    def named(self, name: str) -> Registration:
        if bot := self.registrations.get(name_key(name.strip())):
            return bot
        hint = suggestion(name, [bot.name for bot in self.registrations.values()])
        raise Refusal("NOT_FOUND", f"no registered bot is named {shown(name)}.{hint}")

    def entrant(self, text: str) -> BotSpec:
        """The only way from a name that came over the network to something that is run."""
        house = text.removeprefix(_HOUSE)
        if text.startswith(_HOUSE) and house in HOUSE_BOTS:
            return BotSpec(house, "house", (house,))
        try:
            bot = self.named(text)
        except Refusal as unknown:
            houses = ", ".join(_HOUSE + name for name in HOUSE_BOTS)
            raise UsageError(f"{unknown} An arena enters only registered bots and {houses}.") from None
        if bot.token_hash is None:
            raise Refusal("FAILED_PRECONDITION", f"{bot.name} is revoked. Re-key it to let it play.")
        return BotSpec(bot.name, "remote")

    def with_tokens(self) -> list[Player]:
        return [bot.player for _, bot in sorted(self.registrations.items()) if bot.token_hash]

    async def add(self, wanted: Sequence[str]) -> list[tuple[Registration, str]]:
        tokens = {name: new_token() for name in self._new_names(wanted)}

        def write(store: Store) -> None:
            with store.transaction():
                for name, token in tokens.items():
                    store.set_token_hash(name, token_hash(token))

        await self._recorder.call(write)
        for name in tokens:
            self._referee.runtime.log.info("registered", bot=name)
        return [(self.enrol(name, token_hash(token), time.time()), token) for name, token in tokens.items()]

    async def replace_token(self, bot: Registration, token: str | None) -> None:
        """With None, revoke it."""
        hashed = token_hash(token) if token else None
        await self._recorder.call(lambda store: store.set_token_hash(bot.name, hashed))
        if bot.token_hash:
            why = f"this token has been {'replaced by a new one' if token else 'revoked'}"
            self._callers.pop(bot.token_hash).dismiss(Refusal("UNAUTHENTICATED", why))
            self._referee.keyring.pop(bot.token_hash).close("UNAUTHENTICATED", why)
        self._accept(bot, hashed)
        self._referee.runtime.log.info("rekeyed" if token else "revoked", bot=bot.name)

    def _accept(self, bot: Registration, hashed: bytes | None) -> None:
        bot.token_hash = hashed
        if hashed:
            self._referee.keyring[hashed], self._callers[hashed] = bot.player, Caller(bot.name)

    def _new_names(self, wanted: Sequence[str]) -> list[str]:
        if not 1 <= len(wanted) <= MOST_BOTS:
            raise UsageError(f"give 1 to {MOST_BOTS} names, not {len(wanted)}")
        names: dict[str, str] = {}
        for name in map(check_name, wanted):
            key = name_key(name)
            if key in names:
                raise UsageError(f"{shown(name)} is given twice, ignoring case. Nothing was registered.")
            if key in HOUSE_BOTS or key.startswith(_HOUSE):
                raise Refusal(
                    "ALREADY_EXISTS", f"{shown(name)} is kept for a house bot. Choose another name."
                )
            names[key] = name
        if taken := [self.registrations[key].name for key in names if key in self.registrations]:
            cure = "Nothing was changed. For a new token, use `brisca arena bot rekey`."
            raise Refusal("ALREADY_EXISTS", f"already registered: {listed(taken, 5)}. {cure}")
        return list(names.values())
