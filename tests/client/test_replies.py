import pytest

from brisca.rules import BLACK_HAND
from brisca.rules.actions import ACTIONS
from brisca.v1.referee_pb2 import PlayRequest, Reply
from brisca.wire.game import action_to_message
from brisca.wire.replies import encode_action, encode_error


@pytest.mark.parametrize("turn_id", [1, 127, 128, 2**14 - 1, 2**14, 2**21, 2**28, 2**32 - 1])
def test_a_reply_is_the_bytes_that_protobuf_would_write(turn_id):
    for action in ACTIONS:
        expected = PlayRequest(replies=[Reply(turn_id=turn_id, action=action_to_message(action))])
        assert encode_action(turn_id, action) == expected.SerializeToString()


def test_notes_and_errors_are_cut_between_characters():
    joined = encode_action(1, BLACK_HAND, "€" * 100) + encode_error(2, "\ud800" + "€" * 10**6)
    noted, failed = PlayRequest.FromString(joined).replies
    assert noted.note == "€" * 66
    assert failed.error == "?" + "€" * 333
