"""The registered bots, and their tokens."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from brisca.arena.authorisation import Authoriser, Caller
from brisca.arena.practice import Practice
from brisca.config.naming import check_name, name_key
from brisca.config.spec import HOUSE_BOTS, BotSpec
from brisca.config.tournament_file import MOST_BOTS
from brisca.config.values import shown, suggestion
from brisca.errors import UsageError
from brisca.records.recorder import Recorder
from brisca.records.store import RemoteBot, Store
from brisca.referee.player import Player
from brisca.referee.requests import Refusal
from brisca.referee.tokens import new_token, token_hash
from brisca.text import listed
from brisca.tournament.local_referee import LocalReferee

_HOUSE = "house:"


@dataclass
class Registration:
    player: Player
    created: float
    token_hash: bytes | None = None
    caller: Caller | None = None


class Registry:
    """Its changes are to be made one at a time. Each is on disk before it takes effect."""

    def __init__(
        self,
        referee: LocalReferee,
        authoriser: Authoriser,
        recorder: Recorder,
        practice: Practice,
        stored: Sequence[RemoteBot],
    ) -> None:
        self.registrations: dict[str, Registration] = {}
        """By `name_key`."""
        self._referee = referee
        self._authoriser = authoriser
        self._recorder = recorder
        self._practice = practice
        for name, hashed, created in stored:
            self._key(self._enrol(name, created), hashed)

    def named(self, name: str) -> Registration:
        if registration := self.registrations.get(name_key(name.strip())):
            return registration
        hint = suggestion(name, [registration.player.name for registration in self.registrations.values()])
        raise Refusal("NOT_FOUND", f"no registered bot is named {shown(name)}.{hint}")

    def entrant(self, text: str) -> BotSpec:
        """The only way from a name that came over the network to something that is run."""
        house = text.removeprefix(_HOUSE)
        if text.startswith(_HOUSE) and house in HOUSE_BOTS:
            return BotSpec(house, "house", (house,))
        try:
            registration = self.named(text)
        except Refusal as unknown:
            houses = ", ".join(_HOUSE + name for name in HOUSE_BOTS)
            raise UsageError(f"{unknown} An arena enters only registered bots and {houses}.") from None
        if registration.token_hash is None:
            raise Refusal(
                "FAILED_PRECONDITION", f"{registration.player.name} is revoked. Re-key it to let it play."
            )
        return BotSpec(registration.player.name, "remote")

    def with_tokens(self) -> list[Player]:
        return [
            registration.player
            for _, registration in sorted(self.registrations.items())
            if registration.token_hash
        ]

    async def add(self, wanted: Sequence[str]) -> list[tuple[Registration, str]]:
        tokens = {name: new_token() for name in self._new_names(wanted)}

        def write(store: Store) -> None:
            with store.transaction():
                for name, token in tokens.items():
                    store.set_token_hash(name, token_hash(token))

        await self._recorder.call(write)
        issued = [(self._enrol(name, time.time()), token) for name, token in tokens.items()]
        for registration, token in issued:
            self._key(registration, token_hash(token))
            self._referee.runtime.log.info("registered", bot=registration.player.name)
        return issued

    async def rekey(self, registration: Registration) -> str:
        token = new_token()
        await self._replace_token(
            registration, token_hash(token), "this token has been replaced by a new one"
        )
        self._referee.runtime.log.info("rekeyed", bot=registration.player.name)
        return token

    async def revoke(self, registration: Registration) -> None:
        await self._replace_token(registration, None, "this token has been revoked")
        self._referee.runtime.log.info("revoked", bot=registration.player.name)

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
        if taken := [self.registrations[key].player.name for key in names if key in self.registrations]:
            cure = "Nothing was changed. For a new token, use `brisca arena bot rekey`."
            raise Refusal("ALREADY_EXISTS", f"already registered: {listed(taken, 5)}. {cure}")
        return list(names.values())

    def _enrol(self, name: str, created: float) -> Registration:
        # A revoked bot has its place too: a tournament that it entered waits for it as for any absent one.
        bot = self._referee.remotes.setdefault(name, Player(self._referee.runtime, name))
        self._practice.listen_to(bot)
        registration = self.registrations[name_key(name)] = Registration(bot, created)
        return registration

    def _key(self, registration: Registration, hashed: bytes | None) -> None:
        registration.token_hash, registration.caller = hashed, None
        if hashed:
            registration.caller = Caller(registration.player.name)
            self._referee.keyring.add(hashed, registration.player)
            self._authoriser.keyring.add(hashed, registration.caller)

    async def _replace_token(self, registration: Registration, hashed: bytes | None, why: str) -> None:
        await self._recorder.call(lambda store: store.set_token_hash(registration.player.name, hashed))
        if registration.token_hash and registration.caller:
            self._referee.keyring.remove(registration.token_hash)
            self._authoriser.keyring.remove(registration.token_hash)
            registration.caller.dismiss(Refusal("UNAUTHENTICATED", why))
            registration.player.close("UNAUTHENTICATED", why)
        self._key(registration, hashed)
