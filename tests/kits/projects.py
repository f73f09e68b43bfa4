"""Projects made by `brisca new`, and the toolchains that they need."""

import os
import shlex
import shutil
import subprocess
import tomllib

from brisca.new_bot import TEMPLATES
from tests.e2e.support import brisca

GRPC_KITS = ("typescript", "go", "java", "rust", "cpp")
LANGUAGES = ("python", *GRPC_KITS, "stdio")
_PROGRAMS = {
    "typescript": ("node", "npm"),
    "go": ("go",),
    "java": ("javac", "mvn"),
    "rust": ("cargo", "cc"),
    "cpp": ("cmake", "c++", "pkg-config", "protoc", "grpc_cpp_plugin"),
    "jq-bot": ("jq",),
    "c-bot": ("cc",),
    "sandbox": ("bwrap",),
}


def missing_programs(name):
    return [program for program in _PROGRAMS.get(name, ()) if not shutil.which(program)]


def new_project(language, parent):
    brisca("new", language, parent / language)
    return parent / language


def words(folder, key):
    return shlex.split(tomllib.loads((folder / "bot.toml").read_text()).get(key, ""))


def build(folder):
    if command := words(folder, "build"):
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


def build_variant(language, starter, folder, strategy):
    """It is built in the starter's folder and copied out, so that all share one slow first build."""
    path = starter / TEMPLATES[language].strategy
    original = path.read_text(encoding="utf-8")
    path.write_text(strategy, encoding="utf-8")
    try:
        build(starter)
        shutil.copytree(starter, folder, symlinks=True, ignore=shutil.ignore_patterns(".brisca", "deps"))
    finally:
        path.write_text(original, encoding="utf-8")
    return folder


def start(folder, output=None, **variables):
    """Start a built project as the author of a remote bot would."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("BRISCA_")}
    return subprocess.Popen(
        words(folder, "run"),
        cwd=folder,
        env=inherited | {name: str(value) for name, value in variables.items()},
        stdout=output,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
    )
