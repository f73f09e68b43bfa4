"""What was stored in format 1 opens whole. Its files are never made again."""

import gzip
import json
from pathlib import Path

import pytest
from google.protobuf.json_format import ParseDict

from brisca.errors import BriscaError
from brisca.records.compression import unpack_replay
from brisca.v1.replay_pb2 import Replay
from tests.e2e.support import brisca, replays

FORMAT_1 = Path(__file__).with_name("format1")
FINGERPRINT = "8a043dbd69b86d0a08790855c01135870c0ab670e23aa6da2b93df2a0d14397d"


def test_a_database_of_schema_1_gives_its_standings_and_replays(tmp_path):
    (tmp_path / "brisca.db").write_bytes(gzip.decompress((FORMAT_1 / "brisca.db.gz").read_bytes()))
    summary = json.loads(brisca("resume", tmp_path, "--json").stdout)
    assert (summary["state"], summary["matches"], summary["fingerprint"]) == ("finished", 6, FINGERPRINT)
    exported = (FORMAT_1 / "replays.jsonl").read_text().splitlines()
    for now, then in zip(replays(tmp_path), map(json.loads, exported), strict=True):
        assert then.items() <= now.items()


def test_an_export_of_format_1_verifies():
    assert FINGERPRINT in brisca("verify", FORMAT_1 / "replays.jsonl").stdout


def test_a_replay_compressed_with_the_dictionary_opens():
    first = json.loads((FORMAT_1 / "replays.jsonl").read_text().splitlines()[0])
    stored = (FORMAT_1 / "first-replay.zlib").read_bytes()
    assert unpack_replay(stored) == ParseDict(first, Replay())
    with pytest.raises(BriscaError, match="damaged"):
        unpack_replay(stored[:-1])
