"""Finding the bot among files that come with no bot.toml."""

import os
from pathlib import Path

import pytest

from brisca.config.bot_argument import parse_bot
from brisca.launching.archive import unpacked
from brisca.new_bot import TEMPLATES, write_project
from brisca.tournament.defaults import has_rival_authors
from tests.launch.archives import BOT, ENTRY, notebook, within, zip_bytes, zipped
from tests.launch.support import play, write

OTHER = BOT.replace("[0]", "[-1]")
HELPER = "from brisca_bot import Card\n\ndef run(turn): ...\n# run(choose)\n"
LINES = "import sys\nfor line in sys.stdin: print(line['legal_actions'])"


def found(tmp_path, files):
    return unpacked(parse_bot(str(zipped(tmp_path / "ana.zip", files))), tmp_path / "store")


def program_of(bot):
    assert bot.problem is None
    return "stdio:" * bot.stdio + " ".join(bot.run).replace(f"{bot.dir}/", "")


@pytest.mark.parametrize(
    ("files", "program"),
    [
        ({"a/b/only.py": "print()"}, "only.py"),
        ({"p/mi bot.py": BOT, "p/cards.py": HELPER, "p/test_bot.py": BOT, "p/train.py": ""}, "mi bot.py"),
        ({"report.pdf": "", "p/src/bot.py": BOT}, "p/src/bot.py"),
        ({"p/bot.py": BOT, "p/env/pyvenv.cfg": "", "p/env/lib/x.py": OTHER, "p/.old/x.py": OTHER}, "bot.py"),
        ({"bot.py": "import brisca_bot\nbrisca_bot.run(f", "tools.py": ""}, "bot.py"),
        ({"bot.py": HELPER, "train.py": ""}, "bot.py"),
        ({"bot.py": LINES, "train.py": ""}, "stdio:bot.py"),
        ({"bot.js": "process.stdin; legal_actions"}, "stdio:node ./bot.js"),
        ({"notes.pdf": "", "p.zip": zip_bytes({"q.zip": zip_bytes({"r/bot.py": BOT})})}, "bot.py"),
        ({"p/bot.py": BOT, "p.zip": zip_bytes({"p/bot.py": BOT})}, "p/bot.py"),
        ({"bot.py": BOT, "games.zip": "damaged", "plots.ipynb": notebook("import numpy")}, "bot.py"),
        ({"n.ipynb": notebook(BOT), ".ipynb_checkpoints/n-checkpoint.ipynb": notebook(OTHER)}, "n.ipynb.py"),
        ({"n.ipynb": notebook(f"%%writefile bot.py\n{BOT}", "!brisca run bot.py house:greedy")}, "bot.py"),
        (
            {**within("bot", ENTRY), "evaluate.py": "import brisca_bot\nfrom subprocess import run\nrun([])"},
            "bot.py",
        ),
        (
            {**within("bot", ENTRY), "nb/train.ipynb": notebook("1"), "data/a.zip": zip_bytes({"x": ""})},
            "bot.py",
        ),
        (
            {
                "main.py": "import plan\nplan.main()",
                "plan.py": "from brisca_bot import run\ndef main(): run(f)",
            },
            "main.py",
        ),
        ({"bot.py": "import brisca_bot as kit\nkit.run(f)", "train.py": HELPER + "run(1)"}, "bot.py"),
        ({"brisca_bot/bot.py": BOT}, "bot.py"),
        ({"p/bot.py": BOT, "p/pyvenv.cfg": "", "p/lib/x.py": OTHER}, "bot.py"),
        ({"bot.toml.txt": 'run = "b.py"', "a.py": BOT, "b.py": OTHER}, "b.py"),
        ({"Ana_7_assignsubmission_file_bot.py": BOT}, "bot.py"),
        ({"gil_129_45_bot-1.py": BOT, "gil_129_46_bot-1.toml": ENTRY["bot.toml"]}, "bot.py"),
        ({"bot.py": BOT, "weights_1_2_a.npy": "", "weights_3_4_a.npy": ""}, "bot.py"),
    ],
)
def test_the_bot_is_found(tmp_path, files, program):
    assert program_of(found(tmp_path, files)) == program


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"a.py": BOT, "old/b.py": OTHER}, 'more than one bot, in "a.py" and "old/b.py"'),
        ({"a.py": BOT, "n.ipynb": notebook(OTHER)}, 'in "a.py" and "n.ipynb"'),
        ({"bot.py": BOT, "v2.zip": zip_bytes({"bot.py": OTHER})}, 'in "bot.py" and "v2.zip/bot.py"'),
        ({"a/bot.py": BOT, "a/w": "1", "b/bot.py": BOT, "b/w": "2"}, 'in "a/bot.py" and "b/bot.py"'),
        ({"mine.py": OTHER, **within("examples/miser", ENTRY)}, 'in "examples/miser" and "mine.py"'),
        ({**within("starter", ENTRY), "mine/n.ipynb": notebook(OTHER)}, 'in "starter" and "mine/n.ipynb"'),
        ({"a.py": HELPER, "b.py": HELPER + "1"}, "none of them calls the kit's `run`"),
        ({"bot.rar": "Rar!"}, "make it a .zip"),
        ({"n.ipynb": "<html>"}, "is damaged or is not a notebook"),
        ({"n.ipynb": '{"nbformat": 4, "cells": 7}'}, "is damaged or is not a notebook"),
        ({"n.ipynb": notebook(*["1"] * 2001)}, "limit of 2,000 cells"),
        ({"p.zip": zip_bytes({"../bot.py": BOT})}, '"p.zip", which holds a path that leads outside'),
        ({f"{number}.zip": zip_bytes({"x": ""}) for number in range(51)}, "more than 50 archives"),
        (
            {"1.zip": zip_bytes({"2.zip": zip_bytes({"3.zip": zip_bytes({"4.zip": zip_bytes(ENTRY)})})})},
            "more than 3 archives deep",
        ),
    ],
)
def test_nothing_is_guessed(tmp_path, files, reason):
    assert reason in found(tmp_path, files).problem


@pytest.mark.parametrize(
    "files",
    [
        {"Ana_1_assignsubmission_file_/bot.py": BOT, **within("Bo_2_assignsubmission_file_", ENTRY)},
        {"ana_1_10_bot.py": BOT, "bo_LATE_2_11_bot.toml": ""},
        within("class", {"ana/bot.py": BOT, "bo/x.zip": zip_bytes(ENTRY), **within("cy", ENTRY)}),
    ],
)
def test_a_whole_class_is_never_entered_as_one_bot(tmp_path, files):
    problem = found(tmp_path, files).problem.lower()
    assert '"ana", "bo"' in problem and "brisca grade" in problem


@pytest.mark.parametrize(
    "files",
    [
        {"p/bot.py": "print(open('w.txt').read())", "p/w.txt": "7", "report.pdf": ""},
        {"p/src/bot.py": "print(open('data/w.txt').read())", "p/data/w.txt": "7"},
        {"bot.py": "print(open('Data/W.TXT').read())", "data/w.txt": "7"},
        {"README.md": "", "src/bot.py": "print(open('W.txt').read())", "src/w.txt": "7"},
        {"my/main.py": "import brisca_bot\nfrom my.cards import X\nprint(X)", "my/cards.py": "X = 7"},
        {"bot.toml": 'run = "Bot.py"', "bot.py": "print(7)"},
        {"code.zip": zip_bytes({"p/bot.py": "print(open('w.txt').read())"}), "w.txt": "7"},
        {
            "n.ipynb": notebook(
                "!pip install x\n%matplotlib inline", "%%bash\nls -l", "%%time\nx = 7", "print(x)"
            )
        },
    ],
)
def test_a_bot_finds_its_files_as_it_did_for_its_author(tmp_path, files):
    assert play(found(tmp_path, files), tmp_path / "logs") == ("exited with status 0", ["7"])


@pytest.mark.parametrize("whole", [True, False])
@pytest.mark.parametrize("language", ["go", "rust", "java", "cpp", "typescript"])
def test_a_kits_project_or_its_one_file_is_built_as_the_template_is(tmp_path, language, whole):
    home = tmp_path / "ana/deep"
    strategy = write_project(language, home)
    recipe = (home / "bot.toml").read_text()
    (home / "bot.toml").unlink()
    write(strategy, f"{strategy.read_text()}// mine\n")
    bot = unpacked(parse_bot(str(home.parent if whole else strategy)), tmp_path / "store")
    assert Path(bot.dir, "bot.toml").read_text() == recipe
    assert Path(bot.dir, TEMPLATES[language].strategy).read_text().endswith("// mine\n")
    assert Path(bot.dir, "proto/brisca/v1/referee.proto").exists()


def test_an_authors_own_folder_or_notebook_needs_no_sandbox_and_is_left_as_it_was(tmp_path):
    write(tmp_path / "mine/bot.py", BOT)
    write(tmp_path / "mine/runs/first/brisca.db")
    bots = [parse_bot(str(path)) for path in (tmp_path / "mine", write(tmp_path / "n.ipynb", notebook(BOT)))]
    assert [bot.name for bot in bots] == ["mine", "n"] and not has_rival_authors(bots)
    assert [program_of(unpacked(bot, tmp_path / "store")) for bot in bots] == ["bot.py", "n.ipynb.py"]
    assert sorted(os.listdir(tmp_path / "mine")) == ["bot.py", "runs"]
