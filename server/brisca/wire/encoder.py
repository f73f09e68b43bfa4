"""Turns as bytes, at a few microseconds each.

Serialised messages, joined, are the merged message. So each part of a turn is serialised by protobuf once,
remembered, and joined to the others; only the framing of nested messages is written here. The result parses
to the same Turn as `turn_to_message` gives.
"""

from functools import lru_cache

from brisca.rules import Card, Exchange, RoundResult, Trick, View
from brisca.rules.actions import ACTIONS, PLAYS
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
_LOW_BYTES = [bytes([n & 127 | 128, n >> 7 | 128]) for n in range(_TWO_BYTES)]
# A field's tag is its number times 8, plus 2 if a length follows.
_TURN_ID = b"\x08"
_TURN_OBSERVATION = b"\x1a"
_OBSERVATION_TRICK = b"\x52"
_ROUND_ENDED_TRICK = b"\x1a"
_NOTICE_ROUND_ENDED = b"\x22"
_RESPONSE_NOTICE = b"\x12"
_RESPONSE_TURN = b"\x1a"
_LEGAL = {
    action: referee_pb2.Turn(legal_actions=[action_to_message(action)]).SerializeToString()
    for action in ACTIONS
}


def varint(number: int) -> bytes:
    if number < _TWO_BYTES:
        return _VARINTS[number]
    return _LOW_BYTES[number % _TWO_BYTES] + varint(number // _TWO_BYTES)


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
        _, _, number, _, hand, _, face_up, stock, leader, table, tricks, exchanges, points, _, legal = view
        if number != self._round:
            self._round, self._round_so_far, self._tricks = number, _opening(view), 0
        while self._tricks < len(tricks):
            self._round_so_far += _OBSERVATION_TRICK + _trick(tricks[self._tricks])
            self._tricks += 1
        held, actions = _hand(hand)
        if len(legal) != len(hand):
            actions = b"".join([_LEGAL[action] for action in legal])
        observation = b"".join(
            (
                self._round_so_far,
                held,
                _stock(face_up, stock),
                _table(leader, table),
                _exchanges(exchanges) if exchanges else b"",
                _points(points),
            )
        )
        return b"".join((self._constant, _TURN_OBSERVATION, _VARINTS[len(observation)], observation, actions))


def frame_turn(turn_id: int, turn: bytes, clock: bytes) -> bytes:
    """A PlayResponse of one turn. Several, joined, are a batch."""
    whole = b"".join((_TURN_ID, varint(turn_id), turn, clock))
    return _RESPONSE_TURN + _VARINTS[len(whole)] + whole


@_remembered
def encode_clock(move_ms: int, bank_ms: int) -> bytes:
    return referee_pb2.Turn(clock=match_pb2.Clock(move_ms=move_ms, bank_ms=bank_ms)).SerializeToString()


def encode_round_ended(number: int, result: RoundResult, tricks: tuple[Trick, ...]) -> bytes:
    """A Notice without its match and seat, from the parts that the round's turns have already paid for."""
    head = referee_pb2.RoundEnded(round=number, result=round_result_to_message(result)).SerializeToString()
    return _NOTICE_ROUND_ENDED + _sized(_ROUND_ENDED_TRICK.join([head, *map(_trick, tricks)]))


def frame_notice(notice: bytes) -> bytes:
    """A PlayResponse of one notice."""
    return _RESPONSE_NOTICE + _sized(notice)


def _sized(message: bytes) -> bytes:
    return varint(len(message)) + message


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
    return _sized(trick_to_message(trick).SerializeToString())


@_remembered
def _hand(hand: tuple[Card, ...]) -> tuple[bytes, bytes]:
    """Its part of the Observation, and its plays as a part of the Turn."""
    held = game_pb2.Observation(hand=hand).SerializeToString()  # type: ignore[arg-type]
    return held, b"".join([_LEGAL[PLAYS[card]] for card in hand])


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
