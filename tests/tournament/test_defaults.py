"""What a tournament gets when its user gives no options."""

import pytest

from brisca.config.spec import Entrant
from brisca.errors import UsageError
from brisca.tournament.plan import load_plan, unpack_plan
from brisca.tournament.schedule import Schedule
from tests.launch.archives import BOT, ENTRY, zipped
from tests.launch.support import write

SEED = "6f1c0b7e94d2a3585e07c1b94fa2d630"


@pytest.fixture(autouse=True)
def _among_entries(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "abc":
        write(tmp_path / f"{name}.py", BOT)
        zipped(tmp_path / f"{name}.zip", ENTRY)
        for file, text in ENTRY.items():
            write(tmp_path / name / file, text)
    write(tmp_path / "bad.zip", "nonsense")
    write(tmp_path / "empty/notes.txt")


@pytest.mark.parametrize(
    ("bots", "sandbox"),
    [
        ("a.py,b.py,house:random,house:greedy,house:expert", False),
        ("a.py,a.py --deep,x=a.py,b,b", False),
        ("a=remote,b=remote,c=remote,house:random", False),
        ("sh a.py 1,sh a.py 2,sh a.py 3", False),
        ("a.zip,house:random", True),
        ("a.py,b.py,c.py", True),
        ("a,b,c", True),
        ("a,b,empty", True),
        ("a.py,b=remote,c=remote", True),
        ("ls a,ls b,ls c", True),
    ],
)
def test_the_sandbox_is_for_archives_and_for_three_programs(bots, sandbox):
    settings = load_plan(bots.split(","), {}).settings
    assert (settings.sandbox, settings.deals) == (sandbox, "independent" if sandbox else "auto")


def test_the_file_outranks_the_default_and_a_flag_outranks_the_file(tmp_path):
    file = str(
        write(tmp_path / "cup.toml", 'sandbox = false\n[[bot]]\nrun = "a.zip"\n[[bot]]\nrun = "b.zip"')
    )
    assert not load_plan([file], {}).settings.sandbox
    assert load_plan([file], {"sandbox": True}).settings.sandbox
    assert not load_plan(["a.zip", "b.zip"], {"sandbox": False}).settings.sandbox


def test_a_duel_and_an_organiser_who_asks_keep_duplicate_deals():
    assert load_plan(["a.zip", "b.zip"], {}, duel=True).settings.deals == "auto"
    assert load_plan(["a.zip", "b.zip"], {"deals": "duplicate"}).settings.deals == "duplicate"


def test_a_short_seed_is_refused_only_in_the_sandbox():
    with pytest.raises(UsageError, match=r"at least 32 characters.*token_hex"):
        load_plan(["a.zip", "b.zip"], {"seed": SEED[:-1]})
    assert load_plan(["a.zip", "b.zip"], {"seed": SEED}).settings.seed == SEED
    assert load_plan(["a.py", "b.py"], {"seed": "7"}).settings.seed == "7"


def test_an_author_can_only_lower_its_memory(tmp_path):
    write(tmp_path / "a/bot.toml", 'run = "bot.py"\nmemory = "1TiB"')
    write(tmp_path / "b/bot.toml", 'run = "bot.py"\nmemory = "64MiB"')
    tables = '[[bot]]\ndir = "a"\n[[bot]]\ndir = "b"\n[[bot]]\ndir = "a"\nmemory = "8GiB"'
    bots = load_plan([str(write(tmp_path / "cup.toml", tables))], {}).bots
    assert [bot.memory for bot in bots] == [2 * 2**30, 64 * 2**20, 8 * 2**30]


@pytest.mark.parametrize(
    ("bots", "references", "plays"),
    [
        ("a.zip bad.zip empty", "house:random", True),
        ("a b empty", "", True),
        ("bad.zip", "house:random house:greedy", False),
        ("a.zip bad.zip", "", False),
        ("a empty house:random", "", False),
        ("a.zip b.zip mistyped.zip", "", False),
        ("a.zip b.zip", "bad.zip", False),
    ],
)
def test_a_broken_entry_stops_no_contest_but_the_organisers_mistake_does(tmp_path, bots, references, plays):
    def load():
        event = load_plan(bots.split(), {}, references=references.split())
        return unpack_plan(event, tmp_path / "store", keep_going=False)

    if plays:
        assert any(bot.problem for bot in load().bots)
    else:
        with pytest.raises(UsageError, match="cannot start"):
            load()


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        ("class/ana/bot.zip class/bo/bot.zip class/cy.zip", "ana bo cy"),
        ("ana/final/bot.zip bo/final/Bot.tgz", "ana bo"),
        ("ana/v1/bot.py ana/v2/bot.py bo/v1/bot.py", "ana-v1 ana-v2 bo-v1"),
        ("ana/bot/bot.toml bo/bot/bot.toml", "ana bo"),
        ("ana.zip ana.tgz", "ana.zip ana.tgz"),
        ("bot.zip bo/bot.zip", "bot bo"),
        ("ana/bot.zip bo/bot.zip ana.zip", "ana-2 bo ana"),
        ("ana/bot.zip ana/bot.zip", "bot bot-2"),
    ],
)
def test_names_that_collide_come_from_the_part_of_the_path_that_differs(tmp_path, paths, names):
    for path in paths.split():
        write(tmp_path / path)
    assert [bot.name for bot in load_plan(paths.split(), {}, keep_going=True).bots] == names.split()


@pytest.mark.parametrize("never_repeats", [True, False])
def test_in_the_sandbox_no_deal_of_a_gauntlet_is_dealt_again(never_repeats):
    event = load_plan(["a", "b"], {}, references=["c"])
    entrants = [Entrant(number, bot) for number, bot in enumerate(event.bots, 1)]

    def first_keys(**restarts):
        schedule = Schedule(
            1,
            event.settings,
            entrants,
            b"secret",
            1,
            {},
            never_repeats_deals=never_repeats,
            restarts=restarts,
        )
        return [pairing.scheduled(1, 0).key for pairing in schedule.pairings()]

    keys = [*first_keys(), *first_keys(a=1), *first_keys(a=1, c=2)]
    assert keys[1] == keys[3]  # A correction leaves the other pairings alone.
    assert len(set(keys)) == (5 if never_repeats else 1)
