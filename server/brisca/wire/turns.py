"""Converts a seat's view to the Turn message that its bot is sent."""

import hmac

from brisca.rules import View
from brisca.v1 import referee_pb2
from brisca.wire.game import action_to_message, view_to_message


def seat_seed(key: str, seat: int) -> int:
    """The value of `Turn.seed` for a seat. It is fixed by the deal key, but gives no clue to the cards."""
    return int.from_bytes(hmac.digest(key.encode(), b"seed:%d" % seat, "sha256")[:4])


def turn_to_message(view: View, match_id: str, seed: int) -> referee_pb2.Turn:
    """The Turn for a view, without the id and the clock that a live one has."""
    return referee_pb2.Turn(
        match_id=match_id,
        observation=view_to_message(view),
        legal_actions=map(action_to_message, view.legal_actions),
        seed=seed,
    )
