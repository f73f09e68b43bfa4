"""`brisca publish` writes a static site that is whole and holds nothing private."""

import re
from html import unescape
from urllib.parse import unquote, urlsplit

import pytest

from brisca.rules import Rules
from tests.e2e.support import brisca
from tests.records.sample import make_folder
from tests.web.support import HOSTILE_NAME


def broken_links(site):
    for page in site.rglob("*.html"):
        for link in re.findall(r' (?:href|src|action)="([^"]*)"', page.read_text()):
            parts = urlsplit(unescape(link))
            file = (page.parent / unquote(parts.path)).resolve() if parts.path else page
            if parts.scheme != "data" and not (file.is_file() and file.is_relative_to(site)):
                yield page.name, link


@pytest.mark.slow
def test_a_published_tournament_is_whole_and_public_and_can_be_brought_up_to_date(tmp_path):
    bots, rules, site = ["ana", HOSTILE_NAME, "../cy"], Rules(rounds_to_win=1), tmp_path / "site"
    make_folder(tmp_path / "cup", bots, matches=2, rules=rules, note="PRIVATE", faulty={"ana": 0.02})
    assert "with 6 replays" in brisca("publish", tmp_path / "cup", site).stderr
    assert list(broken_links(site)) == []
    texts = [file.read_text() for file in site.rglob("*.html")]
    assert (site / "index.html").is_file() and len(texts) > 10
    assert not any(words in text for text in texts for words in ("PRIVATE", "<img src=x", str(tmp_path)))

    (site / "CNAME").write_text("cup.example")
    brisca("publish", tmp_path / "cup", site, "--replays", 2)
    assert len(list((site / "matches").iterdir())) == 2 and (site / "CNAME").exists()
    assert list(broken_links(site)) == []


def test_a_folder_that_has_other_files_is_left_alone(tmp_path):
    make_folder(tmp_path / "cup", matches=2, rules=Rules(rounds_to_win=1))
    for out in (tmp_path, tmp_path / "cup"):
        assert "Name a new or empty folder" in brisca("publish", tmp_path / "cup", out, status=2).stderr
        assert not (out / "index.html").exists()
