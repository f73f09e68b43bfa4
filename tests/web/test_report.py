import base64
import hashlib
import re

import pytest

from brisca.web.report import make_report
from tests.e2e.support import brisca
from tests.records.sample import make_folder


def held(html):
    return re.findall(r'id="replay-([^"]+)"', html)


def test_a_report_holds_the_stated_replays_the_best_pairings_first(tmp_path):
    folder = make_folder(tmp_path, ("absent", "ana", "bo", "cy"), absent=["absent"], matches=20)
    done = brisca("report", folder.path, "-o", tmp_path / "new" / "cup.html", "--replays", 7)
    html = (tmp_path / "new" / "cup.html").read_text(encoding="utf-8")
    assert held(html) == ["2-3-1a", "2-3-1b", "2-4-1a", "2-4-1b", "3-4-1a", "3-4-1b", "2-3-2a"]
    assert "replays of 7 of the 120 matches" in html
    assert "with 7 replays" in done.stderr
    assert "#2-3-2b" not in html
    [script] = re.findall(r'(?s)<script type="module">(.*?)</script>', html)
    assert base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() in html
    assert not re.search(r'(src|href)="(?!#|data:)', html)


@pytest.mark.parametrize("asked", [False, True])
def test_a_report_leaves_out_what_is_private_unless_asked(tmp_path, asked):
    folder = make_folder(tmp_path, note="PRIVATE-NOTE", faulty={"cy": 0.2})
    with folder.open(write=True) as store:
        store.update_entrant(1, 3, "benched", "it crashed: PRIVATE-OUTPUT")
    html, _, _ = make_report(folder, None, replays=20, show_private=asked)
    private = ("PRIVATE-NOTE", "made no move in trick", "still thinking", "PRIVATE-OUTPUT")
    assert [text in html for text in private] == [asked] * 4


def test_a_report_of_an_unfinished_gauntlet_has_no_replays(tmp_path):
    folder = make_folder(tmp_path, references=["ana"], stored=2)
    html, replays, withheld = make_report(folder, None, replays=20, show_private=True)
    assert (held(html), replays, withheld) == ([], 0, True)


@pytest.mark.parametrize(
    ("name", "status", "cause"), [("brisca.db", 2, "must end in .html"), ("brisca.db/x.html", 1, "cannot")]
)
def test_a_report_that_cannot_be_written_harms_nothing(tmp_path, name, status, cause):
    folder = make_folder(tmp_path, stored=2)
    before = folder.database.read_bytes()
    assert cause in brisca("report", tmp_path, "-o", tmp_path / name, status=status).stderr
    assert folder.database.read_bytes() == before
