"""Uses the copy that is installed beside this Python as people do. It needs only the standard library."""

import importlib.util
import json
import re
import signal
import subprocess
import sys
import tempfile
from contextlib import chdir, contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

BRISCA = str(Path(sys.executable).with_name("brisca"))
PAGES = ("", "tournaments/1/bots/1", "tournaments/1/matches", "matches/1-2-1a", "static/site.css")


def brisca(*words, status=0):
    done = subprocess.run([BRISCA, *words], capture_output=True, text=True, timeout=300)
    assert done.returncode == status and not re.search("Traceback|Warning:", done.stderr), (
        words,
        done.stderr,
    )
    return done.stdout


def ask_for_help(*command):
    listed = brisca(*command, "--help").partition("\nCommands:\n")[2]
    return 1 + sum(ask_for_help(*command, name) for name in re.findall(r"^  (\S+)", listed, re.MULTILINE))


def page(url):
    with build_opener(ProxyHandler({})).open(url, timeout=60) as answer:
        return answer.read().decode()


@contextmanager
def serving(*words):
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([BRISCA, *words], **output) as server:
        try:
            yield next(found[0] for line in server.stdout if (found := re.search(r"http://[\d.:]+/", line)))
        finally:
            server.send_signal(signal.SIGINT)
        assert "Traceback" not in (said := server.stdout.read()), said


def play(*words):
    summary = json.loads(brisca("run", *words, "--json", "--move-time=1m", "--seed=installed"))
    assert summary["matches"] == summary["scheduled"] > 0
    assert not any(any(row["faults"].values()) for row in summary["standings"]), summary
    return summary["fingerprint"]


def grade_two_students():
    brisca("new", "course")
    brisca("new", "python", "class/ana")
    source = "%matplotlib inline\n" + Path("class/ana/bot.py").read_text()
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": 1, "source": source}
    notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    Path("class/bo.ipynb").write_text(json.dumps(notebook))
    said = brisca("grade", "course.toml", "class", "--matches=2", "--no-sandbox", "--out=graded")
    assert "Marked 2 of 2" in said and "failed" not in said and Path("graded/marks.xlsx").exists(), said


def use_everything():
    assert ask_for_help() > 30
    brisca("standings", status=2)
    brisca("new", "python", "mine")
    brisca("new", "stdio", "lines")
    play("mine", "lines", "house:master", "--matches=4", "--out=cup")
    Path("swiss.toml").write_text(
        'schedule = "swiss"\nmatches = 2\n'
        + "".join(f'[[bot]]\nname = "{name}"\nrun = "house:greedy"\n' for name in "abcd")
    )
    play("swiss.toml")
    for words in ("verify cup", "review cup --bot mine", "report cup -o report.html", "check mine"):
        brisca(*words.split())
    grade_two_students()
    with serving("view", "cup") as url:
        assert all(page(url + path) for path in PAGES)
    with serving("serve", "arena", "--web=127.0.0.1:0", "--metrics=127.0.0.1:0") as url:
        brisca("arena", "bot", "add", "--dir=arena", "ana")
        brisca("arena", "tournament", "create", "--dir=arena", "house:random", "house:greedy", "--name=t")
        brisca("arena", "tournament", "watch", "--dir=arena", "t")
        assert all(
            page(url + path) for path in ("", "start", "rules", "manual/tutorial", "register", "sign-in")
        )
    brisca("publish", "arena", "site", "--replays=2")
    if importlib.util.find_spec("ray"):
        pair = ("house:random", "house:greedy", "--matches=2")
        assert play(*pair, "--cluster=local") == play(*pair)
    if importlib.util.find_spec("pettingzoo"):
        from brisca_bot.rl.environment import BriscaEnv

        BriscaEnv().reset(seed=1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        use_everything()
    print(f"It works on Python {sys.version.split()[0]}.")
