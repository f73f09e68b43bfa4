import os
import unicodedata

import pytest

from brisca.config.bot_argument import parse_bot
from brisca.config.naming import check_name, name_key
from brisca.config.spec import BotSpec
from brisca.errors import UsageError


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("ana.py", "two words.py", "a=b.py", "O'Neil.py", "ana.js", "plain", "native"):
        (tmp_path / name).touch()
    (tmp_path / "native").chmod(0o755)
    return tmp_path


def folder(name, text):
    os.mkdir(name)
    with open(f"{name}/bot.toml", "w", encoding="utf-8") as file:
        file.write(text)
    return name


@pytest.mark.parametrize(
    ("text", "name", "kind", "run", "stdio"),
    [
        ("house:greedy", "greedy", "house", ["greedy"], False),
        ("Ñu=house:random", "Ñu", "house", ["random"], False),
        ("=1+1=remote", "=1+1", "remote", [], False),
        ("ana.py --depth=3 'x y'", "ana", "python", ["@/ana.py", "--depth=3", "x y"], False),
        ("two words.py", "two words", "python", ["@/two words.py"], False),
        ("b=two words.py", "b", "python", ["@/two words.py"], False),
        ("O'Neil.py", "O'Neil", "python", ["@/O'Neil.py"], False),
        ("a=b.py", "a=b", "python", ["@/a=b.py"], False),
        ("a=b.py 1", "a=b", "python", ["@/a=b.py", "1"], False),
        ("native", "native", "command", ["@/native"], False),
        ("./native ana.js #1", "native", "command", ["@/native", "ana.js", "#1"], False),
        ("sh -e ana.js", "ana", "command", ["sh", "-e", "ana.js"], False),
        ("sh -c 'a && b' '|'", "sh", "command", ["sh", "-c", "a && b", "|"], False),
        ("stdio:ana.py", "ana", "python", ["@/ana.py"], True),
        ("x=stdio:./native a=1", "x", "command", ["@/native", "a=1"], True),
    ],
)
def test_the_grammar(here, text, name, kind, run, stdio):
    bot = parse_bot(text)
    words = tuple(word.replace("@", str(here)) for word in run)
    assert (bot.name, bot.kind, bot.run, bot.stdio) == (name, kind, words, stdio)
    assert BotSpec.from_json(bot.to_json()) == bot


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("house:gredy", 'Did you mean "greedy"?'),
        ("greedy", "Did you mean house:greedy"),
        ("House:Greedy", "Did you mean house:greedy"),
        ("Remote", "Did you mean remote"),
        ("no-such-program --x", "no program no-such-program on the PATH"),
        ("missing.py", "no file or folder .*missing.py"),
        ("./plain", "not executable"),
        ("sh 'open", "ends inside a quote"),
        ("sh a && sh b", "without a shell. Write: sh -c 'sh a && sh b'"),
        ("ana=", "command is empty"),
        ("stdio:", "command is empty"),
        ("a/b=house:random", "cannot hold a slash"),
        ("..=house:random", "stand for folders"),
        ("Ana María=ana.py", "NAME= must be one word"),
        ("bots\\ana.py", "Write paths with /"),
    ],
)
def test_a_wrong_spec_is_explained(text, message):
    with pytest.raises(UsageError, match=message):
        parse_bot(text)


@pytest.mark.parametrize("name", ["", " ", "x" * 65, "a\\b", "a\x1b[2J", "a\u202eb", "a\udcff", ".", ".."])
def test_unsafe_names_are_refused(name):
    with pytest.raises(UsageError, match="a name"):
        check_name(name)


def test_a_pasted_name_is_kept_as_it_would_be_typed():
    assert check_name(" Jose\u0301\u00a0李 ") == "José 李"


def test_any_folder_gives_a_valid_name(here, monkeypatch):
    monkeypatch.chdir(folder("a\x1b\\" + "x" * 80, 'run = "sh"'))
    assert parse_bot(".").name == "a__" + "x" * 61


def test_a_folder_is_described_by_its_bot_toml(here):
    text = 'run = ["stdio:./out/bot", 4]\nbuild = "./make.sh all"\nenv = { A = 1.10 }\nmemory = "1GiB"\n'
    home = here / folder("my bot", text)
    expected = BotSpec(
        "my bot",
        "command",
        (f"{home}/out/bot", "4"),
        stdio=True,
        dir=str(home),
        folder=True,
        build=(f"{home}/make.sh", "all"),
        env={"A": "1.10"},
        memory=1 << 30,
    )
    assert parse_bot("my bot/") == parse_bot("my bot/bot.toml") == expected


def test_a_folder_from_macos_is_found_under_its_typed_name():
    folder(unicodedata.normalize("NFD", "José"), 'run = "sh"')
    assert parse_bot("José").name == "José"


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "does not say what to run"),
        ('run = "house:expert"', "a program of its own"),
        ('run = "./bot"', "no file or folder"),
        ('run = "."', "is a folder"),
        ('run = "no-such"\nbuild = "make"', "write ./no-such"),
        ('run = "sh"\nbiuld = "make"', 'Did you mean "build"?'),
        ('run = "sh"\nbuild = "make && make test"', "without a shell"),
        ('run = "sh"\nmemory = 512', "it must be a size"),
        ('run = "sh"\nenv = { BRISCA_TOKEN = "x" }', "the referee sets BRISCA_TOKEN"),
        ('run = "sh\\u0000"', "NUL"),
        ("run = bot.py", "line 1"),
    ],
)
def test_a_bad_bot_toml_is_that_bots_problem(text, problem):
    assert problem in parse_bot(folder("entry", text), keep_going=True).problem


def test_a_pipe_named_bot_toml_holds_nobody_up():
    os.mkdir("entry")
    os.mkfifo("entry/bot.toml")
    assert "is not a file" in parse_bot("entry", keep_going=True).problem


def test_a_flood_of_accents_is_not_normalised_whole():
    flood = "a" + "\u0301" * 250_000 + "\u0316" * 250_000
    assert len(name_key(flood)) <= 1024
    with pytest.raises(UsageError, match="1 to 64 characters"):
        check_name(flood)
