"""A seat's view as a Turn."""

import hmac

from brisca.rules import View
from brisca.v1 import referee_pb2
from brisca.wire.game import action_to_message, view_to_message


def seat_seed(key: str, seat: int) -> int:
    """`Turn.seed`: fixed by the deal and the seat, and no clue to the cards."""
    return int.from_bytes(hmac.digest(key.encode(), b"seed:%d" % seat, "sha256")[:4])


def turn_to_message(view: View, match_id: str, seed: int) -> referee_pb2.Turn:
    """The Turn for a view, without the id and the clock that a live one has."""
    return referee_pb2.Turn(
        match_id=match_id,
        observation=view_to_message(view),
        legal_actions=map(action_to_message, view.legal_actions),
        seed=seed,
    )
