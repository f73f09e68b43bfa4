"""Encodes a bot's replies as protobuf bytes.

Each reply is encoded as a whole PlayRequest, because joining serialised requests gives one valid request.
"""

from brisca.rules import Action
from brisca.rules.actions import ACTIONS
from brisca.safe_text import cut
from brisca.v1.referee_pb2 import PlayRequest, Reply
from brisca.wire.game import action_to_message
from brisca.wire.varints import varint

_NOTE_BYTES = 200
_ERROR_BYTES = 1000
_HEADS = [b"\x12%c\x08" % (size + 1) for size in range(32)]
"""The precomputed protobuf bytes that start an encoded reply, up to where the value of its turn id begins.

The list is indexed by the total length in bytes of the encoded turn id and the encoded action.
"""
_ACTION_FIELDS = {action: Reply(action=action_to_message(action)).SerializeToString() for action in ACTIONS}


def encode_action(turn_id: int, action: Action, note: str = "") -> bytes:
    """Encode the reply that answers a turn with an action. Raises KeyError if the action is malformed."""
    field = _ACTION_FIELDS[action]
    if note:
        reply = Reply(turn_id=turn_id, action=action_to_message(action), note=cut(note, _NOTE_BYTES))
        return PlayRequest(replies=[reply]).SerializeToString()
    # Without a note, joining bytes by hand gives the same result as the library in a quarter of the time.
    number = varint(turn_id)
    return _HEADS[len(number) + len(field)] + number + field


def encode_error(turn_id: int, error: str) -> bytes:
    return PlayRequest(replies=[Reply(turn_id=turn_id, error=cut(error, _ERROR_BYTES))]).SerializeToString()
