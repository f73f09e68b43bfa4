import re
import shutil
import unicodedata
from pathlib import Path

import pytest

from brisca.errors import UsageError
from brisca.tournament.plan import load_plan

EXAMPLES = Path(__file__).parents[2] / "docs/examples"
CUP = (EXAMPLES / "winter-cup.toml").read_text("utf-8")
TWO = '[[bot]]\nrun = "house:random"\n[[bot]]\nrun = "house:greedy"\n'


@pytest.fixture
def home(tmp_path):
    home = tmp_path / "mi año 大会"
    shutil.copytree(EXAMPLES / "miser", home / "miser")
    return home


@pytest.fixture
def load(home):
    def load(content, overrides=None, **options):
        (home / "cup.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_plan([str(home / "cup.toml")], overrides or {}, **options)

    return load


def names(event):
    return [bot.name for bot in event.bots]


def test_the_example_is_read(load, home):
    event = load(CUP)
    assert (event.settings.name, event.settings.seed, event.messages) == ("winter-cup", None, [])
    assert names(event) == ["random", "greedy", "La Tacaña"]
    miser = event.bots[2]
    assert (miser.run, miser.memory) == ((str(home / "miser/bot.py"),), 1 << 30)
    assert miser.env == {"WORTH_A_TRUMP": "10"}


SAVED = {
    "byte-order mark": CUP.encode("utf-8-sig"),
    "CRLF": CUP.replace("\n", "\r\n"),
    "CR": CUP.replace("\n", "\r"),
    "Notepad's Unicode": CUP.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16, big-endian": ("\ufeff" + CUP).encode("utf-16-be"),
    "UTF-16 LE with no mark": CUP.encode("utf-16-le"),
    "UTF-16 BE with no mark": CUP.encode("utf-16-be"),
    "UTF-32": CUP.encode("utf-32"),
    "loose accents": unicodedata.normalize("NFD", CUP),
    "no-break space in a name": CUP.replace("La T", "La\u00a0T"),
    "numbers and switches in quotes": re.sub(r"= (\d+|true|false)", r'= "\1"', CUP),
    "numbers for text": CUP.replace('"10s"', "10").replace('"1s"', "1.0").replace('"10"', "10"),
    "spaced and capital units": CUP.replace('"10s"', '" 10 S "'),
}


@pytest.mark.parametrize("way", SAVED)
def test_the_example_means_the_same_however_it_is_saved(load, way):
    assert SAVED[way] not in (CUP, CUP.encode())
    assert load(SAVED[way]) == load(CUP)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CUP.encode("cp1252"), "line 21: this is not UTF-8 text. Save the file as UTF-8."),
        (b"{\\rtf1 name", "Save it as plain text"),
        ("name = \u201ccup\u201d", "line 1: Invalid value. Use straight quotes"),
        ('name =\u00a0"cup"', "unusual space"),
        ("\nmove = 1s", 'line 2: .* Put text in "quotes"'),
        ("sandbox = True", "Write true or false"),
        ("matches = 1,000", "Write numbers like"),
        ("matches = 1.000", "matches is 1.000, but"),
        ("matches = 1\nmatches = 2", "given twice"),
        ('name = "cup', "line 1: .* A quote is not closed"),
        ("```toml", "Remove the ```"),
        ('[[bot]]\ndir = "C:\\Users"', "line 2: .* Write paths with /"),
        ('[[bot]]\ndir = "entries\\tom"', "dir of bot 1 .* Write paths with /"),
        ("mathces = 2", 'mathces is not a known key. Did you mean "matches"?'),
        ("players = 4", r"It belongs under \[rules\]"),
        ("black-hand = true", r'Did you mean "black_hand", under \[rules\]'),
        (TWO + "matches = 2", "matches of bot 2 is not a known key. It belongs at the top"),
        ("[clock]\nzzz = 1", "The keys here are move, bank, lag, startup, join"),
        ('[[bots]]\nrun = "remote"', 'Did you mean "bot"?'),
        ('[bot]\nrun = "remote"', r"must begin with \[\[bot\]\]"),
        ('bot = ["house:random"]', r"bot 1 is .* begins with \[\[bot\]\]"),
        ('[[bot]]\nname = "ana"', 'bot "ana": It does not say what to run'),
        ('[[bot]]\nrun = "house:best"', 'bot 1: There is no house bot "best"'),
        (TWO + 'token_file = "t"', "token_file means nothing for a house bot"),
        ('[[bot]]\nrun = "remote"\nmemory = "1GiB"', "memory means nothing for a remote bot"),
        ('[[bot]]\nrun = "remote"\ntoken_file = "t"', "There is no file .*/t. Put a token in it"),
        (TWO + '[[bot]]\nrun = "sh"\ndir = "nowhere"', "no folder .*nowhere"),
        ("", "names 0 bots"),
        pytest.param("[[bot]]\n" * 1001, "the limit is 1000", id="too many bots"),
        pytest.param("#" * 2**20 + "\n", "larger than 1 MiB", id="too large"),
        pytest.param("a = " + "[" * 5000, "too deeply nested", id="too deep"),
        pytest.param("matches = " + "9" * 5000, "far too long", id="too many digits"),
        pytest.param("matches = 0x" + "f" * 5000, "a huge number", id="too many hex digits"),
    ],
)
def test_a_mistake_gets_its_key_or_line_and_a_cure(load, content, message):
    with pytest.raises(UsageError, match=message):
        load(content)


def test_flags_outrank_the_file_one_key_at_a_time(load):
    settings = load('[clock]\nmove = "2s"\nbank = "3s"\n' + TWO, {"clock": {"move": None}}).settings
    assert (settings.name, settings.clock.move, settings.clock.bank) == ("cup", None, 3)


def test_paths_are_relative_to_the_file_and_then_to_dir(load, home):
    (home / "lisboa.token").touch()
    first, second, remote = load(
        '[[bot]]\ndir = "miser"\nmemory = "2GiB"\ncpus = 0.5\ngpus = 1\n'
        '[[bot]]\nrun = ["bot.py", "a b"]\ndir = "miser"\nbuild = "make all"\n'
        '[[bot]]\nrun = "remote"\ntoken_file = "lisboa.token"\n'
    ).bots
    assert (first.memory, first.cpus, first.gpus) == (2 << 30, 0.5, 1)
    assert (second.run, second.build) == ((str(home / "miser/bot.py"), "a b"), ("make", "all"))
    assert (second.name, second.dir, second.folder) == ("miser-2", str(home / "miser"), True)
    assert remote.token_file == str(home / "lisboa.token")


def test_a_bot_beside_the_file_does_not_own_the_files_folder(load):
    assert not load(TWO + '[[bot]]\nrun = "miser/bot.py"\ndir = "."').bots[2].folder


def test_derived_names_give_way_to_given_ones():
    event = load_plan(["house:random", "RANDOM=remote", "house:random", "random-2=remote"], {})
    assert (names(event), event.settings.name) == (["random-3", "RANDOM", "random-4", "random-2"], "4-bots")


@pytest.mark.parametrize("pair", [("ana", "ana"), ("JOSÉ", "jose\u0301"), ("Straße", "STRASSE")])
def test_a_given_name_cannot_be_repeated(pair):
    with pytest.raises(UsageError, match="Two bots are named"):
        load_plan([f"{name}=remote" for name in pair], {})


def test_bots_that_cannot_start_are_listed_together_or_let_in(home):
    bots = ["house:random", "house:greedy", "gone=no-such-program", str(home / "blank")]
    (home / "blank").mkdir()
    (home / "blank/bot.toml").touch()
    with pytest.raises(UsageError, match=r"(?s)2 bots cannot start.*gone: .*what to run.*--keep-going"):
        load_plan(bots, {})
    event = load_plan(bots, {}, keep_going=True)
    assert [bool(bot.problem) for bot in event.bots] == [False, False, True, True]


@pytest.mark.parametrize(
    ("other", "deals", "matches"),
    [("house:greedy", "auto", 4), ("house:greedy", "independent", 3), ("remote", "auto", 3)],
)
def test_matches_are_rounded_up_only_for_duplicate_deals(other, deals, matches):
    event = load_plan(["house:random", other], {"matches": 3, "deals": deals})
    assert (event.settings.matches, len(event.messages)) == (matches, matches - 3)


def test_a_remote_bot_is_kept_from_knowing_the_cards():
    assert "guesses the seed" in load_plan(["house:random", "remote"], {"seed": "1"}).messages[0]
    with pytest.raises(UsageError, match="could remember the cards"):
        load_plan(["house:random", "remote"], {"deals": "duplicate"})


def test_a_reference_is_an_entrant_or_a_new_bot(home):
    bots = ["ana=house:random", "house:random", str(home / "miser")]
    event = load_plan(bots, {}, references=["ANA", f"{home}/miser/", "house:greedy"])
    assert event.settings.schedule == "gauntlet"
    assert [bot.name for bot in event.bots if bot.reference] == ["ana", "miser", "greedy"]
    assert len(event.bots) == 4


def test_a_round_robin_has_no_references():
    event = load_plan(["house:random"], {"schedule": "round-robin"}, references=["house:greedy"])
    assert [bot.reference for bot in event.bots] == [False, False]
    assert "like any other bot" in event.messages[0]


@pytest.mark.parametrize(
    ("arguments", "references", "message"),
    [
        (["house:random", "house:greedy"], [], "needs a reference"),
        (["house:random", "house:greedy"], ["random", "greedy"], "needs an entrant"),
        (["house:random", "house:greedy"], ["gredy"], "no entrant's name, nor a bot"),
        (["house:random"], [], "names 1 bot,"),
        (["absent.toml"], [], "no file absent.toml"),
        ([str(EXAMPLES / "winter-cup.toml"), "house:random"], [], "not both"),
    ],
)
def test_a_field_that_cannot_play_is_refused(arguments, references, message):
    with pytest.raises(UsageError, match=message):
        load_plan(arguments, {"schedule": "gauntlet"}, references=references)
