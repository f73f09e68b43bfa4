"""Makes a folder and an arena with names of 64 characters, and lists their pages, for people to look at.

    python -m tests.web.every_page FOLDER

It saves a screenshot of each page in FOLDER, at 390 and 1280 px, light and dark.
"""

import contextlib
import re
import shutil
import sys
import tempfile
from itertools import product
from pathlib import Path

from playwright.sync_api import sync_playwright

from brisca.records.folder import Folder
from brisca.rules import Rules
from tests.arena.hosting import HostingArena, built_by, python_bot
from tests.e2e.support import brisca, wait_for
from tests.records.sample import make_folder
from tests.web.browsing import DESKTOP, TABLES_THAT_SCROLL, UPRIGHT, cut_names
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
    """Yield the address of each page of a tournament's results, by a short name."""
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
    brisca("report", "cup", "-o", "report.html", cwd=scratch)
    brisca("report", "pairs", "-o", "pairs.html", cwd=scratch)
    brisca("report", "cup", "--bot", NAMES[1], "-o", "handout.html", cwd=scratch)
    with (
        served(Folder(scratch / "cup")) as cup,
        served(pairs) as in_pairs,
        serving_command("play", f"{NAMES[1]}=house:greedy", "--out", scratch / "play") as (table, _),
    ):
        yield {
            "stages": cup,
            "standings": in_pairs,
            "bot": cup + "tournaments/1/bots/2",
            "faulty-bot": in_pairs + "tournaments/1/bots/2",
            "matches": in_pairs + "tournaments/1/matches?bot=2",
            "replay": cup + "matches/1-2-1a#1:36",
            "replay-in-pairs": in_pairs + "matches/1-2-1a#1:4",
            "table": table,
            **{name: (scratch / f"{name}.html").as_uri() for name in ("report", "pairs", "handout")},
        }


@contextlib.contextmanager
def arena_pages(scratch):
    """Yield an arena's address, and the paths of a team's and the organiser's pages by their tokens."""
    top = f'title = "{NAMES[0]}"\ninvite = "come in"\nevery = "3s"\nmatches = 4\n'
    with HostingArena(scratch / "arena", "--web", "127.0.0.1:0", top=top) as arena:
        arena.host(**dict.fromkeys(NAMES[:3], python_bot()))
        arena.host(**{NAMES[1]: python_bot(move="1 / 0 if turn.match_id[0] == 't' else turn.hand[0]")})
        arena.outcome(arena.send(NAMES[1], built_by("raise SystemExit('no such file')")))
        ended = len(arena.events("tournament_finished"))
        wait_for(lambda: len(arena.events("tournament_finished")) > ended + 1)
        arena.finish(arena.create(name="Final", schedule="knockout", matches=4))
        teams = ["", "teams", f"teams/{NAMES[1]}", "tournaments", "start", "team", "team/submissions/5"]
        organisers = [
            "organiser",
            "organiser/builds",
            *(f"organiser/{page}?name={NAMES[1]}" for page in ("team", "strike")),
        ]
        yield arena.pages, {arena.tokens[NAMES[1]]: teams, arena.admin_token: organisers}


def photograph(page, name, url, out):
    page.goto(url)
    page.get_by_text("being judged").wait_for(state="detached")
    for size, scheme in product((UPRIGHT, DESKTOP), ("light", "dark")):
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme)
        page.screenshot(path=out / f"{name}-{size['width']}-{scheme}.png", full_page=True)
        width = page.evaluate("document.documentElement.scrollWidth")
        if (
            troubles := cut_names(page)
            + page.evaluate(TABLES_THAT_SCROLL)
            + [width] * (width > size["width"])
        ):
            print(f"{name} does not fit {size['width']} px: {troubles}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        out, page = (
            Path(sys.argv[1]),
            playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(),
        )
        with results_pages(Path(scratch)) as pages:
            for name, url in pages.items():
                photograph(page, name, url, out)
        with arena_pages(Path(scratch)) as (root, readers):
            for token, paths in readers.items():
                page.goto(root + "sign-in")
                page.get_by_label("token").fill(token)
                page.get_by_role("button", name="Sign in").click()
                page.wait_for_url(re.compile("/(team|organiser)$"))
                for path in paths:
                    photograph(
                        page, "arena-" + re.sub(r"\W", "-", path.partition("?")[0])[:20], root + path, out
                    )
