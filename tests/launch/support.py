"""Starting small programs as bots."""

import asyncio
import os
import shutil
import time
import zipfile

import psutil
import pytest

from brisca.config.spec import BotSpec
from brisca.launching.build_limits import BuildLimits
from brisca.launching.launcher import Launcher
from brisca.launching.sandbox import Sandbox

TOKEN = "Zk3-secret-token-0123456789abcdef"

needs_bubblewrap = pytest.mark.skipif(
    not shutil.which("bwrap") and os.environ.get("CI") != "true", reason="bubblewrap is not installed"
)


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def shell(script, directory, **fields):
    directory.mkdir(parents=True, exist_ok=True)
    return BotSpec(fields.pop("name", "ana"), "command", ("sh", "-c", script), dir=str(directory), **fields)


def python(path, source, **fields):
    write(path, source)
    return BotSpec(path.stem, "python", (str(path),), **{"dir": str(path.parent), **fields})


def sandbox_in(folder, *bots, hidden=(), limits=None):
    """A sandbox that keeps its socket and its builds in `folder`."""
    return Sandbox(
        socket=folder / "socket",
        hidden=hidden,
        bots=bots,
        built=folder / "built",
        build_limits=limits or BuildLimits.usual(),
    )


async def start(launcher, spec):
    return await launcher.start(spec, address="unix:nowhere", token=TOKEN, label="seat0")


def printed(process):
    return [line.partition(" ")[2] for line in process.tail(100).splitlines()]


def play(spec, logs, sandbox=None):
    """Build and run a bot to its end. Returns how it ended and the lines that it printed."""

    async def main():
        async with Launcher(logs, sandbox=sandbox) as launcher:
            await launcher.build(spec)
            process = await start(launcher, spec)
            return await process.exited, printed(process)

    return asyncio.run(main())


async def until(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        await asyncio.sleep(0.01)
    return value


def is_dead(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def write_wheel(folder, version):
    """A package named tiny, so that pip needs no network."""
    name = f"tiny-{version}-py3-none-any.whl"
    info = f"tiny-{version}.dist-info"
    with zipfile.ZipFile(folder / name, "w") as wheel:
        wheel.writestr("tiny.py", f"VERSION = {version}")
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: tiny\nVersion: {version}\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")
    return f"--no-index\n./{name}\n"
