"""Rewrites the links of a page, so that it works under any sub-path of a proxy, and as a file.

The templates write each link from the site's root, as in href="/teams". Text from users and bots is never
taken for a link, because the quotes in it have been escaped by then.
"""

import re
from collections.abc import Callable

from starlette.types import Scope

_LINK = re.compile(r' (href|src|action)="([/?][^"]*)"')
_ROOT_OF_A_LINK = re.compile(r'( (?:href|src|action|formaction)=")/(?!/)')


def path_to_root(scope: Scope) -> str:
    """Return the relative URL of the site's root, as seen from the requested page.

    >>> path_to_root({"raw_path": b"/teams"}), path_to_root({"raw_path": b"/tournaments/1/matches"})
    ('./', '../../')
    """
    depth: int = scope["raw_path"].count(b"/") - 1
    return "../" * depth or "./"


def with_relative_links(html: str, root: str) -> str:
    """Make the page's links relative, by replacing the leading slash of each with `root`.

    >>> with_relative_links('<a href="/teams">', "../")
    '<a href="../teams">'
    """
    return _ROOT_OF_A_LINK.sub(rf"\1{root}", html)


def with_links_replaced(html: str, replace: Callable[[str], str | None]) -> str:
    """Return the HTML with each link within the site replaced by the result of `replace`.

    If `replace` returns None, the attribute is removed, so the link becomes plain text.
    """

    def replaced(link: re.Match[str]) -> str:
        address = None if link[2].startswith("//") else replace(link[2].replace("&amp;", "&"))
        return f' {link[1]}="{address.replace("&", "&amp;")}"' if address else ""

    return _LINK.sub(replaced, html)
