"""The bridge between a referee and a program that reads and writes JSON lines."""

import json
import math
import shlex
from collections.abc import Sequence
from functools import lru_cache

from google.protobuf import json_format

from brisca.rules import Action
from brisca.v1 import game_pb2, referee_pb2
from brisca.wire.game import MalformedAction, action_from_message
from brisca.wire.json import to_line
from brisca.wire.replies import encode_action, encode_error
from brisca.wire.turn_json import turn_line
from brisca_bot.program import LOG_ELSEWHERE, Misbehaved, Program, quote
from brisca_bot.runner import MATCHES_AT_ONCE, require_referee, serve

_JSON = json.JSONDecoder(strict=False)
_INDEXES = {b"%d" % index: index for index in range(5)}
"""Maps the usual answers of a bot's program, b"0" to b"4", to integers.

A lookup is quicker than parsing JSON.
"""


def bridge(command: Sequence[str]) -> None:
    """Run `command` as a bot, passing the referee's requests for moves to it and its answers back.

    Return when the referee has no more matches for it.
    """
    require_referee(shlex.quote(f"stdio:{shlex.join(command)}"))
    program = Program(command)

    def answer(turn: referee_pb2.Turn) -> bytes:
        nonlocal program
        try:
            line = program.ask(turn_line(turn).encode() + b"\n", _time_for(turn))
            return encode_action(turn.id, *read_answer(line, turn))
        except Misbehaved as error:
            # The program's real answer may still come, and be taken for the next turn's. A new process rules
            # that out.
            program.kill()
            program = Program(command)
            return encode_error(turn.id, str(error))

    try:
        program.wait_until_reading()
        serve(referee_pb2.Hello(matches_at_once=MATCHES_AT_ONCE), lambda turns: map(answer, turns))
    finally:
        program.finish()


def _time_for(turn: referee_pb2.Turn) -> float:
    """The seconds that the referee allows for this turn."""
    return (turn.clock.move_ms + turn.clock.bank_ms) / 1000 if turn.HasField("clock") else math.inf


def read_answer(line: bytes, turn: referee_pb2.Turn) -> tuple[Action, str]:
    """Parse a program's answer into an action and a note. The referee decides whether the action is legal."""
    try:
        # A note may be in any encoding, or hold a raw tab. Neither makes the move unclear.
        answer = _INDEXES[line] if line in _INDEXES else _JSON.decode(line.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        answer = None
    if type(answer) is int:
        if not 0 <= answer < len(turn.legal_actions):
            last = len(turn.legal_actions) - 1
            raise Misbehaved(f"the program answered {quote(line)}, but legal_actions runs from 0 to {last}")
        return action_from_message(turn.legal_actions[answer]), ""
    if not isinstance(answer, dict):
        printed = quote(line) if line.strip() else "an empty line"
        raise Misbehaved(
            f"the program printed {printed}, which is neither an index nor a JSON action: {LOG_ELSEWHERE}"
        )
    note = answer.pop("note", None)
    if note is not None and not isinstance(note, str):
        note = json.dumps(note)
    try:
        return _action_in(json.dumps(answer)), note or ""
    except (json_format.ParseError, MalformedAction, OverflowError, RecursionError):
        example = to_line(turn.legal_actions[0])
        raise Misbehaved(
            f"the program answered {quote(line)}, which is not an action: "
            f"copy one from legal_actions, such as {example}"
        ) from None


@lru_cache(maxsize=1024)
def _action_in(text: str) -> Action:
    return action_from_message(json_format.ParseDict(json.loads(text), game_pb2.Action()))
