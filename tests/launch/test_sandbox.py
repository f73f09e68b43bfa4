import asyncio
import os
import shutil
import socket
import subprocess
import sys
from dataclasses import replace

import psutil
import pytest

import brisca
from brisca.config.spec import BotSpec
from brisca.errors import UsageError
from brisca.launching import limits
from brisca.launching.failure import StartFailure
from brisca.launching.launcher import Launcher
from tests.e2e.support import wait_for
from tests.launch.support import (
    TOKEN,
    is_dead,
    needs_bubblewrap,
    play,
    printed,
    python,
    sandbox_in,
    shell,
    start,
    until,
    write,
    write_wheel,
)

pytestmark = needs_bubblewrap

OK = "exited with status 0"
MIB = 2**20


@pytest.fixture
def confined(tmp_path):
    def run(spec, *others, hidden=()):
        sandbox = sandbox_in(tmp_path, spec, *others, hidden=hidden)
        return play(spec, tmp_path / "logs", sandbox)

    return run


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("XDG_CONFIG_HOME", "CARGO_HOME", "NPM_CONFIG_USERCONFIG"):
        monkeypatch.delenv(name, raising=False)
    return write(tmp_path / "home/diary", "private").parent


def reader(*paths):
    """A script that prints the names of those files that it can read."""
    return f"""
import pathlib
for path in map(pathlib.Path, {list(map(str, paths))}):
    try:
        path.read_bytes()
        print(path.name)
    except OSError:
        pass
"""


def test_it_refuses_without_a_bubblewrap_that_works(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UsageError, match="apt install bubblewrap"):
        sandbox_in(tmp_path)
    write(tmp_path / "bwrap", "#!/bin/sh\necho no namespaces >&2; exit 1").chmod(0o755)
    with pytest.raises(UsageError, match=r"does not work .*no namespaces"):
        sandbox_in(tmp_path)


def test_secrets_and_other_bots_are_hidden_even_inside_its_own_folder(tmp_path, confined):
    top = tmp_path / "año 1"
    names = "data ben.py cup.toml out/brisca.db runs/old/brisca.db .git/objects eva/a leo/leo.py leo/weights"
    files = [write(top / name) for name in names.split()]
    (tmp_path / "link").symlink_to(top)
    others = [
        python(top / "ben.py", ""),
        python(top / "leo/leo.py", "", dir=str(top)),
        shell("true", top / "eva", folder=True),
    ]
    ana = python(tmp_path / "link/ana.py", reader(*files, write(tmp_path / "outside")))
    assert confined(ana, *others, hidden=[top / "cup.toml", top / "out"]) == (OK, ["data"])


def test_a_bot_inside_anothers_folder_or_the_tournaments_sees_only_its_own(tmp_path, confined):
    files = [write(tmp_path / name) for name in ("out/db", "out/ben/ben", "out/ben/ana/data")]
    ana = python(tmp_path / "out/ben/ana/bot.py", reader(*files), folder=True)
    ben = shell("true", tmp_path / "out/ben", folder=True)
    assert confined(ana, ben, hidden=[tmp_path / "out"]) == (OK, ["data"])


def test_a_script_in_the_home_folder_sees_only_its_own_code(home, confined):
    write(home / "cards.py")
    ben = python(home / "ben.py", "")
    source = "import cards\nif False: import ben\n" + reader(
        home / "diary", home / "ben.py", home / "cards.py"
    )
    assert confined(python(home / "ana.py", source), ben) == (OK, ["cards.py"])


def test_a_toolchain_under_home_works_and_shows_nothing_else(home, tmp_path, confined, monkeypatch):
    write(home / ".zig/lib/version", "1.0\n")
    write(home / ".zig/bin/zig", f"#!/bin/sh\ncat {home}/.zig/lib/version").chmod(0o755)
    write(home / ".cargo/bin/cargo", "#!/bin/sh\necho cargo").chmod(0o755)
    write(home / ".cargo/credentials.toml", "private")
    monkeypatch.setenv("PATH", f"{home}/.zig/bin:{home}/.cargo/bin:{home}:{os.environ['PATH']}")
    script = f"zig; cargo; cat {home}/diary {home}/.cargo/credentials.toml 2>/dev/null"
    assert confined(shell(script, tmp_path / "ana"))[1] == ["1.0", "cargo"]


def test_of_the_referees_checkout_only_the_packages_are_shown(tmp_path, confined):
    source = "import brisca_bot\n" + reader(brisca.__file__, __file__)
    assert confined(python(tmp_path / "ana/bot.py", source)) == (OK, ["__init__.py"])


def test_an_author_cannot_widen_the_view(tmp_path, confined):
    secret = write(tmp_path / "elsewhere/bin/tool", "#!/bin/sh\necho seen")
    secret.chmod(0o755)
    spec = shell(f"cat link {secret} 2>/dev/null", tmp_path / "ana", folder=True)
    (tmp_path / "ana/link").symlink_to(secret)
    assert confined(replace(spec, env={"PATH": f"{secret.parent}:/usr/bin:/bin"}))[1] == []
    for program in (secret, tmp_path / "ana/link"):
        with pytest.raises(StartFailure, match="the sandbox does not show it"):
            confined(replace(spec, run=(str(program),)))


def test_an_authors_variables_act_only_inside(tmp_path, confined):
    """With these, the loader writes a file as each program starts."""
    spec = shell("true", tmp_path / "ana", env={"LD_DEBUG": "libs", "LD_DEBUG_OUTPUT": f"{tmp_path}/loader"})
    assert confined(spec)[0] == OK
    assert list(tmp_path.glob("loader*")) == []


def test_the_environment_is_clean_and_no_other_process_is_seen(tmp_path, confined, monkeypatch):
    monkeypatch.setenv("CLOUD_PASSWORD", "private")
    monkeypatch.setenv("HTTPS_PROXY", "private")
    script = "echo $DEPTH; cat /proc/[0-9]*/environ 2>/dev/null | grep -ac private; cd /proc; echo [0-9]*"
    assert confined(shell(script, tmp_path / "ana", env={"DEPTH": "4"}))[1] == ["4", "0", "1 2"]


def test_it_writes_only_to_scratch_space_which_is_bounded_and_private(tmp_path, confined):
    script = f"""
for folder in . / /dev /usr {sys.prefix}/lib /tmp /dev/shm ~; do test -w $folder && echo $folder; done
cat /tmp/note 2>/dev/null; echo left >/tmp/note
for folder in /tmp /dev/shm; do echo $(($(stat -f -c '%b * %S' $folder) / {MIB})); done
"""
    for _ in range(2):
        assert confined(shell(script, tmp_path / "ana"))[1] == [
            "/tmp",
            "/dev/shm",
            "/tmp/.home",
            "256",
            "4096",
        ]


def test_a_build_has_no_network_and_a_bot_only_the_referees_socket(tmp_path, confined, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(socket.AF_UNIX) as referee:
        referee.bind("socket")
        referee.listen()
        source = f"""
import os, socket
os.chdir({str(tmp_path)!r})
tcp = socket.socket().connect_ex({tcp.getsockname()})
unix = socket.socket(socket.AF_UNIX).connect_ex("socket")
print("tcp" * (not tcp) + "unix" * (not unix) or "nothing")
"""
        spec = python(tmp_path / "ana/bot.py", source, build=(sys.executable, "bot.py"))
        assert confined(spec) == (OK, ["unix"])
    assert "Z nothing\n" in (tmp_path / "logs/bot.build.log").read_text()


def test_a_build_writes_only_to_a_copy_of_its_own_files(tmp_path, confined):
    ben = shell("true", tmp_path / "ana/ben", folder=True)
    (tmp_path / "victim").mkdir()
    (tmp_path / "ana/.brisca").symlink_to(tmp_path / "victim")
    build = ("sh", "-c", "touch made ben/planted ../planted; rm mine; true")
    write(tmp_path / "ana/mine").chmod(0o600)
    write(tmp_path / "ana/.venv/pyvenv.cfg")
    before = sorted((path, path.lstat().st_mode) for path in (tmp_path / "ana").rglob("*"))
    assert confined(shell("ls", tmp_path / "ana", folder=True, build=build), ben)[1] == ["made"]
    assert sorted((path, path.lstat().st_mode) for path in (tmp_path / "ana").rglob("*")) == before
    [built] = (tmp_path / "built").iterdir()
    assert {path.name for path in built.iterdir()} == {"made", ".brisca", ".brisca-built-from"}
    assert [*tmp_path.rglob("planted"), *(tmp_path / "victim").iterdir()] == []


def test_a_build_gets_registry_settings_without_log_ins_and_keeps_what_it_fetches(
    home, tmp_path, confined, monkeypatch
):
    monkeypatch.setenv("https_proxy", "the-proxy")
    monkeypatch.setenv("NPM_TOKEN", "private")
    monkeypatch.setenv("SSL_CERT_FILE", str(write(home / "ca.pem", "the-authority\n")))
    write(home / ".npmrc", "registry=the-npm\n//registry.example/:_authToken=private\n")
    write(
        home / ".m2/settings.xml",
        "<settings><mirrors>the-maven</mirrors><servers>\nprivate</servers></settings>",
    )
    script = "exec >~/.m2/repository/got; echo $https_proxy $NPM_TOKEN; cat $SSL_CERT_FILE ~/.npmrc ~/.m2/*l"
    spec = shell("cat ~/.m2/repository/got", tmp_path / "ana", folder=True, build=("sh", "-c", script))
    output = " ".join(confined(spec)[1])
    assert output.split()[:3] == ["http://127.0.0.1:3128", "the-authority", "registry=the-npm"]
    assert "<mirrors>the-maven</mirrors>" in output and "private" not in output


def test_endings_read_as_they_do_outside(tmp_path, confined):
    assert confined(shell("exit 3", tmp_path / "ana"))[0] == "exited with status 3"
    assert confined(shell("kill -SEGV $$", tmp_path / "ana"))[0] == "was killed by SIGSEGV"


def test_the_memory_limit_covers_all_its_processes_together(tmp_path, confined):
    source = f"import os, time\nos.fork(); os.fork()\ndata = b'x' * {30 * MIB}\ntime.sleep(60)"
    ending, _ = confined(python(tmp_path / "ana/bot.py", source, memory=100 * MIB))
    assert ending == "was killed for using more than its 100 MiB of memory"


def test_reserved_and_shared_memory_is_not_charged_over_again(tmp_path, confined):
    source = f"""
import mmap, os, time
reserved = mmap.mmap(-1, 2**30, mmap.MAP_PRIVATE)
data = b"x" * {40 * MIB}
os.fork(); os.fork()
time.sleep(0.5)
"""
    assert confined(python(tmp_path / "ana/bot.py", source, memory=100 * MIB))[0] == OK


def test_threads_are_limited(tmp_path, confined):
    source = """
import threading, time
threading.stack_size(2**16)
for _ in range(1100):
    threading.Thread(target=time.sleep, args=(60,)).start()
"""
    assert "more than 1,024 processes and threads" in confined(python(tmp_path / "ana/bot.py", source))[0]


def test_a_flood_of_processes_is_stopped_between_measurements_where_the_kernel_has_no_limit(
    tmp_path, confined, monkeypatch
):
    monkeypatch.setattr(limits, "kernel_limits_threads", lambda: False)
    # With these values, the second regular measurement would come long after the bot has ended.
    monkeypatch.setattr(limits, "_FILL_RATE", 1)
    monkeypatch.setattr(limits, "_SLOWEST", 600)
    source = """
import subprocess, time
time.sleep(0.5)
subprocess.run("for i in $(seq 1800); do sleep 20 & done; wait", shell=True)
"""
    assert "more than 1,024 processes and threads" in confined(python(tmp_path / "ana/bot.py", source))[0]


def test_a_kill_reaches_a_child_in_its_own_session_and_no_command_line_has_the_token(tmp_path):
    async def main():
        sandbox = sandbox_in(tmp_path)
        async with Launcher(tmp_path / "logs", sandbox=sandbox) as launcher:
            process = await start(launcher, shell("setsid sh -c 'echo up; exec sleep 999'", tmp_path / "ana"))
            await until(lambda: printed(process))
            family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
            assert len(family) >= 3
            assert not any(TOKEN in " ".join(member.cmdline()) for member in family)
            process.kill()
            await until(lambda: all(is_dead(member.pid) for member in family))

    asyncio.run(main())


def test_a_child_in_its_own_session_dies_with_a_referee_that_is_killed(tmp_path):
    source = """
import asyncio, pathlib
from brisca.launching.build_limits import BuildLimits
from brisca.launching.launcher import Launcher
from brisca.launching.sandbox import Sandbox
from brisca.config.spec import BotSpec

async def main():
    here = pathlib.Path.cwd()
    places = {"socket": here / "socket", "built": here / "built"}
    sandbox = Sandbox(hidden=[], bots=[], build_limits=BuildLimits.usual(), **places)
    async with Launcher(here, sandbox=sandbox) as launcher:
        spec = BotSpec("ana", "command", ("setsid", "-w", "sh", "-c", "echo up; sleep 999"), dir=str(here))
        await (await launcher.start(spec, address="", token="", label="seat0")).exited

asyncio.run(main())
"""
    log = write(tmp_path / "ana.seat0.log")
    with subprocess.Popen([sys.executable, "-c", source], cwd=tmp_path) as referee:
        wait_for(lambda: "Z up" in log.read_text())
        family = psutil.Process(referee.pid).children(recursive=True)
        referee.kill()
    assert len(family) >= 4
    wait_for(lambda: all(is_dead(member.pid) for member in family))


@pytest.mark.slow
def test_requirements_are_installed_inside(tmp_path, confined):
    spec = python(tmp_path / "año 1/bot.py", "import brisca_bot, tiny; print(tiny.VERSION)", folder=True)
    write(tmp_path / "año 1/requirements.txt", write_wheel(tmp_path / "año 1", 1))
    assert confined(spec) == (OK, ["1"])


GARBAGE = {
    "node": (
        "a.js",
        (),
        ("node", "a.js"),
        "for (let i = 0; i < 2000; i++) a = Array(1e5).fill(i)",
    ),
    "javac": (
        "A.java",
        ("javac", "A.java"),
        ("java", "A"),
        "class A { static Object a; public static void main(String[] w) {"
        " for (int i = 0; i < 20000; i++) a = new byte[100000]; } }",
    ),
    "go": (
        "a.go",
        ("go", "build", "a.go"),
        ("./a",),
        "package main\nvar a []byte\nfunc main() { for i := 0; i < 20000; i++ { a = make([]byte, 100000) } }",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("tool", GARBAGE)
def test_runtimes_that_reserve_much_live_within_a_small_limit(tmp_path, confined, tool):
    if not shutil.which(tool) and os.environ.get("CI") != "true":
        pytest.skip(f"{tool} is not installed")
    name, build, run, source = GARBAGE[tool]
    folder = write(tmp_path / "ana" / name, source).parent
    spec = BotSpec("ana", "command", run, dir=str(folder), folder=True, build=build, memory=200 * MIB)
    assert confined(spec)[0] == OK


SIGNALLER = """
import ctypes, fcntl, os, select, signal, struct, time

libc = ctypes.CDLL(None)
signal.signal(signal.SIGIO, signal.SIG_IGN)
opened = lambda name: os.open(name, os.O_RDONLY | os.O_NONBLOCK)
region = lambda kind: struct.pack("hhqqi4x", kind, 0, 7, 1, 0)


def is_locked(name):
    return fcntl.fcntl(opened(name), fcntl.F_GETLK, region(fcntl.F_WRLCK)) != region(fcntl.F_UNLCK)


def is_flocked():
    try:
        fcntl.flock(opened("flock"), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return True


def attempt(name, act):
    try:
        if act():
            print(name)
    except OSError:
        pass


if os.environ["ROLE"] == "first":
    fcntl.fcntl(opened("posix"), fcntl.F_SETLK, region(fcntl.F_RDLCK))
    fcntl.fcntl(opened("ofd"), fcntl.F_OFD_SETLK, region(fcntl.F_RDLCK))
    fcntl.flock(opened("flock"), fcntl.LOCK_SH)
    attempt("lease", lambda: fcntl.fcntl(opened("lease"), fcntl.F_SETLEASE, fcntl.F_RDLCK) == 0)
    attempt("dnotify", lambda: fcntl.fcntl(opened("."), fcntl.F_NOTIFY, fcntl.DN_ACCESS) == 0)
    attempt("", lambda: os.write(os.open("deep/pipe", os.O_RDWR), b"7e") < 0)
    watcher = libc.inotify_init()
    libc.inotify_add_watch(watcher, b"watched", 0x20)
    opened("watched")
    attempt("inotify", lambda: select.select([watcher], [], [], 0)[0])
    scratch = os.memfd_create("scratch")
    attempt("times", lambda: os.utime(scratch, (7, 7)) or os.stat(scratch).st_mtime == 7)
    print("ready")
    time.sleep(120)
attempt("posix", lambda: is_locked("posix"))
attempt("ofd", lambda: is_locked("ofd"))
attempt("flock", is_flocked)
attempt("pipe", lambda: os.read(opened("deep/pipe"), 2) == b"7e")
"""


@pytest.mark.parametrize("sandboxed", [True, False])
def test_only_the_sandbox_keeps_two_processes_of_a_bot_from_signalling_through_its_files(tmp_path, sandboxed):
    spec = python(tmp_path / "ana/bot.py", SIGNALLER, folder=True)
    for name in ("posix", "ofd", "flock", "lease", "watched", "deep/file"):
        write(tmp_path / "ana" / name)
    os.mkfifo(tmp_path / "ana/deep/pipe")

    async def main():
        sandbox = sandbox_in(tmp_path, spec) if sandboxed else None
        async with Launcher(tmp_path / "logs", sandbox=sandbox) as launcher:
            first = await start(launcher, replace(spec, env={"ROLE": "first"}))
            await until(lambda: "ready" in printed(first) or first.exited.done())
            second = await start(launcher, replace(spec, env={"ROLE": "second"}))
            assert await second.exited == OK
            return {*printed(first), *printed(second)}

    channels = {"posix", "ofd", "flock", "lease", "dnotify", "inotify", "pipe", "times"}
    assert asyncio.run(main()) == {"ready"} | (set() if sandboxed else channels)


def test_a_library_that_locks_its_files_still_works(tmp_path, confined):
    source = "import sqlite3\nprint(sqlite3.connect('/tmp/db').execute('CREATE TABLE t (c)').fetchall())"
    assert confined(python(tmp_path / "ana/bot.py", source)) == (OK, ["[]"])


def test_in_a_shared_folder_a_bot_is_denied_the_modules_that_only_its_rivals_import(tmp_path, confined):
    names = "common.py bens.py kit/__init__.py kit/weights __pycache__/bens.pyc unclaimed.py"
    files = [write(tmp_path / "class" / name) for name in names.split()]
    ben = python(tmp_path / "class/ben.py", "import common, bens, kit")
    ana = python(tmp_path / "class/ana.py", "if False: import common\n" + reader(*files))
    assert confined(ana, ben) == (OK, ["common.py", "unclaimed.py"])
    in_one_dir = [replace(bot, folder=True) for bot in (ana, ben)]
    assert confined(*in_one_dir) == (OK, ["common.py", "unclaimed.py"])
