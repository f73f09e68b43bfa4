import contextlib
import gzip
import os
import shutil
import tarfile
import tempfile
import time
import unicodedata
import zipfile
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brisca.config.bot_argument import parse_bot
from brisca.launching import archive_members
from brisca.launching.archive import sealed_program, unpack, unpacked
from brisca.launching.archive_members import BadArchive
from brisca.launching.snapshot import snapshot
from brisca.tournament.plan import load_plan, unpack_plan
from tests.launch.archives import ENTRY, Link, tarred, within, zipped
from tests.launch.support import play, write

ACCENTED = {**ENTRY, "datos/Álvaro añade.txt": "x"}


def bot_of(archive):
    return unpacked(parse_bot(str(archive)), archive.parent / "store")


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in Path(folder).rglob("*") if not path.is_dir())


def test_the_same_files_are_one_copy_however_they_were_packed(tmp_path):
    decomposed = {unicodedata.normalize("NFD", name): text for name, text in ACCENTED.items()}
    litter = {".git/HEAD": "x", "env/pyvenv.cfg": "", "env/bin/python": Link("/usr/bin/python3")}
    bots = [
        bot_of(zipped(tmp_path / "flat.zip", ACCENTED)),
        bot_of(zipped(tmp_path / "José.ZIP", within("Práctica 1/entrega/final", ACCENTED), "windows")),
        bot_of(zipped(tmp_path / "mac v1.2.zip", within("ana", decomposed), "macos")),
        bot_of(tarred(tmp_path / "dots.tar.gz", {"./README": "", **within("./a", ACCENTED | litter)})),
        bot_of(tarred(tmp_path / "misnamed.zip", ACCENTED)),
    ]
    assert [bot.name for bot in bots] == ["flat", "José", "mac v1.2", "dots", "misnamed"]
    assert {(bot.dir, bot.problem) for bot in bots} == {(str(*(tmp_path / "store").iterdir()), None)}
    assert files_in(bots[0].dir) == sorted(ACCENTED)
    assert bot_of(zipped(tmp_path / "other.zip", ENTRY)).dir != bots[0].dir


def test_scripts_get_their_execute_bits_back_and_inner_links_work(tmp_path):
    files = {
        "Bot.TOML": 'run = "./go"',
        "go": "#!/bin/sh\ncat near twin",
        "lib/data": "7",
        "near": Link("lib/data"),
    }
    bot = bot_of(tarred(tmp_path / "ana.tgz", files | {"twin": Link("lib/data", hard=True)}))
    assert play(bot, tmp_path / "logs") == ("exited with status 0", ["77"])
    assert not os.stat(f"{bot.dir}/lib/data").st_mode & 0o111


def test_it_is_built_once_and_then_read_only(tmp_path):
    toml = "run = 'sh -c \"cat builds\"'\nbuild = 'sh -c \"echo once >> builds\"'"
    archive = zipped(tmp_path / "ana.zip", {"bot.toml": toml})
    assert [play(bot_of(archive), tmp_path / "logs")[1] for _ in range(2)] == [["once"]] * 2
    bot = bot_of(archive)
    assert not os.stat(f"{bot.dir}/builds").st_mode & 0o222
    assert set(snapshot(bot, [tmp_path])) == {"bot.toml", "builds"}
    Path(bot.dir, "learnt.json").touch()
    assert set(sealed_program(bot)) == {"bot.toml", "builds"}


def test_a_bot_inside_a_virtual_environments_folder_is_kept(tmp_path):
    files = {"pyvenv.cfg": "", **{f"ana/{name}": text for name, text in ENTRY.items()}}
    assert files_in(bot_of(zipped(tmp_path / "ana.zip", files)).dir) == sorted(ENTRY)


def test_the_organisers_keys_outrank_those_inside(tmp_path):
    zipped(
        tmp_path / "ana.zip",
        {**ENTRY, "bot.toml": 'run = "bot.py"\nmemory = "1536MiB"\nenv = { A = 1, B = 1 }'},
    )
    tables = '[[bot]]\nrun = "ana.zip"\nmemory = "1GiB"\nenv = { A = 2 }\n[[bot]]\nrun = "ana.zip"'
    event = load_plan([str(write(tmp_path / "cup.toml", tables))], {})
    one, other = unpack_plan(event, tmp_path / "store", keep_going=False).bots
    assert (one.memory, one.env, other.memory) == (2**30, {"A": "2", "B": "1"}, 1536 * 2**20)
    assert one.dir != other.dir


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({**ENTRY, "../up": ""}, "a path that leads outside"),
        ({**ENTRY, "a\\..\\..\\up": ""}, "a path that leads outside"),
        ({**ENTRY, "/absolute": ""}, "a path that leads outside"),
        ({**ENTRY, "C:\\drive": ""}, "a path that leads outside"),
        ({**ENTRY, "out": Link("/")}, "a link that leads outside"),
        ({**ENTRY, "a/here": Link(".."), "out": Link("a/here/..")}, "a link that leads outside"),
        ({**ENTRY, "out": Link(".."), "out/through": ""}, "cannot be unpacked"),
        ({**ENTRY, "a/" * 64 + "b": ""}, "more than 64 deep"),
        ({**ENTRY, "n" * 300: ""}, "cannot be unpacked"),
        ({**ENTRY, "n" * 2000: ""}, "more than 1,024 characters"),
        (within("v1", ENTRY) | within("v2", {**ENTRY, "bot.py": ""}), 'more than one bot, in "v1" and "v2"'),
        ({"a/b/notes.pdf": ""}, "ana.zip holds no bot.toml and no program"),
        ({"a/bot.toml.txt": ""}, "ana.zip/bot.toml does not say what to run"),
        ({"inner.zip": ""}, 'holds "inner.zip", which is empty'),
        ({"bot.toml": 'run = "./Bot"', "bot": ""}, "ana.zip/Bot. Capitals matter here: write bot"),
        ({"__MACOSX/x": ""}, "holds no files"),
    ],
)
def test_a_bad_archive_has_a_reason_and_no_path_of_this_machine(tmp_path, pack, files, reason):
    problem = bot_of(pack(tmp_path / "ana.zip", files)).problem
    assert reason in problem and str(tmp_path) not in problem


def header(**fields):
    info = tarfile.TarInfo("x")
    for name, value in fields.items():
        setattr(info, name, value)
    return gzip.compress(info.tobuf() + bytes(2**16))


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda path: path.write_bytes(b""), "is empty"),
        (lambda path: path.write_bytes(b"Rar!\x1a\7"), "is not a zip"),
        (lambda path: os.truncate(zipped(path, ENTRY), 100), "damaged or cut short"),
        (lambda path: os.truncate(tarred(path, ENTRY), path.stat().st_size - 20), "damaged or cut short"),
        (lambda path: os.truncate(zipped(path, ENTRY), 2**28 + 1), "larger than 256 MiB"),
        (lambda path: zipped(path, ENTRY, method=zipfile.ZIP_BZIP2), "unusual compression"),
        (lambda path: path.write_bytes(header(size=2**31)), "more than 1,024 MiB"),
        (lambda path: path.write_bytes(header(size=2**31, type=tarfile.XHDTYPE)), "far too large"),
        (lambda path: path.write_bytes(header(type=tarfile.FIFOTYPE)), "not an ordinary file"),
    ],
)
def test_a_file_that_cannot_be_unpacked_says_why(tmp_path, make, reason):
    make(tmp_path / "ana.zip")
    assert reason in bot_of(tmp_path / "ana.zip").problem
    assert not list(tmp_path.glob("store/*"))


PATHS = st.lists(st.sampled_from([*"aabbc.", "..", "", "a\\b", "bot.toml"]), min_size=1, max_size=3).map(
    "/".join
)
CONTENTS = st.one_of(st.integers(0, 400).map(bytes), st.builds(Link, PATHS, st.booleans()))


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    st.dictionaries(PATHS.filter(bool), CONTENTS, max_size=7),
    st.sampled_from([zipped, tarred]),
    st.none() | st.tuples(st.integers(0, 2000), st.integers(1, 255)),
)
def test_no_archive_writes_outside_its_folder_or_past_a_limit(files, pack, damage):
    limits = mock.patch.multiple(archive_members, MOST_UNPACKED=600, MOST_MEMBERS=5)
    with tempfile.TemporaryDirectory() as scratch, limits:
        top = Path(scratch).resolve()
        archive, store = pack(top / "in.zip", files), top / "a/b/store"
        store.mkdir(parents=True)
        if damage:
            data = bytearray(archive.read_bytes())
            data[damage[0] % len(data)] ^= damage[1]
            archive.write_bytes(data)
        home = None
        with contextlib.suppress(BadArchive):
            home = unpack(archive, store)
        written = set(top.rglob("*")) - {archive, store, *store.parents}
        assert all(home and path.resolve().is_relative_to(home) for path in written)
        leaves = [path for path in written if path.is_symlink() or path.is_file()]
        assert (
            len(leaves) <= 5 and sum(path.stat().st_size for path in leaves if not path.is_symlink()) <= 600
        )


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_files_keep_their_times_in_order_and_none_lies_in_the_future(tmp_path, kind):
    past, future = 1_700_000_000, time.time() + 6 * 3600
    times = {"bot.toml": past, "bot": past, "old.c": past - 100, "soon.c": future, "later.c": future + 10}
    for name, seconds in times.items():
        os.utime(write(tmp_path / "ana" / name, "\x7fELF" if name == "bot" else ""), (seconds, seconds))
    home = unpack(Path(shutil.make_archive(tmp_path / "ana", kind, tmp_path / "ana")), tmp_path / "store")
    now = {name: (home / name).stat().st_mtime for name in times}
    assert (now["old.c"], now["bot.toml"]) == (past - 100, past)
    assert now["old.c"] < now["bot"] < now["bot.toml"] < now["soon.c"] < now["later.c"] <= time.time()
