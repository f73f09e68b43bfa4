"""Converts a seat's view to the Turn message that its bot is sent."""

import hmac

from brisca.rules import View
from brisca.v1 import referee_pb2
from brisca.wire.game import action_to_message, view_to_message


def seat_seed(key: str, seat: int) -> int:
    """Return the random seed that the bot in `seat` is sent as `Turn.seed`.

    It is derived from `key`, which also determines the match's cards, but the cards cannot be worked out from
    it.
    """
    return int.from_bytes(hmac.digest(key.encode(), b"seed:%d" % seat, "sha256")[:4])


def turn_to_message(view: View, match_id: str, seed: int) -> referee_pb2.Turn:
    """Build the protobuf `Turn` message for what one seat can see.

    The turn's id and its clock are left unset.
    """
    return referee_pb2.Turn(
        match_id=match_id,
        observation=view_to_message(view),
        legal_actions=map(action_to_message, view.legal_actions),
        seed=seed,
    )
