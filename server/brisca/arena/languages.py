"""Finds out in which programming languages this machine can build the starter bot."""

import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from brisca.launching import toolchains
from brisca.new_bot import TEMPLATES

_SECONDS_TO_ANSWER = 30


class _Need(NamedTuple):
    """A program or library that is needed to build the starter bot of some language."""

    name: str
    command: str
    """The command that prints the needed version, or only the program's name if any version will do."""
    oldest: tuple[int, ...] = ()


_NEEDS = {
    "typescript": (_Need("npm", "npm"), _Need("Node.js", "node --version", (20,))),
    "go": (_Need("Go", "go version", (1, 26)),),
    "java": (_Need("Maven", "mvn"), _Need("a JDK", "javac"), _Need("Java", "java --version", (17,))),
    "rust": (_Need("Cargo", "cargo"), _Need("a C compiler", "cc"), _Need("Rust", "rustc --version", (1, 88))),
    "cpp": (
        _Need("a C++ compiler", "c++"),
        _Need("gRPC's plugin for protoc", "grpc_cpp_plugin"),
        _Need("gRPC for C++", "pkg-config --modversion grpc++", (1,)),
        _Need("CMake", "cmake --version", (3, 20)),
    ),
}


def missing_toolchains() -> dict[str, str]:
    """Return a phrase that says what is missing for each language that this machine cannot build.

    The keys are the languages' names in `TEMPLATES`.
    """

    def first_lack(needs: tuple[_Need, ...]) -> str:
        return next(filter(None, map(_lack, needs)), "")

    with ThreadPoolExecutor() as pool:
        lacks = zip(_NEEDS, pool.map(first_lack, _NEEDS.values()), strict=True)
        return {language: lack for language, lack in lacks if lack}


def _lack(need: _Need) -> str:
    """Return a phrase that says why a build cannot use the needed program, or "" if it can."""
    program, *arguments = need.command.split()
    if not shutil.which(program):
        return f"it needs {need.name}, and {program} is not on the arena's PATH"
    if not arguments:
        return ""
    # A build gets these variables too, so a version manager that finds no toolchain fails here as it would
    # there.
    environment = toolchains.variables(building=True)
    try:
        done = subprocess.run(
            [program, *arguments],
            env=environment,
            cwd="/",
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SECONDS_TO_ANSWER,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return f"it needs {need.name}, and `{need.command}` fails"
    found = re.search(rb"\d+(\.\d+)*", done.stdout)
    if found and tuple(map(int, found[0].split(b"."))) < need.oldest:
        oldest = ".".join(map(str, need.oldest))
        return f"it needs {need.name} {oldest}, and this machine has {found[0].decode()}"
    return ""


def describe_languages(lacking: dict[str, str]) -> str:
    """Return the lines, printed when an arena starts, that say which languages it can build."""
    buildable = ", ".join(template.title for name, template in TEMPLATES.items() if name not in lacking)
    lines = [f"It cannot build {TEMPLATES[name].title}: {lack}." for name, lack in lacking.items()]
    return "\n".join([f"The arena can build these starters: {buildable}.", *lines])
