"""Plays scenes with the bot, and judges each reply."""

import asyncio
import itertools
import time
from collections.abc import Callable, Sequence

from google.protobuf.message import Message

from brisca.check.candidate import Candidate
from brisca.check.findings import Failed
from brisca.check.scenes import Scene, Table
from brisca.check.timing import Timing
from brisca.rules import IllegalAction
from brisca.text import duration, printable
from brisca.v1.match_pb2 import Clock
from brisca.v1.referee_pb2 import Notice, PlayResponse, Reply
from brisca.wire.game import MalformedAction, action_from_message

Alter = Callable[[Message], None]

SCENE_SECONDS = 0.5
"""A bot that is quick enough plays each match to its end."""

_LEGAL = "Answer with one of the turn's legal_actions, as it came."
_IDS = "Copy Turn.id into Reply.turn_id, and drop unsent replies when a stream ends."


class Dealer:
    def __init__(self, bot: Candidate, timing: Timing) -> None:
        self.moves = 0
        self.notices: list[Notice] = []
        """They go out with the next turns."""
        self._bot = bot
        self._timing = timing
        self._tables: list[Table] = []
        self._match_numbers = itertools.count(1)
        # Not 1, 2, 3, which a bot could get right by counting its turns.
        self._turn_ids = itertools.count(70_001, 3)

    def seat(self, scene: Scene) -> Table:
        clock = self._clock(round(self._timing.bank * 1000))
        table = Table(scene, f"check-{next(self._match_numbers)}", self._bot.name, clock, self.notices)
        self._tables.append(table)
        return table

    def clear(self) -> None:
        """End what a failed check left on the tables."""
        for table in self._tables:
            if not table.over:
                table.forfeit(table.scene.side)
        self._tables.clear()
        self.moves = 0

    def send_notices(self) -> None:
        if self.notices:
            self._bot.call.send(self._with_notices())

    async def play(self, *tables: Table, alter: Alter | None = None) -> None:
        """Play the tables out, all at once. `alter` may change each message before it is sent."""
        until = time.monotonic() + SCENE_SECONDS
        while True:
            for table in tables:
                if not table.over and table.moves >= table.scene.least and time.monotonic() > until:
                    table.forfeit(1 - table.scene.side)
            if all(table.over for table in tables):
                return self.send_notices()
            await self.ask([table for table in tables if not table.over], alter)

    async def ask(self, tables: Sequence[Table], alter: Alter | None = None, *, lost: bool = False) -> None:
        """One move at each table. Answers that are `lost` are dropped, as if they had never arrived."""
        waiting = self._offer(tables, alter)
        sent = time.monotonic()
        call = self._bot.call
        # The referee charges nobody for more turns at once than a bot said that it thinks on.
        timed = len(tables) <= max(1, call.hello.parallel_turns)
        patience = self._timing.patience * (1 if timed else len(tables))
        try:
            async with asyncio.timeout(patience):
                while waiting:
                    arrived, replies = await self._bot.replies()
                    for reply in replies:
                        if reply.turn_id not in call.turn_ids:
                            raise Failed(f"answered turn {reply.turn_id}, which this stream never had", _IDS)
                        if (table := waiting.pop(reply.turn_id, None)) and not lost:
                            self._judge(table, reply, arrived - sent if timed else None)
        except TimeoutError:
            which = "a turn" if len(tables) == 1 else f"{len(waiting)} of {len(tables)} turns sent together"
            empty = "; it sent empty requests, as a misspelt field would be" * call.sent_empty
            raise Failed(f"did not answer {which} in {duration(patience)}{empty}") from None

    def _offer(self, tables: Sequence[Table], alter: Alter | None) -> dict[int, Table]:
        call = self._bot.call
        waiting = {next(self._turn_ids): table for table in tables}
        responses = [self._with_notices()]
        for turn_id, table in waiting.items():
            if call.hello.threaded and responses[-1].turns:
                responses.append(PlayResponse())
            turn = table.turn()
            turn.id = turn_id
            if clock := self._clock(table.banks[table.seat]):
                turn.clock.CopyFrom(clock)
            responses[-1].turns.append(turn)
        call.turn_ids.update(waiting)
        for response in responses:
            if alter:
                alter(response)
            call.send(response)
        return waiting

    def _with_notices(self) -> PlayResponse:
        response = PlayResponse(notices=self.notices)
        self.notices.clear()
        return response

    def _clock(self, bank_ms: int) -> Clock | None:
        move = self._timing.move
        return None if move is None else Clock(move_ms=round(move * 1000), bank_ms=bank_ms)

    def _judge(self, table: Table, reply: Reply, seconds: float | None) -> None:
        seat = table.seat
        where = f"as seat {seat} in round {table.match.round_number}"
        if reply.error:
            raise Failed(f"{where}, reported an error: {printable(reply.error[:500])}")
        try:
            table.move(action_from_message(reply.action))
        except MalformedAction as error:
            raise Failed(f"{where}, {error}", _LEGAL) from None
        except IllegalAction as error:
            raise Failed(f"{where}, {error}") from None
        self.moves += 1
        if seconds is not None:
            table.banks[seat] = self._timing.charge(seconds, table.banks[seat])
