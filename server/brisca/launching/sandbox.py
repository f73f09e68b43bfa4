"""Runs bots and their builds under bubblewrap."""

import contextlib
import os
import platform
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import psutil

from brisca.config.spec import SANDBOX_MEMORY, BotSpec
from brisca.errors import UsageError
from brisca.launching import registries, scratch_copy, seccomp, toolchains
from brisca.launching.affinity import Affinity
from brisca.launching.build_limits import BuildLimits
from brisca.launching.command import Command, environment, past_the_shell
from brisca.launching.failure import StartFailure
from brisca.launching.foreign_files import WORK_FOLDER
from brisca.launching.limits import MOST_THREADS, LimitWatch, kernel_limits_threads
from brisca.launching.mounts import FileView, real
from brisca.launching.visibility import Visibility
from brisca.safe_text import printable

TMP_BYTES = 256 * 2**20

_MOST_OPEN_FILES = 8192
_NOBODY = "65534"
_HOME = Path("/tmp/.home")
# What package managers fetch into HOME is kept in the built folder, since a bot may need it at play.
_FETCHED = {"go": "go", ".cargo": "cargo", ".m2/repository": "maven", ".gradle": "gradle", ".nuget": "nuget"}
# The folders are made inside the sandbox, so that a link which the author left in their place cannot lead
# outside it.
_BUILD_PRELUDE = f"command -p mkdir -p {' '.join(f'{WORK_FOLDER}/{name}' for name in _FETCHED.values())}; "
# --new-session is left out. The process already has a session of its own, and killing its group must reach
# the sandbox's first process, whose death ends all the others.
_ISOLATION = ("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL", "--die-with-parent")


class Sandbox:
    """Wraps the command that plays or builds a bot in a command that runs it under bubblewrap."""

    def __init__(
        self,
        *,
        socket: Path,
        hidden: Sequence[Path],
        bots: Sequence[BotSpec],
        built: Path,
        build_limits: BuildLimits,
        cores: Sequence[int] = (),
    ) -> None:
        """Prepare a sandbox for `bots`. Raises UsageError if the sandbox does not work on this machine.

        The bots may connect to `socket`. They cannot see the paths in `hidden`, or each other's files. Each
        bot that needs a build gets a folder of its own in `built`. If `cores` are given, bots start on those
        cores.
        """
        self.built = real(built)
        self.build_limits = build_limits
        self._socket = socket.absolute()
        self._cores = cores
        self._bubblewrap = _find_bubblewrap()
        self._visibility = Visibility([*hidden, built], bots)
        _try_out(self._bubblewrap, self._visibility.system)

    def playing(self, spec: BotSpec, words: Sequence[str], contact: Mapping[str, str]) -> Command:
        view = self._visibility.of(spec, spec.run[0])
        _require_visible(spec.run[0], view)
        view.show([self._socket])
        memory = spec.memory or SANDBOX_MEMORY
        env = environment(spec, toolchains.variables(building=False)) | _memory_hints(memory)
        env |= {**spec.env, **contact}
        options = [*_scratch(TMP_BYTES, memory), *view.arguments(), *_fetched_links(spec)]
        words = past_the_shell(words, spec)
        if spec.archive:
            mounts, words = scratch_copy.mounted(real(spec.dir), words)
            options += mounts
        command = self._command(spec, words, options, env, memory, seccomp.filter_for_play())
        return replace(command, affinity=Affinity(spec.cores, self._cores))

    def source_view(self, spec: BotSpec) -> FileView:
        """Return an object that says which files the bot may see, and so which its build may be given."""
        return self._visibility.of(spec, spec.run[0])

    def building(self, source: BotSpec, home: Path, words: Sequence[str], channel: socket.socket) -> Command:
        """Return the command that runs one step of a bot's build in the sandbox.

        The step has no direct network access, and gets an empty file system of limited size at `home`. The
        script `build_entry.py` runs first, and uses the socket `channel` to have the referee copy the source
        files in and provide a proxy for downloading packages.
        """
        limits, spec = self.build_limits, source.moved_to(home)
        view = self._visibility.of(spec, words[0], toolchains.for_builds())
        if not Path(words[0]).is_relative_to(spec.dir):
            _require_visible(words[0], view)
        memory = max(limits.memory, spec.memory or 0)
        env = environment(source, toolchains.variables(building=True), home) | _memory_hints(memory)
        # Go's downloads are otherwise read-only, and make the folder hard to delete.
        env["GOFLAGS"] = f"{env.get('GOFLAGS', '')} -modcacherw".strip()
        env = registries.proxied_variables(env)
        view.add_empty_folder(home, limits.disk)
        options = [*_scratch(limits.disk, memory), *view.arguments(), *_fetched_links(spec)]
        entry = [sys.executable, "-I", "-S", str(Path(__file__).with_name("build_entry.py"))]
        authors_env = ["/usr/bin/env", "--", *(f"{key}={value}" for key, value in spec.env.items())]
        handed = os.dup(channel.fileno())
        ports = ",".join(map(str, [registries.PROXY_PORT, *registries.on_loopback(limits.registries)]))
        entry += [str(handed), registries.PROXY_HOST, ports, *authors_env]
        files = registries.proxied_settings(_HOME)
        command = self._command(
            spec, [*entry, *_step(words, spec)], options, env, memory, seccomp.filter_for_builds(), files
        )
        return replace(command, pass_fds=[*command.pass_fds, handed], affinity=Affinity(limits.cores))

    def _command(
        self,
        spec: BotSpec,
        words: Sequence[str],
        options: Sequence[str],
        env: Mapping[str, str],
        memory: int,
        call_filter: bytes,
        files: Mapping[Path, bytes] = {},
    ) -> Command:
        with contextlib.ExitStack() as on_failure:
            handed: list[int] = []

            def hand(descriptor: int) -> str:
                on_failure.callback(os.close, descriptor)
                handed.append(descriptor)
                return str(descriptor)

            reading, writing = os.pipe()
            threads = spec.threads or MOST_THREADS
            watch = on_failure.enter_context(contextlib.closing(LimitWatch(reading, memory, threads)))
            arguments = [*_ISOLATION, *options, "--json-status-fd", hand(writing)]
            arguments += ["--seccomp", hand(_holding(call_filter))]
            for place, data in files.items():
                arguments += ["--ro-bind-data", hand(_holding(data)), str(place)]
            # The variables are passed in the file of arguments, so that they never affect bubblewrap itself,
            # and so that `ps` shows no token.
            for key, value in {"HOME": str(_HOME), **env}.items():
                arguments += ["--setenv", key, value]
            start = str(real(spec.dir)) if spec.dir else "/tmp"
            arguments += ["--dir", start, "--chdir", start, "--remount-ro", "/dev", "--remount-ro", "/"]
            if any("\0" in argument for argument in arguments):
                raise StartFailure("its settings hold a NUL character")
            packed = hand(_holding(b"".join(os.fsencode(argument) + b"\0" for argument in arguments)))
            on_failure.pop_all()
        inside = ["/bin/sh", "-c", f'{_limits(threads)}exec "$@"', "sandbox", *words]
        return Command([self._bubblewrap, "--args", packed, "--", *inside], None, {}, handed, watch)


def _memory_hints(memory: int) -> dict[str, str]:
    """Return variables that tell Java, Go and Node the memory limit, or they would assume the machine's."""
    share = f"RAMPercentage={min(60 * memory / psutil.virtual_memory().total, 100):.6f}"
    return {
        "JAVA_TOOL_OPTIONS": f"-XX:Max{share} -XX:Min{share} -Duser.home={_HOME}",
        "GOMEMLIMIT": str(memory * 3 // 4),
        "NODE_OPTIONS": f"--max-old-space-size={max(16, memory * 3 // 4 // 2**20)}",
    }


def _require_visible(program: str, view: FileView) -> None:
    if os.path.isabs(program) and not view.shows(Path(program)):
        raise StartFailure(f"cannot run {program}: the sandbox does not show it; put it in the bot's folder")


def _try_out(bubblewrap: str, system: FileView) -> None:
    words = [bubblewrap, *_ISOLATION, *_scratch(TMP_BYTES, SANDBOX_MEMORY), *system.arguments()]
    try:
        with open(_holding(seccomp.filter_for_play()), "rb") as program:
            done = subprocess.run(
                [*words, "--seccomp", str(program.fileno()), "--", sys.executable, "-I", "-S", "-c", ""],
                stdin=subprocess.DEVNULL,
                pass_fds=[program.fileno()],
                capture_output=True,
                timeout=60,
            )
    except (OSError, subprocess.TimeoutExpired) as error:
        problem = str(error)
    else:
        if done.returncode == 0:
            return
        problem = done.stderr.decode(errors="replace").strip() or f"status {done.returncode}"
    raise UsageError(
        f"The sandbox does not work on this machine ({printable(problem)}). It needs bubblewrap 0.8 or "
        "later and unprivileged user namespaces, which containers and some systems switch off. "
        "See docs/fairness.md."
    )


@contextlib.contextmanager
def socket_path() -> Iterator[Path]:
    """Yield a path for the Unix socket that sandboxed bots connect to, in a private temporary folder.

    The path must be under about 100 bytes long, and must be usable in a URI.
    """
    place = None if re.fullmatch(r"[\w/.-]{1,70}", tempfile.gettempdir(), re.ASCII) else "/tmp"
    with tempfile.TemporaryDirectory(prefix="brisca-", dir=place) as folder:
        yield Path(folder, "referee")


def check_sandbox() -> None:
    """Raise UsageError if the sandbox does not work on this machine."""
    _try_out(_find_bubblewrap(), Visibility([], []).system)


def _find_bubblewrap() -> str:
    if platform.system() != "Linux":
        raise UsageError("The sandbox needs Linux.")
    found = shutil.which("bwrap")
    if not found:
        raise UsageError(
            "The sandbox needs bubblewrap, which is not installed. "
            "On Debian or Ubuntu: sudo apt install bubblewrap"
        )
    return os.path.abspath(found)


def _is_root() -> bool:
    return sys.platform == "linux" and os.getuid() == 0


def _scratch(size: int, memory: int) -> list[str]:
    return [
        # If they ran as root without root's capabilities, tar and npm would try to change files' owners, and
        # fail.
        *(("--uid", _NOBODY, "--gid", _NOBODY) if _is_root() else ()),
        *("--hostname", "localhost", "--proc", "/proc", "--dev", "/dev"),
        # /dev/shm is twice the limit on memory, so that the referee's own check stops the bot and gives a
        # reason before /dev/shm fills up.
        *("--size", str(2 * memory), "--tmpfs", "/dev/shm"),
        *("--size", str(size), "--tmpfs", "/tmp", "--dir", str(_HOME)),
    ]


def _fetched_links(spec: BotSpec) -> list[str]:
    links = [(Path(spec.dir, WORK_FOLDER, name), _HOME / place) for place, name in _FETCHED.items()]
    return [str(word) for link in links for word in ("--symlink", *link)] if spec.dir else []


def _step(words: Sequence[str], spec: BotSpec) -> list[str]:
    return ["/bin/sh", "-c", f'{_BUILD_PRELUDE}exec "$@"', "sandbox", *past_the_shell(words, spec)]


def _limits(threads: int) -> str:
    """Return the shell commands that set a sandboxed process's resource limits.

    They also make the kernel kill a bot, and not the referee, when memory runs out.
    """
    commands = "echo 1000 >/proc/self/oom_score_adj; ulimit -c 0; "
    # LimitWatch examines every open file, so a bot could otherwise slow it down by opening millions.
    commands += f"ulimit -n {_MOST_OPEN_FILES} 2>/dev/null; "
    # This limit stops a fork bomb between two of LimitWatch's measurements.
    if kernel_limits_threads():
        commands += f"{{ ulimit -u {2 * threads} || ulimit -p {2 * threads}; }} 2>/dev/null; "
    return commands


def _holding(data: bytes) -> int:
    with tempfile.TemporaryFile() as file:
        file.write(data)
        file.seek(0)
        return os.dup(file.fileno())
