"""The registered bots, and their tokens."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from brisca.arena.authorisation import Caller, Gate
from brisca.arena.practice import Practice
from brisca.config.naming import check_name, name_key
from brisca.config.spec import HOUSE_BOTS, BotSpec
from brisca.config.values import shown, suggestion
from brisca.errors import UsageError
from brisca.records.recorder import Recorder
from brisca.records.store import Store
from brisca.referee.player import Bot
from brisca.referee.requests import Refusal
from brisca.referee.tokens import new_token, token_hash
from brisca.tournament.event import MOST_BOTS
from brisca.tournament.local_referee import Site

_HOUSE = "house:"


@dataclass
class Member:
    bot: Bot
    created: float
    token_hash: bytes | None = None
    caller: Caller | None = None


Row = tuple[str, bytes | None, float]


def stored_bots(store: Store) -> list[Row]:
    return list(store.query("SELECT name, token_hash, created FROM bots"))


class Registry:
    """Its changes are to be made one at a time. Each is on disk before it takes effect."""

    def __init__(
        self, site: Site, gate: Gate, recorder: Recorder, practice: Practice, stored: Sequence[Row]
    ) -> None:
        self.members: dict[str, Member] = {}
        """By `name_key`."""
        self._site = site
        self._gate = gate
        self._recorder = recorder
        self._practice = practice
        for name, hashed, created in stored:
            self._key(self._enrol(name, created), hashed)

    def named(self, name: str) -> Member:
        if member := self.members.get(name_key(name.strip())):
            return member
        hint = suggestion(name, [member.bot.name for member in self.members.values()])
        raise Refusal("NOT_FOUND", f"no registered bot is named {shown(name)}.{hint}")

    def entrant(self, text: str) -> BotSpec:
        """The only way from a name that came over the network to something that is run."""
        house = text.removeprefix(_HOUSE)
        if text.startswith(_HOUSE) and house in HOUSE_BOTS:
            return BotSpec(house, "house", (house,))
        try:
            member = self.named(text)
        except Refusal as unknown:
            houses = ", ".join(_HOUSE + name for name in HOUSE_BOTS)
            raise UsageError(f"{unknown} An arena enters only registered bots and {houses}.") from None
        if member.token_hash is None:
            raise Refusal("FAILED_PRECONDITION", f"{member.bot.name} is revoked. Re-key it to let it play.")
        return BotSpec(member.bot.name, "remote")

    def with_tokens(self) -> list[Bot]:
        return [member.bot for _, member in sorted(self.members.items()) if member.token_hash]

    async def add(self, wanted: Sequence[str]) -> list[tuple[Member, str]]:
        tokens = {name: new_token() for name in self._new_names(wanted)}

        def write(store: Store) -> None:
            with store.transaction():
                for name, token in tokens.items():
                    store.set_token_hash(name, token_hash(token))

        await self._recorder.call(write)
        issued = [(self._enrol(name, time.time()), token) for name, token in tokens.items()]
        for member, token in issued:
            self._key(member, token_hash(token))
            self._site.hall.log.info("registered", bot=member.bot.name)
        return issued

    async def rekey(self, member: Member) -> str:
        token = new_token()
        await self._replace_token(member, token_hash(token), "this token has been replaced by a new one")
        self._site.hall.log.info("rekeyed", bot=member.bot.name)
        return token

    async def revoke(self, member: Member) -> None:
        await self._replace_token(member, None, "this token has been revoked")
        self._site.hall.log.info("revoked", bot=member.bot.name)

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
        if taken := [self.members[key].bot.name for key in names if key in self.members]:
            more = f" and {len(taken) - 5} more" if len(taken) > 5 else ""
            raise Refusal(
                "ALREADY_EXISTS",
                f"already registered: {', '.join(taken[:5])}{more}. Nothing was changed. "
                "For a new token, use `brisca arena bot rekey`.",
            )
        return list(names.values())

    def _enrol(self, name: str, created: float) -> Member:
        # A revoked bot has its place too: a tournament that it entered waits for it as for any absent one.
        bot = self._site.remotes.setdefault(name, Bot(self._site.hall, name))
        self._practice.listen_to(bot)
        member = self.members[name_key(name)] = Member(bot, created)
        return member

    def _key(self, member: Member, hashed: bytes | None) -> None:
        member.token_hash, member.caller = hashed, None
        if hashed:
            member.caller = Caller(member.bot.name)
            self._site.keyring.add(hashed, member.bot)
            self._gate.keyring.add(hashed, member.caller)

    async def _replace_token(self, member: Member, hashed: bytes | None, why: str) -> None:
        await self._recorder.call(lambda store: store.set_token_hash(member.bot.name, hashed))
        if member.token_hash and member.caller:
            self._site.keyring.remove(member.token_hash)
            self._gate.keyring.remove(member.token_hash)
            member.caller.dismiss(Refusal("UNAUTHENTICATED", why))
            member.bot.close("UNAUTHENTICATED", why)
        self._key(member, hashed)
