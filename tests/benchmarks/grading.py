"""Grades a made-up class of 60 in each of the three layouts: `python -m tests.benchmarks.grading BRISCA DIR`.

BRISCA is the command of an installed copy, and DIR is a new folder that keeps the downloads and the results.
It needs the toolchains of all the kits. It prints the time of a first run and of a run that changes nothing,
and fails if any student's outcome is not the one that their files call for.
"""

import itertools
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from brisca.new_bot import write_project
from tests.grading import downloads
from tests.grading.downloads import Pupil
from tests.launch.archives import notebook, within, zip_bytes

FIRST = ["Ana", "José", "Çağla", "Iñaki", "Zoë", "李", "Dário", "Èlia", "Nguyễn", "Søren"]
LAST = ["García", "O'Neil", "Núñez", "Öztürk", "de la Fuente", "Müller"]
LFS = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 41943168\n"


def bot(move="turn.legal_actions[0]", before=""):
    return f"from brisca_bot import run\n{before}\n\ndef choose(turn):\n    return {move}\n\nrun(choose)\n"


def house(name, before=""):
    return bot(f"{name}.choose(turn)", f"from brisca_bot.house import {name}\n{before}")


def project(language, *, keep=None):
    """The template without its bot.toml, or only the file `keep`."""
    with tempfile.TemporaryDirectory() as scratch:
        write_project(language, home := Path(scratch))
        paths = [path for path in home.rglob("*") if path.is_file() and path.name != "bot.toml"]
        files = {path.relative_to(home).as_posix(): path.read_bytes() for path in paths}
    return {Path(keep).name: files[keep]} if keep else files


def entries():
    """Each entry's files, and a part of the reason that it must get, which is empty for one that plays."""
    good, template = house("heuristic"), project("python")
    for language in ("go", "rust", "java", "cpp", "typescript"):
        yield {"práctica.zip": zip_bytes(within("entrega/final", project(language)))}, ""
    yield project("go", keep="main.go"), ""
    yield project("java", keep="src/main/java/bot/Bot.java"), ""
    yield project("stdio", keep="bot.py"), ""
    yield {"bot.ipynb": notebook("%matplotlib inline\n!pip install brisca-referee", good)}, ""
    yield {"Untitled3.ipynb": notebook(f"%%writefile bot.py\n{good}", "!brisca run bot.py house:greedy")}, ""
    yield (
        {"entrega.zip": zip_bytes({"memoria.pdf": "%PDF", "code.zip": zip_bytes(within("a/b", template))})},
        "",
    )
    yield {"bot.py": house("greedy", "import helper"), "helper.py": "", "memoria.pdf": "%PDF"}, ""
    # These mistakes are mended by the referee.
    yield {"bot.py": good, "requirements.txt": "pywin32==306\r\nsix==1.16.0\r\n".encode("utf-16")}, ""
    yield {"bot.py": house("greedy", "open('Weights.JSON')"), "weights.json": "{}"}, ""
    yield (
        {"bot.py": house("greedy", "import sqlite3\nsqlite3.connect('q.db').execute('create table t(x)')")},
        "",
    )
    shared = "from multiprocessing import shared_memory as s\nb = s.SharedMemory(create=True, size=10**8)"
    yield {"bot.py": house("greedy", f"{shared}\nb.buf[::4096] = bytes(len(b.buf[::4096]))")}, ""
    yield {"bot.py": good, "bot.toml.txt": 'run = "Bot.py"'}, ""
    # These are not.
    yield {"bot.py": good.replace("run(choose)", "")}, "run(choose)"
    yield {"bot.py": bot(before="import numpy\nnumpy.load('weights.npy')"), "weights.npy": LFS}, "Git LFS"
    yield {"bot.py": good.replace("(turn):", "(turn)")}, "SyntaxError"
    yield {"bot.py": bot(before="import torch")}, "list it in its requirements.txt"
    yield {"bot.py": bot("turn.hand[2]")}, "IndexError"
    yield {"bot.py": bot("time.sleep(600)", "import time")}, "in time"
    yield {"bot.py": bot(before="open('C:/Users/ana/weights.json')")}, "only on its author's machine"
    yield {"bot.py": good, "bot_final.py": house("greedy")}, "more than one bot"
    yield {"bot.rar": "Rar!"}, "make it a .zip"
    yield {"bot.zip": zip_bytes(template)[:300]}, "damaged or cut short"
    yield {"memoria.pdf": "%PDF"}, "no program"
    yield {"main.go": project("go")["main.go"] + b"\nfunc broken( {\n"}, "the build"
    styles = itertools.cycle([good, house("greedy"), template["bot.py"].decode(), house("random"), bot()])
    for number, source in enumerate(styles):
        source += f"# Version {number}\n"
        yield {"bot.py": source} if number % 2 else {"bot.zip": zip_bytes({"my bot/bot.py": source})}, ""


def main(brisca, home):
    names = [f"{first} {last}" for last in LAST for first in FIRST]
    names[40] = names[41] = names[0]
    pupils, reasons = [], {}
    for number, (name, (files, reason)) in enumerate(zip(names, entries(), strict=False), 4001):
        pupils.append(Pupil(number, name, files, late=number % 20 == 0))
        reasons[number] = reason
    everyone = [*pupils, Pupil(4999, "Nadia Absent", {})]
    home.mkdir()
    subprocess.run([brisca, "new", "course"], cwd=home, check=True)
    layouts = {
        "moodle": (downloads.write_zip(home / "moodle.zip", downloads.moodle_files(pupils)), "Grade"),
        "canvas": (downloads.write_zip(home / "canvas.zip", downloads.canvas_files(pupils)), "Brisca"),
        "folder": (downloads.write_folder(home / "repositories", pupils), "Brisca"),
    }
    sheets = (downloads.worksheet_rows, downloads.gradebook_rows, downloads.class_list_rows)
    for (layout, (download, column)), rows in zip(layouts.items(), sheets, strict=True):
        sheet = downloads.write_csv(home / f"{layout}.csv", rows(everyone))
        words = [brisca, "grade", "course.toml", download.name, "--out", layout]
        for run in ("first", "second"):
            began = time.monotonic()
            subprocess.run([*words, "--sheet", sheet.name, "--column", column], cwd=home, check=True)
            print(f"== {layout}, {run} run: {time.monotonic() - began:.0f} s", flush=True)
        marks = {int(row["id"][-4:]): row for row in downloads.read_csv(home / layout / "marks.csv")}
        assert marks.keys() == reasons.keys()
        for number, reason in reasons.items():
            found = marks[number]["reason"]
            assert reason.lower() in found.lower() and bool(found) == bool(reason), marks[number]


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]).absolute())
