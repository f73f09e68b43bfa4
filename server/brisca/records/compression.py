"""Compresses and decompresses stored replays, which are zlib streams with a preset dictionary.

A short replay has little in it that repeats, so the dictionary holds what all replays have in common. Stored
replays cannot be read without the dictionary, so never change a byte of it.
"""

import zlib

from google.protobuf.message import DecodeError

from brisca.errors import BriscaError
from brisca.v1 import replay_pb2
from brisca.wire.varints import varint


def _play(seat: bytes, card: int, time_bytes: int) -> bytes:
    """Return the bytes with which an encoded Move that plays `card` begins, up to the value of its time."""
    action = b"\x08\x01\x10" + varint(card)
    move = seat + b"\x12" + varint(len(action)) + action + b"\x18"
    return b"\x0a" + varint(len(move) + time_bytes) + move


_PLAYS = b"".join(
    _play(seat, 100 * suit + number, time_bytes)
    for time_bytes in (2, 1)
    for seat in (b"\x08\x01", b"")
    for suit in (1, 2, 3, 4)
    for number in (1, 2, 3, 4, 5, 6, 7, 10, 11, 12)
)
_RESULTS = bytes.fromhex("5208080110001a020100 580162 5208080110011a020001 580262 68017a0c08 0a12061202")
_USUAL_RULES_AND_CLOCK = bytes.fromhex("1a06 0802 1003 1801 2206 08e807 10904e 2a")
_DICTIONARY = _PLAYS + _RESULTS + _USUAL_RULES_AND_CLOCK


_MOST_BYTES = 2**27


def compress(replay: bytes) -> bytes:
    compressor = zlib.compressobj(zdict=_DICTIONARY)
    return compressor.compress(replay) + compressor.flush()


def unpack_replay(data: bytes) -> replay_pb2.Replay:
    decompressor = zlib.decompressobj(zdict=_DICTIONARY)
    try:
        replay = decompressor.decompress(data, _MOST_BYTES)
        if not decompressor.eof:
            raise zlib.error("it is cut short, or far too long")
        return replay_pb2.Replay.FromString(replay)
    except (zlib.error, DecodeError) as error:
        raise BriscaError(f"a stored replay is damaged ({error})") from None
