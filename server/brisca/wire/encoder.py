"""Turns as bytes, at a few microseconds each.

Serialised messages, joined, are the merged message. So each part of a turn is serialised by protobuf once,
remembered, and joined to the others; only the framing of nested messages is written here. The result parses
to the same Turn as `turn_to_message` gives.
"""

from functools import lru_cache

from brisca.rules import Action, Card, Exchange, RoundResult, Trick, View
from brisca.v1 import game_pb2, match_pb2, referee_pb2
from brisca.wire.game import (
    action_to_message,
    exchange_to_message,
    round_result_to_message,
    rules_to_message,
    trick_to_message,
)

_remembered = lru_cache(maxsize=2**14)

_TWO_BYTES = 2**14
_VARINTS = [bytes([n]) if n < 128 else bytes([n & 127 | 128, n >> 7]) for n in range(_TWO_BYTES)]
_TURN_ID = b"\x08"
_TURN_OBSERVATION = b"\x1a"
_RESPONSE_TURN = b"\x1a"


def varint(number: int) -> bytes:
    if number < _TWO_BYTES:
        return _VARINTS[number]
    return bytes((number & 127 | 128, number >> 7 & 127 | 128)) + varint(number >> 14)


class TurnEncoder:
    """Encodes the successive views of one seat in one match."""

    __slots__ = ("_constant", "_round", "_round_so_far", "_tricks")

    def __init__(self, match_id: str, seed: int) -> None:
        self._constant = referee_pb2.Turn(match_id=match_id, seed=seed).SerializeToString()
        self._round = 0
        self._round_so_far = b""
        self._tricks = 0

    def encode(self, view: View) -> bytes:
        """A Turn without its id and clock, which `frame_turn` adds each time that it is sent."""
        _, _, number, _, hand, _, face_up, stock_size, leader, table, tricks, exchanges, points, _, legal = (
            view
        )
        if number != self._round:
            self._round, self._round_so_far, self._tricks = number, _opening(view), 0
        while self._tricks < len(tricks):
            self._round_so_far += _trick(tricks[self._tricks])
            self._tricks += 1
        observation = b"".join(
            (
                self._round_so_far,
                _hand(hand),
                _stock(face_up, stock_size),
                _table(leader, table),
                _exchanges(exchanges) if exchanges else b"",
                _points(points),
            )
        )
        return b"".join(
            (self._constant, _TURN_OBSERVATION, _VARINTS[len(observation)], observation, _legal(legal))
        )


def frame_turn(turn_id: int, turn: bytes, clock: bytes) -> bytes:
    """A PlayResponse of one turn. Several, joined, are a batch."""
    whole = b"".join((_TURN_ID, varint(turn_id), turn, clock))
    return _RESPONSE_TURN + _VARINTS[len(whole)] + whole


@_remembered
def encode_clock(move_ms: int, bank_ms: int) -> bytes:
    return referee_pb2.Turn(clock=match_pb2.Clock(move_ms=move_ms, bank_ms=bank_ms)).SerializeToString()


def round_ended(number: int, result: RoundResult, tricks: tuple[Trick, ...]) -> referee_pb2.RoundEnded:
    """A round's notice, from the parts that its turns have already paid for."""
    ended = referee_pb2.RoundEnded(round=number, result=round_result_to_message(result))
    ended.tricks.extend(game_pb2.Observation.FromString(b"".join(map(_trick, tricks))).tricks)
    return ended


def _opening(view: View) -> bytes:
    return game_pb2.Observation(
        rules=rules_to_message(view.rules),
        seat=view.seat,
        round=view.round,
        dealer=view.dealer,
        trump=view.trump,  # type: ignore[arg-type]
        rounds_won=view.rounds_won,
    ).SerializeToString()


@_remembered
def _trick(trick: Trick) -> bytes:
    return game_pb2.Observation(tricks=[trick_to_message(trick)]).SerializeToString()


@_remembered
def _hand(hand: tuple[Card, ...]) -> bytes:
    return game_pb2.Observation(hand=hand).SerializeToString()  # type: ignore[arg-type]


@_remembered
def _stock(face_up: Card, size: int) -> bytes:
    return game_pb2.Observation(face_up=face_up, stock_size=size).SerializeToString()  # type: ignore[arg-type]


@_remembered
def _table(leader: int, cards: tuple[Card, ...]) -> bytes:
    table = game_pb2.Trick(leader=leader, cards=cards)  # type: ignore[arg-type]
    return game_pb2.Observation(table=table).SerializeToString()


@_remembered
def _exchanges(exchanges: tuple[Exchange, ...]) -> bytes:
    return game_pb2.Observation(exchanges=map(exchange_to_message, exchanges)).SerializeToString()


@_remembered
def _points(points: tuple[int, int]) -> bytes:
    return game_pb2.Observation(points=points).SerializeToString()


@_remembered
def _legal(actions: tuple[Action, ...]) -> bytes:
    return referee_pb2.Turn(legal_actions=map(action_to_message, actions)).SerializeToString()
