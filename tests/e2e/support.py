"""Running the real commands."""

import json
import re
import subprocess
import sys
import time
from pathlib import Path

BRISCA = str(Path(sys.executable).with_name("brisca"))


def command_line(*arguments, ulimit=""):
    """`ulimit` holds options of the shell's command of that name."""
    limited = ["sh", "-c", f'ulimit {ulimit} && exec "$@"', "sh"] if ulimit else []
    return [*limited, BRISCA, *map(str, arguments)]


def brisca(*arguments, status=0, ulimit="", **options):
    """`status` is None where any will do."""
    done = subprocess.run(command_line(*arguments, ulimit=ulimit), capture_output=True, text=True, **options)
    assert status in (done.returncode, None), done.stderr
    # A bot's own traceback is quoted after a timestamp.
    assert not re.search(r"(?<!\dZ )Traceback", done.stderr), done.stderr
    return done


def run_json(*arguments, **options):
    return json.loads(brisca("run", *arguments, "--json", **options).stdout)


def rows(summary):
    return {row["bot"]: row for row in summary["standings"]}


def replays(folder):
    return [json.loads(line) for line in brisca("export", folder).stdout.splitlines()]


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return value
