"""A folder's own Python environment: its requirements.txt, and the kit.

The work is done by running this module in the folder, as a step of the build. So in the sandbox, nothing
that the folder holds can lead it to write anywhere else.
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
from pathlib import Path

WORK_FOLDER = ".brisca"
"""Where, in a bot's folder, builds keep what they make and fetch."""
COMMAND = (sys.executable, "-P", "-m", "brisca.bots.python_env")

_KIT_MODULES = ("brisca", "brisca_bot", "grpc", "google.protobuf", "google._upb", "typing_extensions")
_INCLUDE = re.compile(r"^\s*(?:-r|-c|--requirement|--constraint)[\s=]*(\S+)", re.MULTILINE)


def is_wanted(folder: Path) -> bool:
    return os.path.isfile(folder / "requirements.txt")


def interpreter(folder: Path) -> Path:
    return folder / WORK_FOLDER / "venv" / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def kit_paths() -> dict[str, Path]:
    """Where the referee's copies of the kit and of what it imports are, by module name."""
    paths = {}
    for name in _KIT_MODULES:
        if spec := importlib.util.find_spec(name):
            paths[name] = Path(next(iter(spec.submodule_search_locations or [str(spec.origin)])))
    return paths


def _make(folder: Path) -> None:
    python = interpreter(folder)
    home = python.parent.parent
    stamp = home / "made-from"
    kit = kit_paths()
    sources = (sys.version, sys.executable, folder, kit, _requirements(folder / "requirements.txt", set()))
    digest = hashlib.sha256(repr(sources).encode()).hexdigest()
    if stamp.is_file() and stamp.read_text() == digest and python.exists():
        print("The environment is up to date.")
        return
    # Borrowing the referee's pip saves seconds for each bot, where it is new enough to be lent.
    lent = importlib.util.find_spec("pip") and int(importlib.metadata.version("pip").split(".")[0]) >= 23
    _run(sys.executable, "-P", "-m", "venv", "--clear", *(["--without-pip"] if lent else []), home)
    (home.parent / ".gitignore").write_text("*\n")
    limits = home / "kit-constraints.txt"
    needs = importlib.metadata.requires("brisca-referee") or []
    limits.write_text("".join(f"{need}\n" for need in needs if re.match(r"(grpcio|protobuf)[<>=]", need)))
    pip = (sys.executable, "-P", "-m", "pip", "--python", python) if lent else (python, "-P", "-m", "pip")
    _run(*pip, "install", "--no-input", "--disable-pip-version-check", "-r", "requirements.txt", "-c", limits)
    _lend(kit, home)
    _run(python, "-P", "-c", "from brisca_bot import run")
    stamp.write_text(digest)


def _requirements(file: Path, seen: set[Path]) -> list[bytes]:
    if file.resolve() in seen or not file.is_file():
        return []
    seen.add(file.resolve())
    data = file.read_bytes()
    included = _INCLUDE.findall(data.decode(errors="replace"))
    return [data, *(text for name in included for text in _requirements(file.parent / name, seen))]


def _lend(kit: dict[str, Path], home: Path) -> None:
    """Put the kit at the end of the module path, so that the bot's own gRPC or protobuf comes first."""
    shelf = home / "kit"
    for name, source in kit.items():
        link = shelf.joinpath(*name.split(".")[:-1], source.name)
        link.parent.mkdir(parents=True, exist_ok=True)
        try:
            link.symlink_to(source, target_is_directory=source.is_dir())
        except OSError:  # Windows, for most users.
            (shutil.copytree if source.is_dir() else shutil.copy)(source, link)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(home)}))
    (packages / "brisca-kit.pth").write_text(os.path.relpath(shelf, packages) + "\n")


def _run(*words: str | Path) -> None:
    if status := subprocess.call(words):
        sys.exit(status)


if __name__ == "__main__":
    _make(Path.cwd())
