"""Creates a bot's Python virtual environment, with its requirements.txt and Brisca's client library.

This module is run as a script in the bot's folder, as one step of the bot's build. When the build is
sandboxed this code is too, so a malicious file in the folder cannot make it write elsewhere.
"""

import hashlib
import importlib.metadata
import importlib.util
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from brisca.children import module_command
from brisca.errors import UsageError
from brisca.launching.foreign_files import WORK_FOLDER
from brisca.launching.requirements import installable

KIT_MODULES = ("brisca", "brisca_bot", "grpc", "google.protobuf", "google._upb", "numpy", "typing_extensions")
_WITH_PIP = "--with-pip"
_PIP = ("install", "--no-input", "--disable-pip-version-check")


def command(*, with_pip: bool) -> tuple[str, ...]:
    """Return the command that creates a bot's Python virtual environment.

    With `with_pip`, the environment includes pip, for a bot whose own build command may call it.
    """
    words = module_command("brisca.launching.python_env")
    return (*words, _WITH_PIP) if with_pip else words


def interpreter(folder: Path) -> Path:
    return folder / WORK_FOLDER / "venv" / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def kit_paths() -> dict[str, Path]:
    """Return the paths at which the referee's own `brisca_bot` library and its dependencies are installed.

    The keys are the module names.
    """
    paths = {}
    for name in KIT_MODULES:
        if spec := importlib.util.find_spec(name):
            paths[name] = Path(next(iter(spec.submodule_search_locations or [str(spec.origin)])))
    return paths


def _make(folder: Path, *, with_pip: bool) -> None:
    python = interpreter(folder)
    home = python.parent.parent
    stamp = home / "made-from"
    kit = kit_paths()
    requirements = Path("requirements.txt")
    wanted = "".join(f"{line}\n" for line in installable(requirements)) if requirements.is_file() else ""
    constraints = [Path(name).read_bytes() for name in re.findall(r'(?m)^-c "(.*)"', wanted)]
    sources = (sys.version, sys.executable, folder, kit, wanted, constraints, with_pip)
    digest = hashlib.sha256(repr(sources).encode()).hexdigest()
    if stamp.is_file() and stamp.read_text() == digest and python.exists():
        print("The environment is up to date.")
        return
    # Using the referee's own pip saves seconds for each bot, but only a recent pip can install into another
    # environment.
    can_lend = importlib.util.find_spec("pip") and int(importlib.metadata.version("pip").split(".")[0]) >= 23
    lent = can_lend and not with_pip
    if home.is_symlink():  # `venv --clear` would empty the folder that the link leads to.
        home.unlink()
    _run(sys.executable, "-P", "-m", "venv", "--clear", *(["--without-pip"] if lent else []), home)
    (home.parent / ".gitignore").write_text("*\n")
    pip = (sys.executable, "-P", "-m", "pip", "--python", python) if lent else (python, "-P", "-m", "pip")
    if wanted:
        _install(pip, wanted, home)
    _lend(kit, home)
    if subprocess.call([python, "-P", "-c", "from brisca_bot import run"]):
        raise UsageError("A package in requirements.txt keeps the kit from loading, as is shown above.")
    stamp.write_text(digest)


def _install(pip: Sequence[str | Path], wanted: str, home: Path) -> None:
    """Install the requirements in the text `wanted` with pip, into the virtual environment at `home`.

    The requirements of Brisca's client library are passed as constraints, so that pip installs no version of
    gRPC or protobuf with which that library cannot work.
    """
    needs = importlib.metadata.requires("brisca-referee") or []
    needs = [need for need in needs if re.match(r"(grpcio|protobuf)[<>=]", need)]
    requirements, constraints = home / "requirements.txt", home / "kit-constraints.txt"
    requirements.write_text(wanted, "utf-8-sig")
    constraints.write_text("\n".join(needs))
    clashes: set[str] = set()
    words = [*pip, *_PIP, "-r", requirements, "-c", constraints]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        for line in process.stdout or ():
            sys.stdout.buffer.write(line)
            clashes |= {need for need in needs if f"(constraint) {need}".encode() in line}
    if process.returncode and clashes:
        raise UsageError(
            f"requirements.txt clashes with the kit, which needs {' and '.join(sorted(clashes))}. "
            "Allow such a version, or leave out the line that rules it out."
        )
    if process.returncode:
        sys.exit(process.returncode)


def _lend(kit: dict[str, Path], home: Path) -> None:
    """Make the referee's own `brisca_bot` library and its dependencies importable in the virtualenv `home`.

    `kit` maps their module names to their paths. They go at the end of the module path, so that the bot's own
    gRPC or protobuf comes first.
    """
    shelf = home / "kit"
    for name, source in kit.items():
        link = shelf.joinpath(*name.split(".")[:-1], source.name)
        link.parent.mkdir(parents=True, exist_ok=True)
        try:
            link.symlink_to(source, target_is_directory=source.is_dir())
        except OSError:  # Windows does not let most users make symbolic links.
            (shutil.copytree if source.is_dir() else shutil.copy)(source, link)
            if (libraries := source.with_name(f"{source.name}.libs")).is_dir():
                shutil.copytree(libraries, link.with_name(libraries.name))
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(home)}))
    (packages / "brisca-kit.pth").write_text(os.path.relpath(shelf, packages) + "\n")


def _run(*words: str | Path) -> None:
    if status := subprocess.call(words):
        sys.exit(status)


if __name__ == "__main__":
    try:
        _make(Path.cwd(), with_pip=_WITH_PIP in sys.argv)
    except (UsageError, OSError) as error:
        sys.exit(str(error))
