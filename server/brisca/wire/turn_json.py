"""Writes a turn as one line of JSON, for stdio bots, for exports and for `brisca replay --turn`.

The text is what `brisca.wire.json.to_line` would give, but it takes a fraction of the time.
"""

import json
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from google.protobuf.message import Message

from brisca.v1 import game_pb2, match_pb2, referee_pb2
from brisca.wire.json import to_line

_CARDS = {code: f'"{name}"' for name, code in game_pb2.Card.items()}
_SUITS = {code: f'"{name}"' for name, code in game_pb2.Suit.items()}


def _remembered(kind: type[Message]) -> Callable[[Iterable[Any]], str]:
    """Make a function that writes messages of this kind as JSON, with commas between them.

    The function caches each message's text, because most messages come again and again.
    """

    @lru_cache(maxsize=2**13)
    def text(serialised: bytes) -> str:
        return to_line(kind.FromString(serialised))

    return lambda messages: ",".join(map(text, map(kind.SerializeToString, messages)))


_actions, _clocks, _exchanges, _rules = map(
    _remembered, (game_pb2.Action, match_pb2.Clock, game_pb2.Exchange, game_pb2.Rules)
)
_match_id = lru_cache(maxsize=2**11)(json.dumps)


@lru_cache(maxsize=2**13)
def _trick(serialised: bytes) -> str:
    """A trick as JSON.

    It is written by hand, because `to_line` is too slow for the thousands of possible tricks.
    """
    trick = game_pb2.Trick.FromString(serialised)
    cards = ",".join(map(_CARDS.__getitem__, trick.cards[:]))
    winner = f',"winning_seat":{trick.winning_seat}' if trick.HasField("winning_seat") else ""
    return f'{{"leader":{trick.leader},"cards":[{cards}]{winner}}}'


def _tricks(tricks: Iterable[Any]) -> str:
    return ",".join(map(_trick, map(game_pb2.Trick.SerializeToString, tricks)))


def turn_line(turn: referee_pb2.Turn) -> str:
    seen = turn.observation
    clock = f'"clock":{_clocks([turn.clock])},' if turn.HasField("clock") else ""
    return (
        f'{{"id":{turn.id},"match_id":{_match_id(turn.match_id)},"observation":{{'
        f'"rules":{_rules([seen.rules])},"seat":{seen.seat},"round":{seen.round},"dealer":{seen.dealer},'
        f'"hand":[{",".join(map(_CARDS.__getitem__, seen.hand[:]))}],'
        f'"trump":{_SUITS[seen.trump]},"face_up":{_CARDS[seen.face_up]},"stock_size":{seen.stock_size},'
        f'"table":{_tricks([seen.table])},"tricks":[{_tricks(seen.tricks[:])}],'
        f'"exchanges":[{_exchanges(seen.exchanges[:])}],'
        f'"points":[{",".join(map(str, seen.points[:]))}],'
        f'"rounds_won":[{",".join(map(str, seen.rounds_won[:]))}]}},'
        f'"legal_actions":[{_actions(turn.legal_actions[:])}],{clock}"seed":{turn.seed}}}'
    )
