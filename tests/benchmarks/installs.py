"""The release and this checkout, each installed as a user would, so that the two can be compared."""

import functools
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
RELEASE = "87dd4ba"


def _install(source, name):
    scripts = ROOT / ".tools" / name / "bin"
    subprocess.run([sys.executable, "-m", "venv", scripts.parent], check=True)
    subprocess.run([scripts / "pip", "install", "--quiet", "--disable-pip-version-check", source], check=True)
    os.sync()
    return scripts / "brisca"


@functools.cache
def released():
    with tempfile.TemporaryDirectory() as source:
        subprocess.run(
            ["tar", "-x"],
            cwd=source,
            check=True,
            input=subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT),
        )
        return _install(source, RELEASE)


@functools.cache
def current():
    return _install(ROOT, "current")
