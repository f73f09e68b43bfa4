"""The pages of an arena that takes submissions, as a team and the organiser use them without a browser."""

import io
import re
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from html import unescape
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from brisca.new_bot import TEMPLATES
from brisca.version import __version__
from tests.arena.hosting import HostingArena, accepted, python_bot, zipped
from tests.e2e.support import wait_for
from tests.web.support import Visitor, signed_in

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("hosting pages"), pytest.mark.timeout(900)]

WEB = ("--web", "127.0.0.1:0")
TOP = 'invite = "come in"\nchallenges = { matches = 2, per_hour = 3 }\n'


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    with HostingArena(tmp_path_factory.mktemp("hosting") / "arena", *WEB, top=TOP) as arena:
        arena.organiser = signed_in(arena.pages, arena.admin_token)
        arena.host(ana=python_bot("# Ana's first."), bo=python_bot("# Bo's."))
        arena.host(ana=python_bot("# Ana's second.", data__txt="weights"))
        yield arena


def new_team(arena, name):
    return signed_in(arena.pages, *arena.register(name))


def twice_at_once(send):
    with ThreadPoolExecutor() as pool:
        return [answer.leads_to for answer in pool.map(lambda _: send(), range(2))]


def outcome_of_trial(team, source):
    path = team.post("team/play-draft", source=source, opponent="house:random").leads_to
    return wait_for(lambda: "data-running" not in (answer := team.get(path)).text and answer.words)


def test_upload_and_challenge_act_once_however_often_they_are_sent(arena):
    team = new_team(arena, "clicker")
    form, data = team.form_token(), zipped(python_bot())
    first, second = twice_at_once(lambda: team.upload("bot.zip", data, form=form))
    assert first == second == team.upload("bot.zip", data, form=form).leads_to
    accepted(arena.outcome(int(first.rpartition("/")[2])))
    assert len(re.findall("Submission \\d+", team.read("team"))) == 1

    first, second = twice_at_once(lambda: team.post("team/challenge", form=form, opponent="house:random"))
    assert first == second and "has 2 left" in team.read("team")


def test_a_trial_names_the_line_of_each_kind_of_error_and_has_the_limit_of_challenges(arena):
    team = new_team(arena, "drafter")
    refusal = team.post("team/play-draft", source="x = 1\r\nif x\r\n", opponent="house:random")
    assert "Line 2 has a syntax error" in refusal.words and "if x" in refusal.words
    assert re.search(
        "line 2 of bot.py.*upload a .zip.*no_such_module", outcome_of_trial(team, "\nimport no_such_module\n")
    )
    crashing = outcome_of_trial(team, python_bot("print('MY-OUTPUT')", "1 / 0")["bot.py"])
    assert re.search("won 0 of 2 matches.*line 3 of bot.py.*ZeroDivisionError.*MY-OUTPUT", crashing)
    assert str(arena.folder) not in crashing
    assert "Illegal" in outcome_of_trial(team, python_bot("from brisca_bot import DECK", "DECK[0]")["bot.py"])
    assert "an hour" in team.post("team/play-draft", source="pass", opponent="house:random").words
    assert arena.active("drafter") is None and "drafter" not in str(arena.call("ListTournaments"))


def test_a_new_trial_takes_the_place_of_one_that_is_stuck(arena):
    team = new_team(arena, "looper")
    stuck = team.post("team/play-draft", source="while True: pass", opponent="house:random").leads_to
    assert "of 2 matches" in outcome_of_trial(team, python_bot()["bot.py"])
    assert "The trial was called off" in team.read(stuck)


def test_a_draft_plays_in_the_sandbox_and_only_its_team_sees_the_trial(arena):
    team, rival = new_team(arena, "peeker"), new_team(arena, "rival")
    peeking = python_bot(f"open({str(arena.folder / 'admin.token')!r})")["bot.py"]
    assert "FileNotFoundError" in outcome_of_trial(team, peeking)
    [number] = re.findall(r"team/trials/(\d+)", team.get("team").text)
    assert [rival.get(f"{page}/{number}").status for page in ("team/trials", "tournaments")] == [404, 404]


def test_the_wheel_installs_a_working_command_and_kit(arena, tmp_path):
    [address] = set(re.findall(r"pip install (\S+)", Visitor(arena.pages).read("start")))
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    tools = tmp_path / "venv" / "bin"

    def run(*words):
        return subprocess.run(words, cwd=tmp_path, check=True, stdout=subprocess.PIPE, text=True).stdout

    run(tools / "pip", "install", "--quiet", address)
    assert __version__ in run(tools / "brisca", "--version")
    run(tools / "brisca", "new", "python", "mybot")
    assert "mybot" in run(tools / "brisca", "run", "mybot", "house:greedy", "--matches=2", "--move-time=1m")
    again = "import sys; from brisca.web.arena.downloads import wheel; sys.stdout.buffer.write(wheel())"
    copy = subprocess.run([tools / "python", "-c", again], cwd=tmp_path, check=True, stdout=subprocess.PIPE)
    assert copy.stdout == Visitor(arena.pages).get(urlsplit(address).path[1:]).data


@pytest.mark.parametrize("language", ["python", "typescript"])
def test_a_starter_is_accepted_as_it_is(arena, language):
    assert re.search(f"can build these starters: .*{TEMPLATES[language].title}", arena.output)
    team, name = new_team(arena, f"{language} starter"), f"brisca-starter-{language}.zip"
    assert name in team.get("start").text
    page = team.upload(name, team.get(f"downloads/{name}").data).leads_to
    assert accepted(arena.outcome(int(page.rpartition("/")[2]), 600)) == 1


def test_a_language_whose_toolchain_is_too_old_is_named_at_the_start_and_not_offered(tmp_path, monkeypatch):
    (tmp_path / "go").write_text("#!/bin/sh\necho go version go1.19.8 linux/amd64\n")
    (tmp_path / "go").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    with HostingArena(tmp_path / "arena", *WEB) as arena:
        assert "It cannot build Go: it needs Go 1.26, and this machine has 1.19.8." in arena.output
        starters = Visitor(arena.pages).get("start").text
    assert "starter-python" in starters and "starter-go" not in starters


def test_the_organiser_gets_code_in_the_browser_and_by_command(arena, tmp_path):
    def files(**fields):
        with zipfile.ZipFile(io.BytesIO(arena.organiser.post("organiser/code", **fields).data)) as archive:
            return {name: archive.read(name).decode() for name in archive.namelist()}

    every = files()
    assert "Ana's second" in every["ana/bot.py"] and "Bo's" in every["bo/bot.py"]
    assert every["ana/data.txt"] == "weights"
    assert files(name="ana", version=1) == {
        f"ana/{name}": text for name, text in python_bot("# Ana's first.").items()
    }

    arena.command("version", "download", "-o", tmp_path / "all")
    written = {file.relative_to(tmp_path / "all").as_posix(): file for file in (tmp_path / "all").rglob("*")}
    assert {name for name, file in written.items() if file.is_file()} == every.keys()
    assert "already there" in arena.command("version", "download", "-o", tmp_path / "all", status=2).stderr
    arena.command("version", "download", 1, "--as", "ana", "-o", tmp_path / "one")
    assert "Ana's first" in Path(tmp_path, "one/ana/bot.py").read_text()
    wait_for(lambda: arena.events("source_downloaded"))


def test_the_editor_opens_a_version_only_if_it_is_one_file(arena):
    ana, bo = (signed_in(arena.pages, arena.tokens[name]).read("team") for name in ("ana", "bo"))
    assert "# Bo's." in bo
    assert "Ana's second" not in ana and "Version 2 is more than one Python file" in ana


def plan_in(preview):
    assert preview.status == 200, preview.words
    return unescape(re.search(r'name="plan" value="([^"]*)"', preview.text)[1])


def test_a_final_from_a_file_is_previewed_started_once_and_cancelled(arena):
    arena.register("no-version")
    organiser, before = arena.organiser, len(arena.call("ListTournaments").tournaments)
    assert "matchs" in organiser.upload("final.toml", b"matchs = 4\n", "organiser/final").words
    file = '\ufeffname = "Gran final"\r\nmatches = 100000\r\n'.encode()
    preview = organiser.upload("final.toml", file, "organiser/final")
    assert re.search(
        "should take about .*Who enters .*ana version 2.*Who does not.*no-version has no", preview.words
    )
    assert len(arena.call("ListTournaments").tournaments) == before

    form = organiser.form_token()
    first, second = twice_at_once(lambda: organiser.post("organiser/start", form=form, plan=plan_in(preview)))
    number = first.rpartition("/")[2]
    assert first == second and len(arena.call("ListTournaments").tournaments) == before + 1
    assert "cannot be resumed" in organiser.read(f"organiser/cancel?tournament={number}")
    organiser.post("organiser/cancel", tournament=number)
    assert "It is over" in organiser.read(f"organiser/cancel?tournament={number}")
    wait_for(lambda: arena.events("tournament_cancelled"))


def test_the_deadline_moves_at_once_and_holds_until_the_file_changes_it(tmp_path):
    def uploaded():
        return team.upload("bot.py", python_bot()["bot.py"].encode())

    with HostingArena(tmp_path / "arena", *WEB, top=TOP) as arena:
        team, organiser = new_team(arena, "ana"), signed_in(arena.pages, arena.admin_token)
        address = ("--web", urlsplit(arena.pages).netloc)
        assert (
            "already"
            in organiser.post("organiser/deadline", change="move", deadline="2020-01-01T10:00").words
        )
        organiser.post("organiser/deadline", change="close")
        assert "deadline" in uploaded().words
        late = Visitor(arena.pages)
        late.post("register", name="late", invite="come in")
        assert "will not be rated" in late.read("team") and "can be rated" not in late.read("team")

        year = time.gmtime().tm_year + 1
        organiser.post("organiser/deadline", change="move", deadline=f"{year}-03-01T18:00")
        assert uploaded().status == 303
        assert len(wait_for(lambda: arena.events("deadline_moved")[1:])) == 1
        arena.restart(*address)
        assert f"close at {year}-03-01 18:00" in team.read("")
        arena.restart(*address, adding=f"deadline = {year}-04-01T09:00:00Z")
        assert f"close at {year}-04-01 09:00" in team.read("")


def test_a_team_sees_why_it_fails_in_the_league_and_keeps_the_record_of_an_old_version(tmp_path):
    # The checks name their matches otherwise, so this bot passes them.
    fails_later = python_bot(move="1 / 0 if turn.match_id.startswith('t') else turn.legal_actions[0]")
    with HostingArena(tmp_path / "arena", *WEB, top='every = "2s"\nmatches = 2\n') as arena:
        arena.host(ana=fails_later, bo=python_bot())
        team = signed_in(arena.pages, arena.tokens["ana"])
        own = wait_for(lambda: "failed in its latest" in (words := team.read("team")) and words)
        assert re.search(
            "Rank in the league.*Version 1 failed.*line 3 of bot.py.*ZeroDivisionError.*Write a bot", own
        )

        arena.host(ana=python_bot())
        ended = len(arena.events("tournament_finished"))
        wait_for(lambda: len(arena.events("tournament_finished")) > ended + 12, 300)
        first = arena.call("ListVersions", bot="ana").versions[0]
        assert first.league.lost > 0
        assert not re.search("failed in its latest|unrated 1|UTC unrated", team.read("team"))
