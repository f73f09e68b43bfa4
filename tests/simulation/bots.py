"""Scripted bots. Each speaks the real protocol, over a link that is two queues."""

import asyncio
import itertools
import random
from dataclasses import dataclass, field

import grpc

from brisca.v1.game_pb2 import Action
from brisca.v1.referee_pb2 import Hello, PlayRequest, PlayResponse, Reply

_SEND_AFTER = 0.005


class Crash(Exception):
    """The bot's process ends."""


class Drop(Exception):
    """The bot's link is cut, and it calls again after `args[0]` seconds."""


@dataclass
class Script:
    """How one bot behaves. `slips` gives the chance of each on any turn."""

    name: str
    remote: bool
    think: float = 0.0001
    width: int = 256
    slips: dict[str, float] = field(default_factory=dict)
    when_lost: str | None = None
    """The slip that it makes in a match that it expects to lose."""
    arrives: float = 0.0
    """Seconds before its first call, or before each hello if it is launched."""
    away: float = 0.5
    """Seconds for which a drop or a remote bot's crash keeps it away."""
    practice: str = ""
    flaps: bool = False
    """Whether it does nothing but reconnect."""

    def __post_init__(self):
        self.seen = {}
        """By match, the most cards that it has seen played."""
        self.outages = 0
        self.told = []


class Link:
    """What the Play service needs of a gRPC context."""

    def __init__(self, play, token):
        self.code = None
        self.responses = asyncio.Queue()
        self._requests = asyncio.Queue()
        self._token = token
        self.call = asyncio.create_task(play(None, self))
        self.call.add_done_callback(lambda _: self.responses.put_nowait(None))

    def invocation_metadata(self):
        return [("authorization", f"Bearer {self._token}")]

    async def read(self):
        return await self._requests.get()

    async def write(self, data):
        self.responses.put_nowait(data)

    def set_code(self, code):
        self.code = code

    def set_details(self, details):
        pass

    def send(self, **fields):
        self._requests.put_nowait(PlayRequest(**fields).SerializeToString())


class Copy:
    """One running copy of a bot, from its start to its exit."""

    _instances = itertools.count()

    def __init__(self, script, dial, seed):
        self.starved = []
        """The spans of time in which it had no core."""
        self._script = script
        self._dial = dial
        self._random = random.Random(seed)
        self._hello = Hello(
            instance_id=str(next(self._instances)),
            matches_at_once=script.width,
            threaded=script.when_lost in ("silent", "leave"),
            practice=script.practice,
        )

    async def run(self):
        while True:
            link, pause = self._dial(), 0.03
            link.send(hello=self._hello)
            try:
                await (asyncio.sleep(0.03) if self._script.flaps else self._play(link))
            except Drop as drop:
                pause = drop.args[0]
            finally:
                link.call.cancel()
            if link.code == grpc.StatusCode.OK:
                return
            self._hello.ClearField("practice")
            await asyncio.sleep(pause)

    async def _play(self, link):
        leaving = False
        while True:
            try:
                async with asyncio.timeout(0.5 if leaving else None):
                    data = await link.responses.get()
            except TimeoutError:
                raise Drop(self._script.away) from None
            if data is None:
                return
            response = PlayResponse.FromString(data)
            self._script.told += [notice.message for notice in response.notices if notice.message]
            for turn in response.turns:
                self._see(turn)
            replies, owed = [], 0.0
            for turn in response.turns:
                slip = self._slip(turn)
                leaving |= slip == "leave"
                owed += await self._misbehave(slip, link) + self._script.think
                if slip not in ("silent", "leave"):
                    action = Action() if slip == "illegal" else self._random.choice(turn.legal_actions)
                    replies.append(Reply(turn_id=turn.id, action=action))
                if replies and (owed > _SEND_AFTER or turn is response.turns[-1]):
                    await asyncio.sleep(owed)
                    link.send(replies=replies)
                    replies, owed = [], 0.0
            if replies:
                await asyncio.sleep(owed)
                link.send(replies=replies)

    def _see(self, turn):
        view = turn.observation
        played = 40 * (view.round - 1) + len(view.tricks) * view.rules.players + len(view.table.cards)
        self._script.seen[turn.match_id] = played

    def _slip(self, turn):
        view = turn.observation
        if self._script.when_lost and view.points[1 - view.seat % 2] > 45:
            return self._script.when_lost
        return next((slip for slip, odds in self._script.slips.items() if self._random.random() < odds), None)

    async def _misbehave(self, slip, link):
        """Returns the seconds that it adds to the turn."""
        if slip in ("crash", "drop"):
            self._script.outages += 1
            raise Crash if slip == "crash" else Drop(self._script.away)
        if slip == "flood":
            link.send(replies=[Reply(turn_id=2**31 + 7)] * self._random.choice([1, 4000]))
        if slip == "starved":
            now = asyncio.get_running_loop().time()
            self.starved.append((now, now + 3))
            await asyncio.sleep(3)
        return {"slow": 0.4, "late": 2.5}.get(slip, 0.0)


async def live_remotely(script, dial, seeds):
    """As under a service manager, which starts it again after each crash."""
    await asyncio.sleep(script.arrives)
    while True:
        try:
            return await Copy(script, dial, seeds.random()).run()
        except Crash:
            await asyncio.sleep(script.away)
