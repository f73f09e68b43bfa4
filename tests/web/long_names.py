"""Serves tournaments and an arena whose bots have names of 64 characters, for trying the pages' layout."""

import contextlib

from brisca.records.folder import Folder
from brisca.rules import Rules
from tests.arena.hosting import HostingArena, built_by, python_bot
from tests.e2e.support import brisca, wait_for
from tests.records.sample import make_folder
from tests.web.support import served, serving_command

NAMES = [
    f"{start} {'María José Fernández de Córdoba y Álvarez de Toledo ' * 2}"[:63] + "x" for start in "ABCDE"
]
NAMES[1] = "W" * 64
STAGES = """
seed = "pages"
rules.rounds_to_win = 1
clock.move = "none"
stage = [
    { name = "Groups", matches = 40, advance = 4 },
    { name = "Swiss", schedule = "swiss", matches = 4, swiss_rounds = 2, advance = 4 },
    { name = "Finals", schedule = "knockout", matches = 8, third_place = true },
]
"""


@contextlib.contextmanager
def results_pages(scratch):
    """Yield the address of each page of results, under a name that begins with the name of its template."""
    kinds = ("heuristic", "greedy", "greedy", "random", "random")
    bots = "".join(
        f'[[bot]]\nname = "{name}"\nrun = "house:{kind}"\n' for name, kind in zip(NAMES, kinds, strict=True)
    )
    (scratch / "cup.toml").write_text(STAGES + bots)
    brisca("run", "cup.toml", "--out", "cup", cwd=scratch)
    pairs = make_folder(
        scratch / "pairs", NAMES[:3], rules=Rules(players=4), faulty={NAMES[1]: 0.02}, version="v" * 64
    )
    brisca("disqualify", pairs.path, NAMES[2], "--reason", "copied")
    reports = {"report": ["cup"], "report_pairs": ["pairs"], "report_handout": ["cup", "--bot", NAMES[1]]}
    for name, words in reports.items():
        brisca("report", *words, "-o", f"{name}.html", cwd=scratch)
    with (
        served(Folder(scratch / "cup")) as cup,
        served(pairs) as in_pairs,
        serving_command("play", f"{NAMES[1]}=house:greedy", "--out", scratch / "play") as (table, _),
    ):
        yield {
            "standings": cup,
            "standings_pairs": in_pairs,
            "bot": cup + "tournaments/1/bots/2",
            "bot_faulty": in_pairs + "tournaments/1/bots/2",
            "bot_review": cup + "tournaments/1/bots/2/review",
            "matches": in_pairs + "tournaments/1/matches?bot=2",
            "match": cup + "matches/1-2-1a#1:36",
            "match_pairs": in_pairs + "matches/1-2-1a#1:4",
            "problem": cup + "matches/" + NAMES[1],
            "play": table,
            **{name: (scratch / f"{name}.html").as_uri() for name in reports},
        }


@contextlib.contextmanager
def played_arena(scratch):
    """Yield an arena that has played some league tournaments and a final. The team NAMES[1] has faults."""
    top = f'title = "{NAMES[0]}"\ninvite = "come in"\nevery = "3s"\nmatches = 4\n'
    with HostingArena(scratch / "arena", "--web", "127.0.0.1:0", top=top) as arena:
        arena.host(**dict.fromkeys(NAMES[:3], python_bot()))
        arena.host(**{NAMES[1]: python_bot(move="1 / 0 if turn.match_id[0] == 't' else turn.hand[0]")})
        arena.outcome(arena.send(NAMES[1], built_by("raise SystemExit('no such file')")))
        ended = len(arena.events("tournament_finished"))
        wait_for(lambda: len(arena.events("tournament_finished")) > ended + 1)
        arena.finish(arena.create(name="Final", schedule="knockout", matches=4))
        yield arena
