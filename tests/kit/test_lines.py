import json

from brisca.wire.json import to_dict
from brisca.wire.turn_json import turn_line
from brisca.wire.turns import turn_to_message
from tests.rules.playing import worked_views


def test_a_line_has_every_field_as_protobuf_writes_it():
    for number, view in enumerate(worked_views()):
        turn = turn_to_message(view, 'a "ñ"\n', number)
        if number % 2:
            turn.clock.move_ms = number
        line = turn_line(turn)
        assert json.loads(line) == to_dict(turn)
        assert line.isascii() and "\n" not in line
