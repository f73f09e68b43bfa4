"""Encodes turns as protobuf bytes by hand, at a few microseconds each.

In protobuf, joining two serialised messages gives the merged message. So the library serialises each small
part of a turn once, and this module only joins and frames the parts. The result parses to the Turn that
`turn_to_message` gives.

The lookup tables are small on purpose. A table of whole hands or tricks would cost more in cache misses than
it saved.
"""

from collections.abc import Sequence
from functools import cache, lru_cache

from brisca.rules import DECK, Card, Exchange, RoundResult, Trick, View
from brisca.rules.actions import ACTIONS, PLAYS
from brisca.v1 import game_pb2, match_pb2, referee_pb2
from brisca.wire.game import action_to_message, exchange_to_message, round_result_to_message, rules_to_message
from brisca.wire.varints import VARINTS, varint

# A field's tag is its number times 8, plus 2 if a length follows.
_TURN_ID = b"\x08"
_TURN_OBSERVATION = b"\x1a"
_OBSERVATION_HAND = b"\x2a"
_OBSERVATION_TABLE = b"\x4a"
_OBSERVATION_TRICK = b"\x52"
_OBSERVATION_POINTS = b"\x62\x02"  # The length is 2, because each side's points fit in one byte.
_TRICK_CARDS = b"\x12"
_ROUND_ENDED_TRICK = b"\x1a"
_NOTICE_ROUND_ENDED = b"\x22"
_RESPONSE_NOTICE = b"\x12"
_RESPONSE_TURN = b"\x1a"

_TURN_HEADS = [_RESPONSE_TURN + size + _TURN_ID for size in VARINTS[1:]]
_CARDS = {card: VARINTS[card] for card in DECK}
_card = _CARDS.__getitem__
_legal = {
    action: referee_pb2.Turn(legal_actions=[action_to_message(action)]).SerializeToString()
    for action in ACTIONS
}.__getitem__
_PLAYS = {card: _legal(action) for card, action in PLAYS.items()}
_FACE_UP = {card: game_pb2.Observation(face_up=card).SerializeToString() for card in DECK}  # type: ignore[arg-type]
_STOCK = [game_pb2.Observation(stock_size=size).SerializeToString() for size in range(len(DECK))]
_SEAT_AND_HAND = [
    [game_pb2.Observation(seat=seat).SerializeToString() + _OBSERVATION_HAND + size for size in VARINTS[:7]]
    for seat in range(4)
]
_POINTS_FROM = [_OBSERVATION_POINTS + first for first in VARINTS[:121]]
_LEADER = [game_pb2.Trick(leader=seat).SerializeToString() for seat in range(4)]
_join = b"".join


class TurnEncoder:
    """Encodes the turns of one match as protobuf bytes, in the order of play.

    The parts that every seat can see, such as the finished tricks, are encoded once and reused for all seats.
    """

    __slots__ = ("_constants", "_exchanges", "_history", "_public", "_round", "_tricks")

    def __init__(self, match_id: str, seeds: Sequence[int]) -> None:
        """Create an encoder for one match.

        `seeds` has the random seed that each seat's bot is sent as `Turn.seed`.
        """
        self._constants = [
            referee_pb2.Turn(match_id=match_id, seed=seed).SerializeToString() + _TURN_OBSERVATION
            for seed in seeds
        ]
        self._round = self._exchanges = 0
        self._tricks: list[bytes] = []
        self._history = self._public = b""

    def round_ended(self, number: int, result: RoundResult, tricks: tuple[Trick, ...]) -> bytes:
        """Return the bytes of the protobuf `Notice` message that tells a bot that round `number` has ended.

        The fields that name the match and the receiving seat are left for the caller to add.
        """
        head = referee_pb2.RoundEnded(
            round=number, result=round_result_to_message(result)
        ).SerializeToString()
        known = self._tricks if number == self._round else []
        ended = _ROUND_ENDED_TRICK.join([head, *known, *map(_trick, tricks[len(known) :])])
        return _NOTICE_ROUND_ENDED + varint(len(ended)) + ended

    def encode(self, view: View) -> bytes:
        """Return the bytes of the `Turn` message that asks the seat in `view` for a move.

        The turn's id and its time limit are left out. `frame_turn` adds them each time that the turn is sent.
        """
        _, seat, number, _, hand, _, _, _, leader, table, tricks, exchanges, _, _, legal = view[:]
        if len(tricks) != len(self._tricks) or number != self._round or len(exchanges) != self._exchanges:
            self._catch_up(view)
        if len(hand) == len(legal) == 3:  # Four turns in five allow just three plays, and need no loop.
            low, middle, high = hand
            held = _CARDS[low] + _CARDS[middle] + _CARDS[high]
            actions = _PLAYS[low] + _PLAYS[middle] + _PLAYS[high]
        else:
            held, actions = _join(map(_card, hand)), _join(map(_legal, legal))
        observation = _join((self._public, _SEAT_AND_HAND[seat][len(held)], held, _table(leader, table)))
        return _join((self._constants[seat], VARINTS[len(observation)], observation, actions))

    def _catch_up(self, view: View) -> None:
        """Update the cached bytes for the parts of a `Turn` message that change only with a new round, trick
        or exchange.
        """
        _, _, number, _, _, _, face_up, stock, _, _, tricks, exchanges, (first, second), _, _ = view[:]
        if number != self._round:
            self._round, self._exchanges, self._tricks, self._history = number, 0, [], _opening(view)
        for trick in tricks[len(self._tricks) :]:
            self._tricks.append(encoded := _trick(trick))
            self._history += _OBSERVATION_TRICK + encoded
        while self._exchanges < len(exchanges):
            self._history += _exchange(exchanges[self._exchanges])
            self._exchanges += 1
        self._public = _join(
            (self._history, _FACE_UP[face_up], _STOCK[stock], _POINTS_FROM[first], VARINTS[second])
        )


def frame_turn(turn_id: int, turn: bytes, clock: bytes) -> bytes:
    """Return the bytes of a protobuf PlayResponse that asks a bot for one move.

    `turn` and `clock` are the encoded position and time limit. Concatenating several results gives one valid
    message that holds all their turns.
    """
    number = varint(turn_id)
    return _join((_TURN_HEADS[len(number) + len(turn) + len(clock)], number, turn, clock))


def frame_notice(notice: bytes) -> bytes:
    """Wrap the bytes of a `Notice` message, which tells a bot of an event such as a round's end, in a
    PlayResponse.
    """
    return _RESPONSE_NOTICE + varint(len(notice)) + notice


@lru_cache(maxsize=256)
def encode_clock(move_ms: int, bank_ms: int) -> bytes:
    return referee_pb2.Turn(clock=match_pb2.Clock(move_ms=move_ms, bank_ms=bank_ms)).SerializeToString()


def _opening(view: View) -> bytes:
    return game_pb2.Observation(
        rules=rules_to_message(view.rules),
        round=view.round,
        dealer=view.dealer,
        trump=view.trump,  # type: ignore[arg-type]
        rounds_won=view.rounds_won,
    ).SerializeToString()


@lru_cache(maxsize=256)  # This size holds every table of cards that two players can see.
def _table(leader: int, cards: tuple[Card, ...]) -> bytes:
    codes = _join(map(_card, cards))
    played = _LEADER[leader] + (codes and _TRICK_CARDS + VARINTS[len(codes)] + codes)
    return _OBSERVATION_TABLE + VARINTS[len(played)] + played


def _trick(trick: Trick) -> bytes:
    """Encode a trick with its length in front, but without a field's tag."""
    leader, cards, winning_seat = trick
    codes = _CARDS[cards[0]] + _CARDS[cards[1]] if len(cards) == 2 else _join(map(_card, cards))
    return _trick_head(leader, winning_seat, len(codes)) + codes


@cache
def _trick_head(leader: int, winning_seat: int, size: int) -> bytes:
    head = game_pb2.Trick(leader=leader, winning_seat=winning_seat).SerializeToString()
    head += _TRICK_CARDS + VARINTS[size]
    return VARINTS[len(head) + size] + head


def _exchange(exchange: Exchange) -> bytes:
    return game_pb2.Observation(exchanges=[exchange_to_message(exchange)]).SerializeToString()
