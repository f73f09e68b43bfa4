"""Writes replays and turns as JSON Lines, and reads replays back from such lines.

Each line is equivalent to what `brisca.wire.json.to_line` would write. Protobuf's JSON code is slow, and
actions and round results repeat, so each of them is converted once and cached.
"""

import io
import json
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import Message

from brisca.errors import UsageError
from brisca.match.positions import walk
from brisca.records.export_file import parsed_lines
from brisca.rules import view_of
from brisca.v1 import game_pb2, referee_pb2, replay_pb2
from brisca.wire.encoder import TurnEncoder
from brisca.wire.game import action_to_message
from brisca.wire.json import to_line
from brisca.wire.turn_json import turn_line
from brisca.wire.turns import seat_seed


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
    """Yield a JSON line for each move of the replay that a bot chose itself, with the turn that it saw.

    If `bot` is given, only the moves of the bot with that name are included.
    """
    match_result = to_line(replay.result)
    seeds = [seat_seed(replay.deal_key, seat) for seat in range(len(replay.seats))]
    encoder = TurnEncoder(replay.match_id, seeds)
    wanted = [bot in (None, name) for name in replay.seats]
    round_results = [_round_result(record) for record in replay.rounds]
    for step in walk(replay):
        if step.move is None or step.move.substituted or not wanted[step.seat]:
            continue
        turn = referee_pb2.Turn.FromString(encoder.encode(view_of(step.match, step.seat)))
        yield (
            f'{{"turn":{turn_line(turn)},'
            f'"action":{_json(action_to_message, step.action)},'
            f'"round_result":{round_results[step.round - 1]},"match_result":{match_result}}}'
        )


def _note(note: str) -> str:
    return json.dumps(note) if note else '""'


def _round_result(record: replay_pb2.RoundRecord) -> str:
    ended = record.HasField("result")
    return _json(game_pb2.RoundResult.FromString, record.result.SerializeToString()) if ended else "null"


@lru_cache(maxsize=2**16)
def _json(to_message: Callable[[Any], Message], value: object) -> str:
    return to_line(to_message(value))


def replays_in(file: io.BufferedReader, name: str) -> Iterator[replay_pb2.Replay]:
    """Yield the replays in an exported file, and raise UsageError at a line that is not a replay."""
    for number, fields in parsed_lines(file, name):
        try:
            if isinstance(fields, str):
                raise ValueError(fields)
            yield replay_from_json(fields)
        except ValueError as error:
            raise UsageError(f"{name}, line {number}: {str(error)[:300]}") from None


def replay_from_json(fields: dict[str, Any]) -> replay_pb2.Replay:
    """Convert a parsed JSON line to a replay, or raise ValueError if it is not one.

    Every spelling that protobuf's JSON mapping allows is accepted.
    """
    try:
        try:
            return _from_own_spelling(fields)
        except (KeyError, TypeError, ValueError, AttributeError):
            return json_format.ParseDict(fields, replay_pb2.Replay(), ignore_unknown_fields=True)
    except Exception as error:
        # On odd values, protobuf's parser raises not only ParseError but also TypeError and even SystemError.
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
