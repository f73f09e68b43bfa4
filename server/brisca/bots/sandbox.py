"""Bots and builds under bubblewrap."""

import contextlib
import os
import platform
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import psutil

from brisca.bots import registries, toolchains
from brisca.bots.affinity import Affinity, seccomp_filter
from brisca.bots.command import Command, environment, past_the_shell
from brisca.bots.failure import StartFailure
from brisca.bots.limits import MOST_THREADS, LimitWatch
from brisca.bots.mounts import Access, View, real
from brisca.bots.program import main_file, program_files
from brisca.bots.python_env import WORK_FOLDER
from brisca.config.spec import BotSpec
from brisca.errors import UsageError
from brisca.text import printable

MEMORY = 2 * 2**30
TMP_BYTES = 256 * 2**20
BUILD_MEMORY = 8 * 2**30
BUILD_TMP_BYTES = 4 * 2**30

_SHM_BYTES = 64 * 2**20
_NOBODY = "65534"
_HOME = Path("/tmp/.home")
# What package managers fetch into HOME is kept in the bot's folder, for its next build and for play.
_FETCHED = {"go": "go", ".cargo": "cargo", ".m2/repository": "maven", ".gradle": "gradle", ".nuget": "nuget"}
_CACHES = {".cache": "cache", ".npm": "npm"}
CACHE_FOLDERS = frozenset(f"{WORK_FOLDER}/{name}" for name in _CACHES.values())
# Made from inside, where a link that the author left in their place leads nowhere.
_BUILD_PRELUDE = (
    f"command -p mkdir -p {' '.join(f'{WORK_FOLDER}/{name}' for name in (_FETCHED | _CACHES).values())}; "
    f"echo '*' >{WORK_FOLDER}/.gitignore; "
)
# No --new-session: the process has a session of its own already, and killing its group must reach the
# sandbox's first process, which takes all the others with it.
_ISOLATION = ("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL", "--die-with-parent")


class Sandbox:
    def __init__(self, *, socket: Path, hidden: Sequence[Path], bots: Sequence[BotSpec]) -> None:
        """Bots may reach `socket`. They see nothing in `hidden`, and nothing of each other."""
        self._socket = socket.absolute()
        self._hidden = [real(path) for path in hidden]
        self._belongings = {path for bot in bots for path in belongings(bot)}
        self._system = View()
        self._bubblewrap = _find_bubblewrap()
        self._system.show(toolchains.for_play())
        self._try_out()

    def playing(self, spec: BotSpec, words: Sequence[str], contact: Mapping[str, str]) -> Command:
        view = self._view(spec, spec.run, Access.READ)
        view.show([self._socket])
        memory = spec.memory or MEMORY
        env = self._environment(spec, memory, building=False) | spec.env | dict(contact)
        options = [*_scratch(TMP_BYTES), *view.arguments(), *_kept(spec, _FETCHED)]
        command = self._command(
            spec, past_the_shell(words, spec), options, env, memory, seccomp=seccomp_filter()
        )
        return replace(command, affinity=Affinity(spec.cores))

    def building(self, spec: BotSpec, words: Sequence[str]) -> Command:
        if toolchains.is_too_wide(Path(spec.dir)):
            raise StartFailure(
                f"the sandbox cannot let it write to all of {spec.dir}; give it a folder of its own"
            )
        view = self._view(spec, words, Access.WRITE, toolchains.for_builds())
        memory = max(spec.memory or 0, BUILD_MEMORY)
        env = self._environment(spec, memory, building=True) | spec.env
        options = [
            "--share-net",
            *_scratch(BUILD_TMP_BYTES),
            *view.arguments(),
            *_kept(spec, _FETCHED | _CACHES),
        ]
        return self._command(
            spec, _step(words, spec), options, env, memory, toolchains.registry_settings(_HOME)
        )

    def confined(
        self, spec: BotSpec, words: Sequence[str], channel: socket.socket, memory: int, disk: int
    ) -> Command:
        """A build with no network, on its cores, in an empty folder. `channel` is for `build_entry.py`."""
        view = self._view(spec, words, Access.READ, toolchains.for_builds())
        env = registries.proxied_variables(self._environment(spec, memory, building=True))
        options = [*_scratch(disk), *view.arguments(), *_kept(spec, _FETCHED | _CACHES)]
        options += ["--size", str(disk), "--tmpfs", str(real(spec.dir))]
        entry = [sys.executable, "-I", "-S", str(Path(__file__).with_name("build_entry.py"))]
        authors_env = ["/usr/bin/env", "--", *(f"{key}={value}" for key, value in spec.env.items())]
        handed = os.dup(channel.fileno())
        entry += [str(handed), registries.PROXY_HOST, str(registries.PROXY_PORT), *authors_env]
        files = registries.proxied_settings(_HOME)
        command = self._command(
            spec, [*entry, *_step(words, spec)], options, env, memory, files, seccomp_filter()
        )
        return replace(command, pass_fds=[*command.pass_fds, handed], affinity=Affinity(spec.cores))

    def _view(self, spec: BotSpec, words: Sequence[str], access: Access, tools: Iterable[Path] = ()) -> View:
        view = self._system.copy()
        view.show(tools)
        if spec.kind == "house":
            view.hide([*self._belongings, *self._hidden])
            return view
        program, folder, main = words[0], Path(spec.dir), main_file(spec)
        # A folder's author may name any program on PATH, but only the organiser may name a path elsewhere.
        if not os.path.dirname(program) or (not spec.folder and toolchains.is_interpreter(program)):
            view.show(toolchains.installation(program))
        others = self._belongings - belongings(spec)
        view.hide(others)
        homes = [folder, *([main.parent] if main and not spec.folder else [])]
        narrow = [home for home in homes if not toolchains.is_too_wide(home)]
        view.show(home for home in narrow if home != folder)
        view.show([folder] if folder in narrow else [], access)
        view.hide(self._hidden)
        view.hide(path for home in narrow for path in _histories(real(home), shared=not spec.folder))
        if main and not view.shows(homes[-1]):
            view.show(_loose_files(spec, real(homes[-1]), barred={*others, *self._hidden}))
        if os.path.isabs(program) and not view.shows(Path(program)):
            raise StartFailure(f"cannot run {program}: the sandbox does not show it; put it in {spec.dir}")
        return view

    def _environment(self, spec: BotSpec, memory: int, *, building: bool) -> dict[str, str]:
        env = environment(spec, toolchains.variables(building=building))
        if building:  # Go's downloads are otherwise read-only, and make the folder hard to delete.
            env["GOFLAGS"] = f"{env.get('GOFLAGS', '')} -modcacherw".strip()
        # Garbage collectors size their heaps by the machine's memory unless they are told the limit.
        share = f"RAMPercentage={min(60 * memory / psutil.virtual_memory().total, 100):.6f}"
        return env | {
            "HOME": str(_HOME),
            "JAVA_TOOL_OPTIONS": f"-XX:Max{share} -XX:Min{share} -Duser.home={_HOME}",
            "GOMEMLIMIT": str(memory * 3 // 4),
            "NODE_OPTIONS": f"--max-old-space-size={max(16, memory * 3 // 4 // 2**20)}",
        }

    def _command(
        self,
        spec: BotSpec,
        words: Sequence[str],
        options: Sequence[str],
        env: Mapping[str, str],
        memory: int,
        files: Mapping[Path, bytes] = {},
        seccomp: bytes = b"",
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
            if seccomp:
                arguments += ["--seccomp", hand(_holding(seccomp))]
            for place, data in files.items():
                arguments += ["--ro-bind-data", hand(_holding(data)), str(place)]
            # Set this way, the bot's variables never act on bubblewrap itself, and `ps` shows no token.
            for key, value in env.items():
                arguments += ["--setenv", key, value]
            start = str(real(spec.dir)) if spec.dir else "/tmp"
            arguments += ["--dir", start, "--chdir", start, "--remount-ro", "/dev", "--remount-ro", "/"]
            if any("\0" in argument for argument in arguments):
                raise StartFailure("its settings hold a NUL character")
            packed = hand(_holding(b"".join(os.fsencode(argument) + b"\0" for argument in arguments)))
            on_failure.pop_all()
        inside = ["/bin/sh", "-c", f'{_limits(threads)}exec "$@"', "sandbox", *words]
        return Command([self._bubblewrap, "--args", packed, "--", *inside], None, {}, handed, watch)

    def _try_out(self) -> None:
        words = [self._bubblewrap, *_ISOLATION, *_scratch(TMP_BYTES), *self._system.arguments()]
        try:
            done = subprocess.run(
                [*words, "--", sys.executable, "-I", "-S", "-c", ""],
                stdin=subprocess.DEVNULL,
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
    """A private place for the bots' socket, whose path must be under about 100 bytes and fit in a URI."""
    place = None if re.fullmatch(r"[\w/.-]{1,70}", tempfile.gettempdir(), re.ASCII) else "/tmp"
    with tempfile.TemporaryDirectory(prefix="brisca-", dir=place) as folder:
        yield Path(folder, "referee")


def check_sandbox() -> None:
    """Raise UsageError where there is no working sandbox."""
    Sandbox(socket=Path(), hidden=[], bots=[])


def _find_bubblewrap() -> str:
    if platform.system() != "Linux":
        raise UsageError(
            "The sandbox needs Linux. Use a Linux machine, or run bots that you trust without it."
        )
    found = shutil.which("bwrap")
    if not found:
        raise UsageError(
            "The sandbox needs bubblewrap, which is not installed. "
            "On Debian or Ubuntu: sudo apt install bubblewrap"
        )
    return os.path.abspath(found)


def belongings(spec: BotSpec) -> set[Path]:
    """What is hidden from other bots. An author must not be able to claim, and so hide, anything else."""
    main = main_file(spec)
    if spec.folder:
        folder = real(spec.dir)
        return {folder, *([real(main)] if main and real(main).is_relative_to(folder) else [])}
    if not main:
        return set()
    folder = real(main.parent)
    shared = real(spec.dir).is_relative_to(folder) or toolchains.is_too_wide(folder)
    paths = set() if shared else {folder}
    return paths if os.path.islink(main) else paths | {folder / main.name}


def _histories(folder: Path, *, shared: bool) -> list[Path]:
    """Earlier tournaments hold deals and tokens, and a shared repository holds the other bots."""
    found = [folder / ".git"] if shared else []
    with contextlib.suppress(OSError):
        found += [database.parent for database in folder.glob("*/brisca.db")]
        found += [folder / "runs"] if any(folder.glob("runs/*/brisca.db")) else []
    return [path for path in found if not path.is_symlink()]


def _loose_files(spec: BotSpec, folder: Path, barred: set[Path]) -> list[Path]:
    """The code of a bot whose folder cannot be shown, such as a script in the user's home."""
    within = [path for path in barred if path != folder and path.is_relative_to(folder)]
    return [
        file
        for file in program_files(spec)
        if real(file).is_relative_to(folder) and not any(map(real(file).is_relative_to, within))
    ]


def is_root() -> bool:
    return sys.platform == "linux" and os.getuid() == 0


def _scratch(size: int) -> list[str]:
    return [
        # As root without root's powers, tar and npm would try to give files away, and fail.
        *(("--uid", _NOBODY, "--gid", _NOBODY) if is_root() else ()),
        *("--hostname", "localhost", "--proc", "/proc", "--dev", "/dev"),
        *("--size", str(_SHM_BYTES), "--tmpfs", "/dev/shm"),
        *("--size", str(size), "--tmpfs", "/tmp", "--dir", str(_HOME)),
    ]


def _kept(spec: BotSpec, places: Mapping[str, str]) -> list[str]:
    links = [(Path(spec.dir, WORK_FOLDER, name), _HOME / place) for place, name in places.items()]
    return [str(word) for link in links for word in ("--symlink", *link)] if spec.dir else []


def _step(words: Sequence[str], spec: BotSpec) -> list[str]:
    return ["/bin/sh", "-c", f'{_BUILD_PRELUDE}exec "$@"', "sandbox", *past_the_shell(words, spec)]


def _limits(threads: int) -> str:
    """Shell commands. When memory runs out the kernel is to pick a bot, and not the referee."""
    commands = "echo 1000 >/proc/self/oom_score_adj; ulimit -c 0; "
    # This stops a fork bomb between two looks of the watch. Older kernels count all the user's processes.
    if tuple(map(int, re.findall(r"\d+", platform.release())[:2])) >= (5, 14):
        commands += f"{{ ulimit -u {2 * threads} || ulimit -p {2 * threads}; }} 2>/dev/null; "
    return commands


def _holding(data: bytes) -> int:
    with tempfile.TemporaryFile() as file:
        file.write(data)
        file.seek(0)
        return os.dup(file.fileno())
