"""What the tests in Chromium share."""

import os
from pathlib import Path

import pytest

AXE = Path(__file__).with_name("node_modules") / "axe-core" / "axe.min.js"
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}


def need(found, what):
    if not found:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}: .ci/web installs it")
    return found


def audit(page):
    """At both widths, light and dark: nothing serious for axe-core, and no sideways scrolling."""
    page.evaluate(need(AXE.exists() and AXE.read_text(encoding="utf-8"), "axe-core"))
    for size, scheme in ((PHONE, "dark"), (DESKTOP, "light")):
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        found = page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")["violations"]
        grave = [one for one in found if one["impact"] in ("serious", "critical")]
        assert [(one["id"], one["nodes"][0]["html"]) for one in grave] == [], page.url
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], page.url


def look(page, name):
    """With SCREENSHOTS set to a folder, it also saves the page there."""
    audit(page)
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name}.png", full_page=True)
