"""What the tests in Chromium share."""

import os
from itertools import product
from pathlib import Path

import pytest
from playwright.sync_api import expect

AXE = Path(__file__).with_name("node_modules") / "axe-core" / "axe.min.js"
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}
UPRIGHT, ON_ITS_SIDE = {"width": 390, "height": 720}, {"width": 720, "height": 390}
LONG_NAMES = ("María José Fernández Álvarez", "María José Fernández Gutiérrez")
TABLES_THAT_SCROLL = """[...document.querySelectorAll(".box:has(> .stacking)")]
    .filter((box) => box.scrollWidth > box.clientWidth + 1).map((box) => box.ariaLabel)"""


def need(found, what):
    if not found:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}: .ci/web installs it")
    return found


def audit(page):
    """At both widths, light and dark: nothing serious for axe-core, no sideways scrolling and no cut name."""
    page.wait_for_load_state()  # A click returns before the next page has its styles.
    page.evaluate(need(AXE.exists() and AXE.read_text(encoding="utf-8"), "axe-core"))
    for size, scheme in ((PHONE, "dark"), (DESKTOP, "light")):
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        found = page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")["violations"]
        grave = [one for one in found if one["impact"] in ("serious", "critical")]
        assert [(one["id"], one["nodes"][0]["html"]) for one in grave] == [], page.url
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], page.url
        assert cut_names(page) == [], page.url
        assert size is DESKTOP or page.evaluate(TABLES_THAT_SCROLL) == [], page.url


def look(page, name):
    """With SCREENSHOTS set to a folder, it also saves the page there, at both widths, light and dark."""
    if folder := os.environ.get("SCREENSHOTS"):
        for size, scheme in product((PHONE, DESKTOP), ("light", "dark")):
            page.set_viewport_size(size)
            page.emulate_media(color_scheme=scheme)
            page.screenshot(path=f"{folder}/{name}-{size['width']}-{scheme}.png", full_page=True)
    audit(page)


def part(page, name):
    return page.locator(f'[data-part="{name}"]')


def cards(page, where):
    return page.locator(f"{where} [data-card]").evaluate_all("cards => cards.map(card => card.dataset.card)")


def cut_names(page):
    """The names that do not fit their own element, or the nearest one around it that hides its overflow."""
    return page.evaluate("""[...document.querySelectorAll(".bot, .name, .pairing bdi, h1")].filter((name) => {
        let clip = name;
        while (clip && !/hidden|clip/.test(getComputedStyle(clip).overflowX)) clip = clip.parentElement;
        if (!clip || clip.clientWidth <= 1) return false;
        const text = new Range();
        text.selectNodeContents(name);
        const [inner, outer] = [text.getBoundingClientRect(), clip.getBoundingClientRect()];
        return inner.left < outer.left - 1 || inner.right > outer.right + 1;
    }).map((name) => name.textContent)""")


def on_one_screen(page, name):
    """The cards, the score and the caption are in view, and nothing covers a card but another."""
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/screen-{name}-{page.viewport_size['width']}.png")
    for shown in page.locator(".felt .card:not(.leaving), .score, .caption > p:not(.note)").all():
        expect(shown).to_be_in_viewport(ratio=0.95)
    covered = page.evaluate("""[...document.querySelectorAll(".felt .card")].filter((card) =>
        [...document.querySelectorAll(".verdict, .plate")].some((banner) => {
            const [one, other] = [card.getBoundingClientRect(), banner.getBoundingClientRect()];
            const across = Math.min(one.right, other.right) - Math.max(one.left, other.left);
            return across > 2 && Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top) > 2;
        })).map((card) => card.outerHTML.slice(0, 80))""")
    assert covered == []
