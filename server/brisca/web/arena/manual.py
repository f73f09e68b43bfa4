"""Converts Markdown to HTML for an arena's pages: the manual, the rules, and the organiser's own text."""

import posixpath
import re
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from brisca.config.settings import RuleSettings
from brisca.shipped import manual_files

_SECTIONS_FOR_IMPLEMENTERS = ("Options", "Checking a deal", "Testing your own implementation")


class ManualPage(NamedTuple):
    """A page of the manual, ready for its template."""

    title: str
    body: Markup


def _parser() -> MarkdownIt:
    """Return a Markdown parser that escapes raw HTML and turns images into links.

    Images are disabled because the pages' Content-Security-Policy does not allow them to be loaded.
    """
    return MarkdownIt("js-default", {"html": False}).disable("image")


@lru_cache(1)
def organisers_markdown(text: str) -> Markup:
    return Markup(_parser().render(text))


@cache
def served_files() -> dict[str, str]:
    """Return the repository path of each text file of the manual, keyed by its URL path under /manual/."""
    text_files = (name for name in manual_files() if not name.endswith(".png"))
    return {name.removeprefix("docs/").removesuffix(".md"): name for name in text_files}


def manual_text(address: str) -> str:
    return manual_files()[served_files()[address]].read_text(encoding="utf-8")


@cache
def manual_page(address: str) -> ManualPage:
    title, _, text = manual_text(address).partition("\n")
    return ManualPage(title.lstrip("# "), _rendered(text))


def rules_as_played(rules: RuleSettings) -> Markup:
    """Return the HTML of those sections of the game's rules that apply under these settings."""
    left_out = [*_SECTIONS_FOR_IMPLEMENTERS]
    if not rules.exchange:
        left_out.append("The exchange")
    if not rules.black_hand:
        left_out.append("The Black Hand")
    sections = re.split(r"(?m)^## ", manual_text("rules"))[1:]
    return _rendered("".join(f"## {text}" for text in sections if text.partition("\n")[0] not in left_out))


def _rendered(text: str) -> Markup:
    parser = _parser()
    tokens = parser.parse(text)
    for token, following in pairwise(tokens):
        # Give each heading the same anchor as GitHub does, because the manual's links rely on those anchors.
        if token.type == "heading_open":
            token.attrSet("id", re.sub(r"[^\w -]", "", following.content.lower()).replace(" ", "-"))
        # Wide tables and Python code scroll sideways. Make them focusable, so that keys can scroll them.
        elif token.type == "table_open" or (token.type == "fence" and token.info == "python"):
            token.attrSet("tabindex", "0")
    for token in tokens:
        for link in (child for child in token.children or () if child.type == "link_open"):
            _point_at_the_arena(link)
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def _point_at_the_arena(link: Token) -> None:
    """Rewrite a relative link in the manual to point at the arena's copy of the target file.

    If the arena does not serve that file, the link becomes plain text.
    """
    path, hash_sign, anchor = str(link.attrGet("href")).partition("#")
    if not path or "://" in path:
        return
    target = posixpath.normpath(posixpath.join("docs", path)).removeprefix("docs/").removesuffix(".md")
    if target in served_files() or files_in(target):
        link.attrSet("href", f"/manual/{target}{hash_sign}{anchor}")
    else:
        del link.attrs["href"]


def files_in(address: str) -> list[str]:
    """Return the URL paths of the manual's files that are in the folder `address`, such as an example bot."""
    return [name for name in served_files() if name.startswith(f"{address}/")]
