"""A count on a page is the length of the list that it links to, and a report's links all lead somewhere.

The tournaments are generated, with stages, forfeits, walkovers and corrections, and played by a real referee.
"""

import html
import json
import re
from random import Random
from urllib.parse import urljoin

import pytest

from brisca.records.folder import Folder
from brisca.rules import Rules
from tests.e2e.support import brisca
from tests.records.sample import make_folder
from tests.web.support import fetch, listed_matches, page, served

FLAKY = """
from brisca_bot import run
run(lambda turn: 1 / 0 if turn.rng.random() < 0.02 else turn.legal_actions[0])
"""
STAGES = [
    "matches = 4",
    'schedule = "swiss"\nmatches = 2',
    'stage = [{name = "Groups", matches = 4, advance = 4},'
    ' {name = "Finals", schedule = "knockout", matches = 6, third_place = true}]',
    'stage = [{name = "Swiss", schedule = "swiss", matches = 2, advance = 4},'
    ' {name = "Finals", schedule = "knockout", matches = 2}]',
]


def generated(folder, seed):
    """Play a tournament of the shape that the seed chooses, and then correct it."""
    dice = Random(seed)
    (folder / "flaky.py").write_text(FLAKY)
    (folder / "broken.py").write_text("raise SystemExit(3)")
    runs = {"flaky": "flaky.py", "broken": "broken.py", "also-broken": "broken.py"}
    runs |= {name: f"house:{dice.choice(['random', 'greedy'])}" for name in ("ana", "bo", "cy", "dee")}
    bots = "".join(f'[[bot]]\nname = "{name}"\nrun = "{run}"\n' for name, run in runs.items())
    terms = (
        f"rules.rounds_to_win = 1\nclock.move = '1m'\nfaults.strikes = {dice.randrange(2)}\nsandbox = false\n"
    )
    (folder / "cup.toml").write_text(f"seed = '{seed}'\n{terms}{STAGES[seed % len(STAGES)]}\n{bots}")
    brisca("run", "cup.toml", "--keep-going", "--out", "out", cwd=folder)
    if seed % len(STAGES) == 0:
        brisca("resume", "out", "--replace", "bo=house:heuristic", "--add", "eve=house:random", cwd=folder)
    brisca("disqualify", "out", dice.choice(["ana", "cy"]), "--reason", "copied", "--redo-later", cwd=folder)
    brisca("resume", "out", cwd=folder)
    return Folder(folder / "out")


def length_of_list(url):
    text, found = page(url), []
    total = int(re.search(r'data-part="total">([\d,]+)', text)[1])
    while True:
        found += listed_matches(text)
        if not (following := re.search(r'rel="next" href="([^"]+)"', text)):
            assert len(set(found)) == total, url
            return total
        text = page(urljoin(url, html.unescape(following[1])))


def counted_links(text):
    """Each link to a list of matches that shows a count or a score, with the length that it promises."""
    for address, words in re.findall(r'<a href="([^"]*(?:/matches\?|\?)[^"]*)"[^>]*>([^<]*)</a>', text):
        if numbers := re.findall(r"\d+", words):
            yield html.unescape(address), sum(map(int, numbers))
    for box in re.findall(r'(?s)<div class="box pairing">(.*?)</p>\s*</div>', text):
        box = box.rpartition('<div class="box pairing">')[2]
        if link := re.search(r'<a href="([^"]+)"', box):
            yield html.unescape(link[1]), sum(map(int, re.findall(r"<span>(\d+)</span>", box)))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_counts_equal_their_lists_and_a_reports_links_lead_somewhere(tmp_path, seed):
    folder = generated(tmp_path, seed)
    rows = json.loads(brisca("standings", folder.path, "--format=json").stdout)["standings"]
    checked = 0
    with served(folder) as url:
        for path in [
            "tournaments/1",
            "tournaments/1/matches",
            *(f"tournaments/1/bots/{n + 1}" for n in range(len(rows))),
        ]:
            answer = fetch(url + path)
            for address, promised in set(counted_links(answer.text)):
                assert length_of_list(urljoin(url + path, address)) == promised, (path, address)
                checked += 1
            if tiles := re.search(r"Matches won(\d+)of (\d+)", answer.words):
                assert length_of_list(f"{url}tournaments/1/matches?bot={path.rpartition('/')[2]}") == int(
                    tiles[2]
                )
        standings = page(url + "tournaments/1")
    assert checked > 20
    assert re.search(rf'class="champion">.*?>{rows[0]["bot"]}<', standings, re.DOTALL)
    for table in re.findall(r'(?s)aria-label="Standings.*?</table>', standings):
        for row in (row for row in rows if row["status"] != "ok" and f">{row['bot']}<" in table):
            assert re.search(rf'>{row["bot"]}</a>\s*<span class="badge bad">{row["status"]}', table)

    for bot in (None, "flaky", "ana", "cy"):
        brisca("report", folder.path, "-o", tmp_path / "report.html", *(["--bot", bot] if bot else []))
        text = (tmp_path / "report.html").read_text()
        ids = set(re.findall(r' id="(?:replay-)?([^"]+)"', text))
        for link in re.findall(r'<a [^>]*href="#([^"]+)"', text):
            name, _, place = link.partition("/")
            assert name in ids, link
            assert (
                not place
                or f'"anchor":"{place}"' in text.partition(f'id="replay-{name}"')[2].partition("</script>")[0]
            )
        held, total = map(int, re.search(r"replays of (\d+) of \w+ (\d+) match", text).groups())
        assert held == len(re.findall('id="replay-', text)) <= total
        assert not re.search(r"(disqualified|benched):\s*<", text.replace('<span class="lines">', "x"))


@pytest.mark.slow
def test_a_report_holds_the_match_that_decided_each_pairing_and_a_match_says_where_it_belongs(tmp_path):
    bots = [f"{name}=house:random" for name in "abcdefgh"]
    terms = (
        "--schedule=knockout",
        "--matches=8",
        "--rounds-to-win=1",
        "--move-time=none",
        "--deals=independent",
    )
    brisca("run", *bots, *terms, "--seed=decider", "--out", tmp_path / "out")
    brisca("report", tmp_path / "out", "-o", tmp_path / "report.html")
    deciders = re.findall(r'href="#([^"]+)"[^>]*>deciding match', (tmp_path / "report.html").read_text())
    matches = json.loads(brisca("matches", tmp_path / "out", "--format=json").stdout)
    assert len(deciders) == 7
    with served(Folder(tmp_path / "out")) as url:
        extra_deals = 0
        for decider in deciders:
            pairing = [one for one in matches if one["match_id"].startswith(decider.rpartition("-")[0] + "-")]
            until = pairing[: [one["match_id"] for one in pairing].index(decider) + 1]
            assert [one["winner"] for one in until].count(until[-1]["winner"]) == len(pairing) // 2 + 1
            for number, match in enumerate(pairing):
                place = re.search(
                    r'data-part="place"><bdi>(.*?)<', page(f"{url}matches/{match['match_id']}")
                )[1]
                assert re.match("Final|Semi-finals|Quarter-finals", place) and ("extra deal" in place) == (
                    number >= 8
                )
            extra_deals += len(pairing) > 8
        assert extra_deals and "Final" in page(f"{url}matches/{deciders[-1]}")


@pytest.mark.slow
def test_a_hand_out_has_the_replay_of_every_example_and_a_page_has_one_win_rate(tmp_path):
    folder = make_folder(tmp_path, ("ana", "bo"), matches=440, rules=Rules(rounds_to_win=1))
    review = json.loads(brisca("review", tmp_path, "--bot", "bo", "--json").stdout)
    brisca("report", tmp_path, "--bot", "bo", "-o", tmp_path / "bo.html")
    text = (tmp_path / "bo.html").read_text()
    moves = re.findall(r"<li>[^<]* was better\. [^<]*(<a )?", text)
    assert len(moves) >= 15 and all(moves)
    with served(folder) as url:
        words = fetch(url + "tournaments/1/bots/2").words + fetch(url + "tournaments/1/bots/2/review").words
    assert f"of 440, which is {review['score']['mean']:.1%}" in words and "Win rate" not in words
