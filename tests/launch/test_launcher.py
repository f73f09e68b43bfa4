import asyncio
import os
import pty
import re
import signal
import subprocess
import sys
import termios
from dataclasses import replace

import psutil
import pytest
import uvloop

from brisca.config.spec import BotSpec
from brisca.launching import build
from brisca.launching.failure import StartFailure
from brisca.launching.guardian import Guardian
from brisca.launching.launcher import Launcher
from tests.e2e.support import wait_for
from tests.launch.support import is_dead, play, printed, python, shell, start, until, write, write_wheel


@pytest.mark.parametrize(
    ("script", "ending"), [("exit 3", "exited with status 3"), ("kill -SEGV $$", "was killed by SIGSEGV")]
)
def test_an_ending_is_put_in_words(tmp_path, script, ending):
    assert play(shell(f"echo last >&2; {script}", tmp_path), tmp_path / "logs") == (ending, ["last"])


@pytest.mark.parametrize("run", [asyncio.run, uvloop.run])
def test_a_child_that_holds_the_pipe_delays_nothing_and_is_killed(tmp_path, run):
    async def main():
        async with Launcher(tmp_path / "logs") as launcher:
            process = await start(launcher, shell("sleep 999 & echo $!", tmp_path))
            assert await process.exited == "exited with status 0"
            await until(lambda: is_dead(int(printed(process)[0])))

    run(main())


def test_a_child_that_left_the_group_does_not_delay_the_ending(tmp_path):
    source = "import subprocess; print(subprocess.Popen(['sleep', '999'], start_new_session=True).pid)"
    ending, (child,) = play(python(tmp_path / "bot.py", source), tmp_path / "logs")
    os.kill(int(child), signal.SIGKILL)
    assert ending == "exited with status 0"


def test_stop_waits_for_a_bot_that_leaves_and_kills_a_frozen_one(tmp_path):
    async def main():
        async with Launcher(tmp_path / "logs") as launcher:
            leaving = await start(launcher, shell("sleep 0.1", tmp_path))
            frozen = await start(launcher, shell("kill -STOP $$", tmp_path))
            await leaving.stop(60)
            await until(lambda: psutil.Process(frozen.pid).status() == psutil.STATUS_STOPPED)
            await frozen.stop(0.01)
            return leaving.exited.result(), frozen.exited.result()

    assert asyncio.run(main()) == ("exited with status 0", "was killed by SIGKILL")


def test_leaving_the_launcher_ends_every_process_even_one_whose_start_was_cancelled(tmp_path):
    async def main():
        async with Launcher(tmp_path / "logs") as launcher:
            process = await start(launcher, shell("sleep 999", tmp_path))
            process.exited.cancel()
            starting = asyncio.create_task(start(launcher, shell("sleep 999", tmp_path)))
            await asyncio.sleep(0)
            starting.cancel()

    before = psutil.Process().children()
    asyncio.run(main())
    assert set(psutil.Process().children()) <= set(before)


REFEREE = """
import asyncio, os, pathlib, sys
from brisca.launching.launcher import Launcher
from brisca.config.spec import BotSpec

async def main():
    async with Launcher(pathlib.Path("logs")) as launcher:
        spec = BotSpec("ana", "command", tuple(sys.argv[2:]), dir=os.getcwd())
        process = await launcher.start(spec, address="", token="", label="seat0", terminal=bool(sys.argv[1]))
        print(await process.exited)

asyncio.run(main())
"""


@pytest.mark.parametrize("terminal", ["", "yes"])
def test_no_bot_or_child_outlives_a_referee_that_is_killed(tmp_path, terminal):
    script = "sleep 999 & echo $$ $! >new; mv new pids; kill -STOP $$"
    with subprocess.Popen(
        [sys.executable, "-c", REFEREE, terminal, "sh", "-c", script], cwd=tmp_path
    ) as referee:
        wait_for((tmp_path / "pids").exists)
        referee.kill()
    wait_for(lambda: all(is_dead(int(pid)) for pid in (tmp_path / "pids").read_text().split()))


def test_a_referee_killed_in_the_middle_of_a_spawn_leaves_no_bot(tmp_path):
    source = """
import os, subprocess
from brisca.launching.guardian import Guardian

class Fatal(subprocess.Popen):
    def __init__(self, words, **options):
        super().__init__(words, **options)
        if "999" in words:
            print(self.pid, flush=True)
            os.kill(os.getpid(), 9)

subprocess.Popen = Fatal
Guardian().spawn(["sleep", "999"], cwd=None, env=os.environ, stdin=None, output=subprocess.DEVNULL)
"""
    pid = int(subprocess.run([sys.executable, "-c", source], capture_output=True).stdout)
    wait_for(lambda: is_dead(pid))


def test_no_child_of_a_bot_outlives_a_referee_that_kills_its_own_children_as_ray_does(tmp_path):
    script = "sleep 999 & echo $! >new; mv new pid; wait"
    with subprocess.Popen([sys.executable, "-c", REFEREE, "", "sh", "-c", script], cwd=tmp_path) as referee:
        children = psutil.Process(referee.pid).children
        wait_for(lambda: (tmp_path / "pid").exists() and all(child.children() for child in children()))
        referee.send_signal(signal.SIGSTOP)
        for doomed in [*children(), referee]:
            doomed.kill()
    wait_for(lambda: is_dead(int((tmp_path / "pid").read_text())))


@pytest.mark.parametrize("victims", [[0], [1], [0, 1]])
def test_a_guardian_that_was_killed_costs_no_bot_its_life_or_its_guard(victims):
    guardian, before = Guardian(), set(psutil.Process().children())
    quiet = {"cwd": None, "env": os.environ, "stdin": None, "output": subprocess.DEVNULL}
    first = guardian.spawn(["cat"], **quiet | {"stdin": subprocess.PIPE, "output": subprocess.PIPE})
    (child,) = set(psutil.Process().children()) - before - {psutil.Process(first.pid)}
    family = [child, *wait_for(child.children)]
    for victim in victims:
        family[victim].kill()
    wait_for(lambda: is_dead(child.pid) and all(is_dead(family[victim].pid) for victim in victims))

    with first, guardian.spawn(["sleep", "999"], **quiet) as second:
        os.write(first.stdin.fileno(), b"alive\n")
        answer = first.stdout.readline()
        guardian.close()
        assert (answer, first.wait(), second.wait()) == (b"alive\n", -signal.SIGKILL, -signal.SIGKILL)


def test_a_bot_with_the_terminal_stops_at_a_breakpoint_and_leaves_it_as_it_was(tmp_path):
    source = "import os\nx = 6 * 7\nbreakpoint()\nos.system('stty -echo')"
    ours, theirs = pty.openpty()
    words = [sys.executable, "-c", REFEREE, "yes", sys.executable, "-c", source]
    with subprocess.Popen(
        words, cwd=tmp_path, stdin=theirs, stdout=subprocess.PIPE, stderr=theirs
    ) as referee:
        screen = b""
        for awaited, typed in ((b"(Pdb)", b"p x\n"), (b"42", b"c\n")):
            while awaited not in screen:
                screen += os.read(ours, 1000)
            os.write(ours, typed)
        assert referee.stdout.read() == b"exited with status 0\n"
    assert termios.tcgetattr(theirs)[3] & termios.ECHO
    assert not (tmp_path / "logs").exists()
    os.close(ours)
    os.close(theirs)


def test_a_bot_gets_its_own_settings_and_none_of_the_referees(tmp_path, monkeypatch):
    monkeypatch.setenv("BRISCA_TLS", "1")
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        monkeypatch.delenv(name, raising=False)
    names = ["BRISCA_ADDRESS", "BRISCA_TLS", "log.level", "PYTHONUNBUFFERED", "OPENBLAS_NUM_THREADS"]
    bot = python(tmp_path / "bot.py", f"import os; print(*map(os.environ.get, {names}))", cpus=2)
    assert play(replace(bot, env={"log.level": "4"}), tmp_path)[1] == ["unix:nowhere None 4 1 2"]
    assert play(replace(bot, env={"OMP_NUM_THREADS": "8"}), tmp_path)[1] == ["unix:nowhere None None 1 None"]


def test_a_house_bot_ignores_modules_in_the_working_directory(tmp_path, monkeypatch):
    write(tmp_path / "brisca_bot.py", "print('impostor')")
    monkeypatch.chdir(tmp_path)
    _, lines = play(BotSpec("house", "house", ("no-such-bot",)), tmp_path / "logs")
    assert "no-such-bot" in "".join(lines)


@pytest.mark.parametrize(
    ("word", "reason"),
    [
        ("no-such-program", "not installed"),
        ("./missing", "no such file"),
        ("./pipe", "no such file"),
        ("./plain", "chmod"),
        ("windows", "write ./windows"),
        ("./windows", "Windows line endings"),
    ],
)
def test_a_program_that_cannot_run_is_explained(tmp_path, word, reason):
    write(tmp_path / "plain")
    os.mkfifo(tmp_path / "pipe", 0o755)
    write(tmp_path / "windows", "#!/bin/sh\r\n").chmod(0o755)
    with pytest.raises(StartFailure, match=reason):
        play(BotSpec("ana", "command", (word,), dir=str(tmp_path)), tmp_path / "logs")


def test_a_known_problem_is_a_failure_to_start(tmp_path):
    with pytest.raises(StartFailure, match=r"^no bot\.toml$"):
        play(BotSpec("ana", "command", problem="no bot.toml"), tmp_path)


def test_a_name_never_acts_as_a_path(tmp_path):
    play(shell("true", tmp_path, name="../año"), tmp_path / "logs")
    assert [path.name for path in tmp_path.rglob("*")] == ["logs", "%2E.%2Faño.seat0.log"]


def test_a_shared_build_runs_once(tmp_path):
    spec = shell("true", tmp_path, build=("sh", "-c", "echo built >>count"))

    async def main():
        async with Launcher(tmp_path / "logs") as launcher:
            await asyncio.gather(launcher.build(spec), launcher.build(replace(spec, name="ben")))

    asyncio.run(main())
    assert (tmp_path / "count").read_text() == "built\n"


def test_a_failed_build_gives_its_status_output_and_log(tmp_path):
    with pytest.raises(StartFailure) as failure:
        play(shell("true", tmp_path, build=("sh", "-c", "echo no semicolon; exit 2")), tmp_path / "logs")
    pattern = r"the build exited with status 2 \(see logs/ana\.build\.log\):\n\S+ no semicolon"
    assert re.fullmatch(pattern, str(failure.value))


def test_a_build_has_a_time_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(build, "BUILD_SECONDS", 0.1)
    with pytest.raises(StartFailure, match="the build did not finish in 100 ms"):
        play(shell("true", tmp_path, build=("sleep", "999")), tmp_path / "logs")


def test_python_in_a_folder_has_the_kit(tmp_path):
    spec = shell("python -c 'import brisca_bot'", tmp_path, folder=True)
    assert play(spec, tmp_path / "logs") == ("exited with status 0", [])


@pytest.mark.slow
def test_requirements_get_an_environment_that_is_kept_until_they_change(tmp_path):
    folder = tmp_path / "año 1"
    source = "import importlib.util, tiny, brisca_bot; print(tiny.VERSION, importlib.util.find_spec('rich'))"
    script = python(folder / "bot.py", source, folder=True)
    write(folder / "requirements.txt", "-r more.txt")
    write(folder / "more.txt", write_wheel(folder, 1))
    assert play(script, tmp_path)[1] == ["1 None"]

    (folder / "tiny-1-py3-none-any.whl").unlink()
    assert play(shell("python bot.py; python3 bot.py", folder, folder=True), tmp_path)[1] == ["1 None"] * 2

    write(folder / "more.txt", write_wheel(folder, 2))
    assert play(script, tmp_path)[1] == ["2 None"]

    write(folder / "more.txt", "--no-index\nnot-to-be-had")
    with pytest.raises(StartFailure, match=r"(?s)installing requirements\.txt exited .*not-to-be-had"):
        play(script, tmp_path)
