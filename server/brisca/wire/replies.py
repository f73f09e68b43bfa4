"""Replies as bytes. Serialised PlayRequests, joined, are a valid one, so each reply is a request."""

from brisca.rules import Action
from brisca.rules.actions import ACTIONS
from brisca.text import cut
from brisca.v1.referee_pb2 import PlayRequest, Reply
from brisca.wire.game import action_to_message

_NOTE_BYTES = 200
_ERROR_BYTES = 1000
_ACTION_FIELDS = {action: Reply(action=action_to_message(action)).SerializeToString() for action in ACTIONS}


def encode_action(turn_id: int, action: Action, note: str = "") -> bytes:
    """Raises KeyError for an action that is not well formed."""
    field = _ACTION_FIELDS[action]
    if note:
        reply = Reply(turn_id=turn_id, action=action_to_message(action), note=cut(note, _NOTE_BYTES))
        return PlayRequest(replies=[reply]).SerializeToString()
    # What follows is the same as the above, in a quarter of the time.
    varint = b""
    while turn_id > 127:
        varint += b"%c" % (turn_id & 127 | 128)
        turn_id >>= 7
    return b"\x12%c\x08%b%c%b" % (2 + len(varint) + len(field), varint, turn_id, field)


def encode_error(turn_id: int, error: str) -> bytes:
    return PlayRequest(replies=[Reply(turn_id=turn_id, error=cut(error, _ERROR_BYTES))]).SerializeToString()
