"""The memory that a sandboxed bot holds outside its own heap, and the private copy of its folder."""

import pytest

from brisca.config.bot_argument import parse_bot
from brisca.launching.archive import unpacked
from tests.launch.archives import zipped
from tests.launch.support import needs_bubblewrap, play, python, sandbox_in

pytestmark = needs_bubblewrap
MIB = 2**20
OK = "exited with status 0"


def confined(spec, tmp_path):
    return play(spec, tmp_path / "logs", sandbox_in(tmp_path, spec))


@pytest.mark.parametrize(
    ("opening", "remark"),
    [
        ("os.memfd_create('table')", ""),
        ("os.open(f'/dev/shm/{number}', os.O_CREAT | os.O_RDWR)", ", which includes its shared memory"),
    ],
)
def test_memory_in_files_that_no_process_maps_counts(tmp_path, opening, remark):
    source = f"""
import os, time
for number in range(3):
    os.posix_fallocate({opening}, 0, {40 * MIB})
time.sleep(60)
"""
    ending, _ = confined(python(tmp_path / "ana/bot.py", source, memory=100 * MIB), tmp_path)
    assert ending == f"was killed for using more than its 100 MiB of memory{remark}"


@pytest.mark.parametrize("opening", ["os.memfd_create('t')", "os.open('/dev/shm/t', os.O_CREAT | os.O_RDWR)"])
def test_memory_that_is_mapped_and_shared_counts_once(tmp_path, opening):
    source = f"""
import mmap, os, time
os.ftruncate(table := {opening}, {70 * MIB})
mapped = mmap.mmap(table, 0)
child = os.fork()
mapped[::4096] = bytes(len(mapped) // 4096)
time.sleep(0.5)
if child:
    os.wait()
"""
    assert confined(python(tmp_path / "ana/bot.py", source, memory=100 * MIB), tmp_path)[0] == OK


def test_each_process_of_an_archive_writes_in_a_bounded_copy_that_ends_with_it(tmp_path):
    source = f"""
import os, sqlite3
with open("$(a b)/log", "a+") as log:
    log.write("+")
    log.seek(0)
    print(log.read())
sqlite3.connect("table.db").execute("create table moves (card)")
print(os.path.getsize("large"), os.access("large", os.W_OK))
try:
    open("flood", "wb").write(bytes({100 * MIB}))
except OSError as error:
    print(error.strerror)
"""
    files = {"bot.py": source, "$(a b)/log": "first", "large": bytes(33 * MIB)}
    bot = unpacked(parse_bot(str(zipped(tmp_path / "ana.zip", files))), tmp_path / "store")
    for _ in range(2):
        assert confined(bot, tmp_path) == (OK, ["first+", f"{33 * MIB} False", "No space left on device"])
