"""Encodes a round's record as protobuf bytes.

Appending these to a serialised Replay costs far less than building the record inside the message.
"""

from collections.abc import Iterable

from brisca.rules import Action, RoundResult
from brisca.rules.actions import ACTIONS
from brisca.v1 import replay_pb2
from brisca.wire.game import action_to_message, round_result_to_message
from brisca.wire.varints import VARINTS, varint

RecordedMove = tuple[int, Action, int, str, bool]
"""One move of a replay, as (seat, action, microseconds taken, the bot's note, substituted).

`substituted` is True if the referee made the move for the bot after a fault.
"""

_MOVE_ELAPSED, _ROUND_MOVE, _REPLAY_ROUND = b"\x18", b"\x0a", b"\x42"
_MOVE_HEADS = [
    {
        one: replay_pb2.Move(seat=seat, action=action_to_message(one)).SerializeToString() + _MOVE_ELAPSED
        for one in ACTIONS
    }
    for seat in range(4)
]
_MOVE_FRAMES = [_ROUND_MOVE + size for size in VARINTS]


def encode_round(moves: Iterable[RecordedMove], result: RoundResult | None) -> bytes:
    """Return the protobuf bytes of a `Replay` message that holds only this round.

    Appending them to the bytes of the match's `Replay` adds the round to it, because protobuf merges
    concatenated messages.
    """
    record = bytearray()
    for seat, action, microseconds, note, substituted in moves:
        move = _MOVE_HEADS[seat][action] + (
            VARINTS[microseconds] if microseconds < 128 else varint(microseconds)
        )
        if note or substituted:
            move += replay_pb2.Move(note=note, substituted=substituted).SerializeToString()
        record += _MOVE_FRAMES[len(move)]
        record += move
    if result:
        record += replay_pb2.RoundRecord(result=round_result_to_message(result)).SerializeToString()
    return _REPLAY_ROUND + varint(len(record)) + record
