"""Replays and turns as JSON Lines, and replays back from them.

The lines mean just what `brisca.wire.json.to_line` would write. Protobuf's JSON code is slow, and moves and
tricks repeat, so each is converted once and remembered.
"""

import io
import json
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import Message

from brisca.errors import UsageError
from brisca.match.positions import walk
from brisca.records.export_file import parsed_lines
from brisca.rules import DECK, Card, View, view_of
from brisca.v1 import game_pb2, replay_pb2
from brisca.wire.game import action_to_message, exchange_to_message, rules_to_message, trick_to_message
from brisca.wire.json import to_line
from brisca.wire.turns import seat_seed

_CARDS = {card: f'"{game_pb2.Card.Name(card)}"' for card in DECK}


def replay_line(replay: replay_pb2.Replay) -> str:
    rest = replay_pb2.Replay()
    rest.CopyFrom(replay)
    rest.ClearField("rounds")
    # Quotes inside a string are escaped, so only the field itself can match.
    return to_line(rest).replace('"rounds":[]', f'"rounds":[{",".join(map(_round, replay.rounds))}]')


def _round(record: replay_pb2.RoundRecord) -> str:
    moves = [
        f'{{"seat":{move.seat},"action":{_json(game_pb2.Action.FromString, move.action.SerializeToString())},'
        f'"elapsed_us":{move.elapsed_us},"note":{_note(move.note)},'
        f'"substituted":{"true" if move.substituted else "false"}}}'
        for move in record.moves
    ]
    result = f',"result":{_round_result(record)}' if record.HasField("result") else ""
    return f'{{"moves":[{",".join(moves)}]{result}}}'


def turn_lines(replay: replay_pb2.Replay, bot: str | None = None) -> Iterator[str]:
    """A line for each move that a bot chose itself: that of this name, or any."""
    match_id, match_result = json.dumps(replay.match_id), to_line(replay.result)
    seeds = [seat_seed(replay.deal_key, seat) for seat in range(len(replay.seats))]
    wanted = [bot in (None, name) for name in replay.seats]
    round_results = [_round_result(record) for record in replay.rounds]
    for step in walk(replay):
        if step.move is None or step.move.substituted or not wanted[step.seat]:
            continue
        view = view_of(step.match, step.seat)
        yield (
            f'{{"turn":{{"id":0,"match_id":{match_id},"observation":{_observation(view)},'
            f'"legal_actions":{_list(action_to_message, view.legal_actions)},"seed":{seeds[step.seat]}}},'
            f'"action":{_json(action_to_message, step.action)},'
            f'"round_result":{round_results[step.round - 1]},"match_result":{match_result}}}'
        )


def _observation(view: View) -> str:
    return (
        f'{{"rules":{_json(rules_to_message, view.rules)},'
        f'"seat":{view.seat},"round":{view.round},"dealer":{view.dealer},'
        f'"hand":{_cards(view.hand)},"trump":"SUIT_{view.trump.name}","face_up":{_CARDS[view.face_up]},'
        f'"stock_size":{view.stock_size},"table":{{"leader":{view.leader},"cards":{_cards(view.table)}}},'
        f'"tricks":{_list(trick_to_message, view.tricks)},'
        f'"exchanges":{_list(exchange_to_message, view.exchanges)},'
        f'"points":[{view.points[0]},{view.points[1]}],'
        f'"rounds_won":[{view.rounds_won[0]},{view.rounds_won[1]}]}}'
    )


def _cards(cards: Iterable[Card]) -> str:
    return f"[{','.join([_CARDS[card] for card in cards])}]"


def _note(note: str) -> str:
    return json.dumps(note) if note else '""'


def _round_result(record: replay_pb2.RoundRecord) -> str:
    ended = record.HasField("result")
    return _json(game_pb2.RoundResult.FromString, record.result.SerializeToString()) if ended else "null"


@lru_cache(maxsize=2**16)
def _json(to_message: Callable[[Any], Message], value: object) -> str:
    return to_line(to_message(value))


def _list(to_message: Callable[[Any], Message], values: Iterable[object]) -> str:
    return f"[{','.join([_json(to_message, value) for value in values])}]"


def replays_in(file: io.BufferedReader, name: str) -> Iterator[replay_pb2.Replay]:
    """Those of an export. A line that is none raises UsageError."""
    for number, fields in parsed_lines(file, name):
        try:
            if isinstance(fields, str):
                raise ValueError(fields)
            yield replay_from_json(fields)
        except ValueError as error:
            raise UsageError(f"{name}, line {number}: {str(error)[:300]}") from None


def replay_from_json(fields: dict[str, Any]) -> replay_pb2.Replay:
    """From a parsed line, in any spelling that protobuf's JSON allows. Raises ValueError otherwise."""
    try:
        try:
            return _from_own_spelling(fields)
        except (KeyError, TypeError, ValueError, AttributeError):
            return json_format.ParseDict(fields, replay_pb2.Replay(), ignore_unknown_fields=True)
    except Exception as error:
        # On odd values the parser lets out more than its ParseError: TypeError, even SystemError.
        raise ValueError(str(error)) from None


def _from_own_spelling(fields: dict[str, Any]) -> replay_pb2.Replay:
    rounds = [{**record, "moves": []} for record in fields["rounds"]]
    replay = json_format.ParseDict(
        {**fields, "rounds": rounds}, replay_pb2.Replay(), ignore_unknown_fields=True
    )
    for record, written in zip(replay.rounds, fields["rounds"], strict=True):
        add = record.moves.add
        for move in written["moves"]:
            add(
                seat=move["seat"],
                action=_named_action(move["action"]["kind"], move["action"]["card"]),
                elapsed_us=move["elapsed_us"],
                note=move["note"],
                substituted=move["substituted"],
            )
    return replay


@lru_cache(maxsize=2**14)
def _named_action(kind: str, card: str) -> game_pb2.Action:
    return game_pb2.Action(kind=kind, card=card)
