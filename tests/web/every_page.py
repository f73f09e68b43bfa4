"""Saves screenshots of every kind of page, filled with names of 64 characters, for people to look at.

    python -m tests.web.every_page FOLDER

Each page is saved at 390 and 1280 px, light and dark, under the name of its template. The script fails if
something does not fit the screen, or if a template has no screenshot. It needs Chromium and bubblewrap.
"""

import shutil
import sys
import tempfile
import zipfile
from itertools import product
from pathlib import Path

from playwright.sync_api import sync_playwright

from brisca import web
from brisca.records.folder import Folder
from tests.arena.hosting import python_bot
from tests.e2e.support import brisca, wait_for
from tests.web.browsing import DESKTOP, TABLES_THAT_SCROLL, UPRIGHT, cut_names
from tests.web.long_names import NAMES, played_arena, results_pages
from tests.web.support import served


class Camera:
    """A browser's page, and the folder that its screenshots go to."""

    def __init__(self, page, out):
        self.page, self.out, self.troubles = page, out, []

    def visit(self, **urls):
        for name, url in urls.items():
            self.page.goto(url)
            self.take(name)

    def take(self, name):
        page = self.page
        page.get_by_text("being judged").wait_for(state="detached")
        for size, scheme in product((UPRIGHT, DESKTOP), ("light", "dark")):
            page.set_viewport_size(size)
            page.emulate_media(color_scheme=scheme)
            page.screenshot(path=self.out / f"{name}-{size['width']}-{scheme}.png", full_page=True)
            width = page.evaluate("document.documentElement.scrollWidth")
            too_wide = [width] if width > size["width"] else []
            if troubles := cut_names(page) + page.evaluate(TABLES_THAT_SCROLL) + too_wide:
                self.troubles.append(f"{name} does not fit {size['width']} px: {troubles}")

    def press(self, button):
        with self.page.expect_navigation():
            self.page.get_by_role("button", name=button, exact=True).first.click()


def tournament_pages(camera, scratch):
    with results_pages(scratch) as pages:
        camera.visit(**pages)
    camera.page.goto(pages["report"])
    camera.page.get_by_role("group", name="Matches").get_by_role("link").first.click()
    camera.take("report_replay")
    with served(Folder(scratch / "not yet")) as empty:
        camera.visit(waiting=empty)


def feedback_page(camera, scratch):
    (scratch / "download").mkdir()
    for name in (NAMES[0], NAMES[2]):
        (scratch / "download" / f"{name}.py").write_text(python_bot()["bot.py"])
    mark = 'mark = { worth = 10, none = "20%", full = "80%" }'
    reference = f'[[bot]]\nname = "{NAMES[1]}"\nrun = "house:random"\nreference = true\n{mark}'
    (scratch / "course.toml").write_text(f"matches = 20\n{reference}\n")
    brisca("grade", "course.toml", "download", "--out", "class", cwd=scratch)
    with zipfile.ZipFile(scratch / "class" / "feedback.zip") as feedback:
        page = feedback.namelist()[0]
        camera.visit(report_feedback=Path(feedback.extract(page, scratch / "feedback")).as_uri())


def arena_pages(camera, scratch):
    with played_arena(scratch) as arena:
        page, root, team = camera.page, arena.pages, NAMES[1]

        def visit(**paths):
            camera.visit(**{name: root + path for name, path in paths.items()})

        def sign_in(token):
            page.goto(root + "sign-in")
            page.get_by_label("token").fill(token)
            camera.press("Sign in")

        visit(front="", rules="rules", manual="manual/tutorial", sign_in="sign-in", register="register")
        page.get_by_label("name").fill(NAMES[3])
        page.get_by_label("invite").fill("come in")
        camera.press("Register")
        camera.take("own_new")

        sign_in(arena.tokens[team])
        trial = arena.call(
            "CreateChallenge",
            arena.tokens[team],
            opponent="house:random",
            draft=python_bot(move="1 / 0")["bot.py"],
        ).tournament.id
        wait_for(
            lambda: any(str(one["tournament"]) == str(trial) for one in arena.events("tournament_finished"))
        )
        visit(teams="teams", team=f"teams/{team}", tournaments="tournaments", start="start", own="team")
        visit(submission="team/submissions/5", new_token="team/token", trial=f"team/trials/{trial}")

        sign_in(arena.admin_token)
        endless = arena.create(name=NAMES[1], matches=100_000)
        visit(confirm_cancel=f"organiser/cancel?tournament={endless}", organiser="organiser")
        arena.call("CancelTournament", tournament=str(endless))
        visit(builds="organiser/builds", organiser_team=f"organiser/team?name={team}")
        visit(confirm_team=f"organiser/strike?name={team}", final="organiser/final")
        camera.press("Preview")
        camera.take("preview")

    brisca("publish", arena.folder, scratch / "site", "--replays", 4)
    camera.visit(front_published=(scratch / "site" / "index.html").as_uri())
    for link in ("Final", "Matches"):
        page.get_by_role("link", name=link).first.click()
    page.wait_for_load_state()
    camera.take("published_matches")


def photograph_all(browser, scratch, out):
    """Save the screenshots in `out`, and return a line about each page that is missing or does not fit."""
    camera = Camera(browser.new_page(), out)
    camera.page.set_default_timeout(120_000)
    for pages in (tournament_pages, feedback_page, arena_pages):
        pages(camera, scratch)
    templates = Path(web.__file__).with_name("templates").glob("*.html")
    whole_pages = [file.stem for file in templates if 'extends "page.html"' in file.read_text()]
    missing = [name for name in whole_pages if not any(out.glob(f"{name}-*.png"))]
    return camera.troubles + [f"{name} has no screenshot" for name in missing]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        troubles = photograph_all(chromium, Path(scratch), Path(sys.argv[1]))
    sys.exit("\n".join(troubles) or None)
