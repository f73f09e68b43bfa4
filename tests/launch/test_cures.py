import pytest

from brisca.config.bot_argument import parse_bot
from brisca.errors import UsageError
from brisca.launching.cures import LEFT_BEFORE_HELLO, cure_for
from brisca.launching.requirements import installable
from tests.launch.support import write

MISSING = "FileNotFoundError: [Errno 2] No such file or directory: '{}'"


@pytest.fixture
def course(tmp_path, monkeypatch):
    for name in ("bots/ana.py", "bots/model.json", "bots/queue.py", "bo/bot.py", "shared.csv", "tools.py"):
        write(tmp_path / name)
    write(tmp_path / "bo/bot.toml", 'run = "bot.py"')
    write(tmp_path / "bo/data/weights.npy")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("bot", "sandboxed", "last_words", "cure"),
    [
        ("bots/ana.py", False, MISSING.format("model.json"), "model.json is in another folder"),
        ("bots/ana.py", False, f"failed: {MISSING.format('model.json')} (ana.py, line 3)", "another folder"),
        ("bots/ana.py", False, "java.io.FileNotFoundException: model.json (No such file)", "another folder"),
        ("bo", False, MISSING.format("shared.csv"), "starts in its own folder"),
        ("bo", True, MISSING.format("../shared.csv"), "The sandbox hides ../shared.csv"),
        (
            "bo",
            True,
            "/bin/sh: 1: cannot open ../shared.csv: No such file",
            "The sandbox hides ../shared.csv",
        ),
        ("bo", True, "ModuleNotFoundError: No module named 'tools'", "The sandbox hides tools"),
        ("bo", True, "OSError: [Errno 30] Read-only file system: 'log'", "Write to the temporary folder"),
        ("bo", True, "sqlite3.OperationalError: attempt to write a readonly database", "for reading only"),
        ("bo", True, MISSING.format("Data/Weights.npy"), "Write data/weights.npy in place of"),
        ("bo", True, MISSING.format("data\\\\weights.npy"), "Write data/weights.npy instead"),
        ("bo", True, "ModuleNotFoundError: No module named 'Bot'", "Import it as bot"),
        ("bo", True, "ModuleNotFoundError: No module named 'google.colab'", "only in Colab"),
        ("bo", False, "ModuleNotFoundError: No module named 'torch'", "list it in its requirements.txt"),
        ("bo", False, "ModuleNotFoundError: No module named 'tools'", "is in the folder above"),
        ("bo", False, "ModuleNotFoundError: No module named '_tkinter'", "this machine's Python lacks"),
        ("bots/ana.py", False, "ImportError: cannot import name 'mine' from 'queue'", "Rename queue.py"),
    ],
)
def test_a_known_cause_has_its_cure(course, bot, sandboxed, last_words, cure):
    assert cure in cure_for(parse_bot(bot), last_words, sandboxed=sandboxed)


@pytest.mark.parametrize("sandboxed", [False, True])
@pytest.mark.parametrize(
    "last_words",
    [
        "",
        MISSING.format("nowhere.json"),
        "ZeroDivisionError",
        "AttributeError: module 'json' has no attribute 'x'",
    ],
)
@pytest.mark.parametrize("bot", ["bo", "bots/ana.py"])
def test_an_unknown_cause_has_none(course, bot, last_words, sandboxed):
    assert cure_for(parse_bot(bot), last_words, sandboxed=sandboxed) == ""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    "own",
    [
        "brisca-referee==0.1.0",
        "brisca_bot",
        "Brisca_Referee @ file:///home/student/brisca-referee",
        "brisca-referee==0.1.0 \\\r\n    --hash=sha256:00",
        "-e git+https://example.org/x.git@1234#egg=brisca_referee",
        "# Editable install with no version control (brisca-referee==0.1.0)\r\n-e c:\\users\\ana\\referee",
    ],
)
def test_the_referees_own_requirement_is_skipped(tmp_path, own, encoding):
    write(tmp_path / "more/extra.txt", "-r ../requirements.txt\nbrisca-referee-tools  # another package")
    (tmp_path / "requirements.txt").write_bytes(f"{own}\r\ntiny==1\r\n-r more/extra.txt\r\n".encode(encoding))
    assert list(installable(tmp_path / "requirements.txt")) == ["tiny==1", "brisca-referee-tools"]


def test_a_requirement_from_the_authors_own_disk_is_explained(tmp_path):
    with pytest.raises(UsageError, match="Write numpy==VERSION"):
        list(installable(write(tmp_path / "requirements.txt", "numpy @ file:///croot/numpy_17/work")))


def test_an_included_file_may_be_quoted(tmp_path):
    write(tmp_path / "my list.txt", "numpy")
    assert list(installable(write(tmp_path / "requirements.txt", '-r "my list.txt"'))) == ["numpy"]


def test_a_package_that_exists_only_for_another_system_is_skipped(tmp_path):
    frozen = write(tmp_path / "requirements.txt", "PyWin32==306\nwindows_curses\npywin32-ctypes==0.2\nnumpy")
    assert list(installable(frozen)) == ["pywin32-ctypes==0.2", "numpy"]


@pytest.mark.parametrize(
    ("source", "cure"),
    [
        ("from brisca_bot import run", "run(choose)"),
        ("def choose(turn): ...", "run(choose)"),
        ("import sys\ndef choose(turn): sys.stdin", "stdio:"),
    ],
)
def test_a_python_bot_that_ends_without_playing_is_told_what_is_missing(tmp_path, source, cure):
    bot = parse_bot(str(write(tmp_path / "bot.py", source)))
    assert cure in cure_for(bot, LEFT_BEFORE_HELLO, sandboxed=False)
    assert cure_for(bot, "exited with status 1 before it said hello", sandboxed=False) == ""


@pytest.mark.parametrize(("pointer", "is_named"), [("weights.npy", True), ("report.pdf", False)])
def test_a_git_lfs_pointer_is_named_if_the_bot_uses_that_file(tmp_path, pointer, is_named):
    write(tmp_path / pointer, "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n")
    bot = parse_bot(str(write(tmp_path / "bot.py", "load('weights.npy')")))
    assert (f"{pointer} is a Git LFS pointer" in cure_for(bot, "ValueError", sandboxed=True)) == is_named
