"""Writes messages as JSON, with the field names of the .proto files and with zero values written out."""

import json
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import Message


def to_dict(message: Message) -> dict[str, Any]:
    return json_format.MessageToDict(
        message, preserving_proto_field_name=True, always_print_fields_with_no_presence=True
    )


def to_line(message: Message) -> str:
    """The message as one line of JSON.

    It is ASCII, so no text in it can act on a terminal or split the line.
    """
    return json.dumps(to_dict(message), separators=(",", ":"))
