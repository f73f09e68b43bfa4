"""Intercepts the messages of one gRPC Play call, so that the checks see mistakes that a referee ignores."""

import itertools
from collections import Counter
from collections.abc import Callable
from typing import Any

import grpc
from google.protobuf.message import DecodeError, Message

from brisca.check.findings import Failed
from brisca.referee.service import Context
from brisca.v1.referee_pb2 import Hello, PlayRequest, PlayResponse

_IDS = "Copy Turn.id into Reply.turn_id, and drop unsent replies when a stream ends."
# The ids are not 1, 2, 3, because a bot could get those right just by counting its turns.
_turn_ids = itertools.count(70_001, 3)


class Tap:
    """Wraps the gRPC context of a Play call, to record and alter the messages that pass through it."""

    def __init__(self, context: Context) -> None:
        self.hello = Hello()
        self.unanswered: set[int] = set()
        self.answers: Counter[str] = Counter()
        """The number of replies that the bot has sent in each match, by match id."""
        self.sent_empty = self.ended = self._greeted = self._refused = False
        self.problem: Failed | None = None
        self.alter: Callable[[Message], None] | None = None
        """A function that changes each message before it is sent to the bot, if a check has set one."""
        self.lose_replies = False
        self._context = context
        self._turns: dict[int, tuple[int, str]] = {}
        """Maps each turn id that was sent to the bot to (the referee's own id for that turn, the match id).

        The ids differ because this class replaces them, to catch a bot that counts turns instead of echoing
        their ids.
        """

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    async def write(self, data: bytes) -> None:
        response = PlayResponse.FromString(data)
        for turn in response.turns:
            shown_id = next(_turn_ids)
            self._turns[shown_id], turn.id = (turn.id, turn.match_id), shown_id
            self.unanswered.add(shown_id)
        if self.alter:
            self.alter(response)
        await self._context.write(response.SerializeToString())

    async def read(self) -> Any:
        data = grpc.aio.EOF
        try:
            data = await self._context.read()
            return data if data is grpc.aio.EOF else self._inspect(PlayRequest.FromString(data))
        except DecodeError:
            # The referee will refuse the undecodable message, and will say why.
            return data
        finally:
            self.ended |= data is grpc.aio.EOF

    def _inspect(self, request: PlayRequest) -> bytes:
        self.hello.MergeFrom(request.hello)
        self._greeted |= request.HasField("hello")
        self.sent_empty |= not request.replies and not request.HasField("hello")
        for reply in request.replies if self._greeted else ():
            if reply.turn_id not in self._turns:
                self.problem = Failed(f"answered turn {reply.turn_id}, which this stream never had", _IDS)
                return b""
            self.unanswered.discard(reply.turn_id)
            reply.turn_id, match_id = self._turns[reply.turn_id]
            self.answers[match_id] += 1
        return b"" if self.lose_replies else request.SerializeToString()

    def set_code(self, code: grpc.StatusCode) -> None:
        self._refused = code not in (grpc.StatusCode.OK, grpc.StatusCode.UNAVAILABLE)
        self._context.set_code(code)

    def set_details(self, details: str) -> None:
        self.ended = True
        if self._refused:
            self.problem = Failed(f"broke the protocol: {details}")
        self._context.set_details(details)
