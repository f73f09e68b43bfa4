"""Works out the command line and the environment variables with which a bot is built or started."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from brisca.children import module_command
from brisca.config.run_line import find_program
from brisca.config.spec import BotSpec
from brisca.launching import python_env
from brisca.launching.affinity import Affinity
from brisca.launching.failure import StartFailure
from brisca.launching.limits import LimitWatch

_THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMEXPR_NUM_THREADS",
)
# -P keeps the working directory, which may hold anything, off the module path.
_KIT = module_command("brisca_bot")
_PIP = re.compile(r"\bpip[\d.]* install\b")


@dataclass(frozen=True)
class Command:
    """Everything that is needed to start one process: its arguments, working directory and environment."""

    words: Sequence[str]
    cwd: str | None
    env: Mapping[str, str]
    pass_fds: Sequence[int] = ()
    """File descriptors that the new process inherits. The referee closes its copies after starting it."""
    watch: LimitWatch | None = None
    """The object that checks a sandboxed process's memory and threads against their limits, or None.

    Whoever runs the command must close this object.
    """
    affinity: Affinity | None = None
    """The cores that a sandboxed process is restricted to, or None outside the sandbox."""


def has_own_python(spec: BotSpec) -> bool:
    """Whether the bot gets a virtual environment, because it has requirements or its build calls pip."""
    if not spec.folder:
        return False
    # An arena keeps a hosted bot's built folder, but not its `build` line, so the folder is examined.
    if spec.hosted:
        return os.path.lexists(python_env.interpreter(Path(spec.dir)))
    return os.path.isfile(Path(spec.dir, "requirements.txt")) or bool(_PIP.search(" ".join(spec.build)))


def program(spec: BotSpec) -> list[str]:
    """Return the command line that runs the bot's own program.

    For a bot that talks over standard input and output, the result does not include the helper program that
    translates those messages to gRPC.
    """
    if spec.kind == "house":
        return [*_KIT, "house", *spec.run]
    if spec.kind == "python":
        python = python_env.interpreter(Path(spec.dir)) if has_own_python(spec) else sys.executable
        return [str(python), *spec.run]
    return list(spec.run)


def bridged(words: Sequence[str]) -> list[str]:
    return [*_KIT, "stdio", "--", *words]


def inherited() -> dict[str, str]:
    """Return the referee's environment variables for a bot to inherit.

    The BRISCA_ variables are left out, because they could point the bot at another referee or give it a
    token.
    """
    return {key: value for key, value in os.environ.items() if not key.startswith("BRISCA_")}


def environment(spec: BotSpec, base: Mapping[str, str], folder: Path | None = None) -> dict[str, str]:
    """Return the environment variables in `base`, plus those that the referee sets for every bot.

    The variables from the bot's own `env` setting are not included. `folder` is where the process will find
    the bot's files, if that is not the bot's own folder.
    """
    env = {**base, "PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8:backslashreplace"}
    # Numeric libraries start a thread for each core by default, which would take CPU time from the opponent.
    if not any(key in env or key in spec.env for key in _THREAD_LIMITS):
        env |= dict.fromkeys(_THREAD_LIMITS, str(spec.cores))
    # For a bot with its own folder, `python` on the PATH must be a Python that has the kit installed.
    if has_own_python(spec):
        python = python_env.interpreter(folder or Path(spec.dir))
    elif spec.folder and sys.prefix != sys.base_prefix:
        python = Path(sys.executable)
    else:
        return env
    env["VIRTUAL_ENV"] = str(python.parent.parent)
    env["PATH"] = os.pathsep.join([str(python.parent), env.get("PATH", os.defpath)])
    return env


def located(words: Sequence[str], spec: BotSpec, env: Mapping[str, str]) -> list[str]:
    """Check that the program in `words[0]` can be run, and return the command line to start it with.

    Raises StartFailure, which says what to fix, if the program cannot be run.
    """
    if spec.dir and not os.path.isdir(spec.dir):
        raise StartFailure(f"its folder {spec.dir} does not exist")
    word = words[0]
    local = os.path.join(spec.dir, word)
    is_path = bool(os.path.dirname(word))
    search = spec.env.get("PATH", env.get("PATH", os.defpath)).split(os.pathsep)
    path = os.pathsep.join(os.path.join(spec.dir, entry) for entry in search)
    found = find_program(local if is_path else word, path)
    if found is None or not os.path.isfile(found):
        if not os.path.isfile(local):
            where = "there is no such file" if is_path else "it is not installed, or not on PATH"
            raise StartFailure(f"cannot run {word}: {where}")
        if not is_path:
            raise StartFailure(
                f"cannot run {word}: it is not on PATH; for the file in its folder, write ./{word}"
            )
        raise StartFailure(f"cannot run {word}: it is not executable; run chmod +x on it")
    if why := _made_elsewhere(found):
        raise StartFailure(f"cannot run {word}: {why}")
    # Windows looks for a program from the referee's folder and PATH, not the child's.
    return [found if sys.platform == "win32" else word, *words[1:]]


def past_the_shell(words: Sequence[str], spec: BotSpec) -> list[str]:
    """Return the command line, prefixed with `env` if the bot's environment variables require that.

    A bot is started through a shell, which drops any variable whose name is not a valid shell name, such as
    `log.level`. The `env` program sets such variables again.
    """
    odd = [f"{key}={value}" for key, value in spec.env.items() if not (key.isascii() and key.isidentifier())]
    return ["/usr/bin/env", "--", *odd, *words] if odd and sys.platform != "win32" else list(words)


def _made_elsewhere(path: str) -> str | None:
    """Return why the file cannot run here if it was made for another operating system, and otherwise None."""
    try:
        with open(path, "rb") as file:
            line = file.readline(256)
    except OSError:
        return None
    if line.startswith(b"#!") and line.endswith(b"\r\n"):
        return "it has Windows line endings; save it with LF"
    # Under WSL, or with Wine, Linux does run a program for Windows.
    emulated = any(os.path.exists(f"/proc/sys/fs/binfmt_misc/{name}") for name in ("WSLInterop", "wine"))
    system = "macOS" if line.startswith(b"\xcf\xfa\xed\xfe") else line.startswith(b"MZ\x90") and "Windows"
    if system and sys.platform == "linux" and not emulated:
        return f"it was compiled for {system}; hand in its source, with a `build` line in bot.toml"
    return None
