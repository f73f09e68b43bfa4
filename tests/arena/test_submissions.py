"""Submitting to a real arena, and what follows from it."""

import csv
import io
import json
import os
import time
from datetime import UTC, datetime

import pytest

from brisca.v1 import arena_pb2
from tests.arena.hosting import HostingArena, accepted, built_by, python_bot, reason, zipped
from tests.arena.support import ADMIN, Arena, environment, refused
from tests.e2e.support import brisca, wait_for
from tests.launch.support import write
from tests.web.support import Visitor, signed_in

pytestmark = [pytest.mark.slow, pytest.mark.timeout(400)]
shared = pytest.mark.xdist_group("submissions")

SLOW_BUILD = "import time; time.sleep(6)"


@pytest.fixture(scope="module")
def hosting(tmp_path_factory):
    top = 'invite = "open sesame"\nchallenges = { matches = 2, per_hour = 2 }'
    folder = tmp_path_factory.mktemp("hosting") / "arena"
    with HostingArena(
        folder, "--web", "127.0.0.1:0", top=top, submissions='size = "64KiB"\nmemory = "256MiB"'
    ) as arena:
        yield arena


def as_team(arena, team, *arguments, **options):
    return brisca(*arguments, env=environment(arena.address, arena.tokens[team]), **options)


@shared
def test_a_team_submits_from_the_command_line_and_goes_back_to_a_version(hosting, tmp_path):
    hosting.register("cli")
    for name, text in python_bot().items():
        write(tmp_path / "folder" / name, text)
    first = as_team(hosting, "cli", "submit", tmp_path / "folder")
    assert (first.stdout, "cut connection" in first.stderr, "accepted, and active" in first.stderr) == (
        "1\n",
        True,
        True,
    )
    script = write(tmp_path / "second.py", python_bot(move="turn.legal_actions[-1]")["bot.py"])
    assert as_team(hosting, "cli", "submit", script).stdout == "2\n"

    (tmp_path / "broken.zip").write_bytes(zipped(built_by("raise SystemExit('no compiler for ' + __file__)")))
    broken = as_team(hosting, "cli", "submit", tmp_path / "broken.zip", status=1)
    assert "no compiler for ./make.py" in broken.stderr and broken.stdout == ""
    assert hosting.active("cli") == 2

    (tmp_path / "same.zip").write_bytes(zipped({f"copy/{name}": text for name, text in python_bot().items()}))
    assert as_team(hosting, "cli", "submit", tmp_path / "same.zip").stdout == "1\n"
    assert hosting.active("cli") == 1
    as_team(hosting, "cli", "arena", "version", "activate", 2)
    listed = as_team(hosting, "cli", "arena", "version", "list").stdout.splitlines()[-2:]
    assert [(line.split()[0], "active" in line) for line in listed] == [("1", False), ("2", True)]
    assert "no version 3" in as_team(hosting, "cli", "arena", "version", "activate", 3, status=2).stderr


@shared
@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"notes.pdf": ""}, "The archive holds no bot.toml and no program"),
        ({"../out.py": "", "bot.toml": ""}, "leads outside"),
        (python_bot(bot__toml='run = "house:expert"'), "must run a program of its own"),
        (python_bot(move="1 / 0"), "ZeroDivisionError"),
        (
            python_bot(
                "import time; kept = b'x' * (768 << 20); time.sleep(60)",
                bot__toml='run = "bot.py"\nmemory = "8GiB"',
            ),
            "its 256 MiB of memory",
        ),
    ],
)
def test_a_bot_that_fails_is_refused_with_its_reason_and_leaves_nothing(hosting, files, words):
    before = set(hosting.folder.glob("unpacked/*"))
    outcome = hosting.outcome(hosting.send("failing", files))
    assert words in reason(outcome)
    assert str(hosting.folder) not in str(outcome)
    assert (hosting.active("failing"), set(hosting.folder.glob("unpacked/*"))) == (None, before)
    wait_for(lambda: not any(hosting.folder.glob("uploads/*")))


@shared
def test_a_tournament_keeps_its_versions_and_a_hosted_teams_connection_is_not_rated(hosting):
    hosting.host(
        keep=python_bot("import time", "time.sleep(0.02) or turn.legal_actions[0]"), keep2=python_bot()
    )
    connection = hosting.connect("keep", practice="random")
    hosting.host(keep2=python_bot("# Two."))
    number = hosting.create("keep", "keep2", matches=6)
    hosting.call("ActivateVersion", bot="keep2", version=1)
    matches = hosting.finish(number)
    assert [dict(zip(one.sides, one.versions, strict=True)) for one in matches] == [
        {"keep": 1, "keep2": 2}
    ] * 6
    assert hosting.get(number).tournament.settings.deals == arena_pb2.DEALS_INDEPENDENT
    assert {row.bot: row.version for row in hosting.get(number).standings} == {"keep": "1", "keep2": "2"}
    connection.wait_to_be_told("practice is over")
    assert connection.started() == connection.started("practice")
    hosting.connect("nothing-submitted")
    with refused("FAILED_PRECONDITION", "rates only hosted bots"):
        hosting.create("keep", "nothing-submitted")


@shared
def test_no_team_reads_or_changes_what_is_anothers(hosting):
    [number] = [
        hosting.send(
            "owner",
            python_bot(
                "print('OWNERS-OUTPUT', __file__)",
                "setattr(turn, 'note', 'OWNERS-NOTE') or turn.legal_actions[0]",
            ),
        )
    ]
    accepted(hosting.outcome(number))
    hosting.host(rival=python_bot(), nosy=python_bot())
    nosy = hosting.tokens["nosy"]
    with refused("NOT_FOUND"):
        hosting.submission(number, nosy)
    for method in ("ListVersions", "ActivateVersion", "CreateChallenge", "SubmitBot"):
        with refused("PERMISSION_DENIED"):
            hosting.call(method, nosy, bot="owner")
    challenge = as_team(hosting, "rival", "arena", "challenge", "owner").stdout.strip()
    match = hosting.finish(challenge)[0].match_id
    replays = {
        team: str(hosting.call("GetReplay", hosting.tokens[team], match_id=match))
        for team in ("owner", "rival")
    }
    assert ("OWNERS-NOTE" in replays["owner"], "OWNERS-NOTE" in replays["rival"]) == (True, False)
    for method, asked in (
        ("GetReplay", {"match_id": match}),
        ("GetTournament", {"tournament": challenge}),
        ("ListMatches", {"tournament": challenge}),
    ):
        with refused("NOT_FOUND"):
            hosting.call(method, nosy, **asked)
    assert int(challenge) not in [one.id for one in hosting.call("ListTournaments", nosy).tournaments]

    owner, rival, stranger = (
        signed_in(hosting.pages, hosting.tokens[team]) for team in ("owner", "rival", "nosy")
    )
    log, submission = "team/logs/v1-challenge-seat0", f"team/submissions/{number}"
    for path in (log, submission):
        assert "OWNERS-OUTPUT ./bot.py" in owner.get(path).text
        assert "OWNERS" not in rival.get(path).text + stranger.get(path).text
    for path in (f"matches/{match}", f"team/replays/{challenge}"):
        assert ("OWNERS-NOTE" in owner.get(path).text, rival.get(path).status) == (True, 200)
        assert "OWNERS" not in rival.get(path).text
    for path in (
        f"matches/{match}",
        f"tournaments/{challenge}",
        f"tournaments/{challenge}/matches",
        f"tournaments/{challenge}/bots/1",
    ):
        assert (
            rival.get(path).status,
            stranger.get(path).status,
            Visitor(hosting.pages).get(path).status,
        ) == (200, 404, 404)
    saved = write(hosting.folder.parent / "saved.jsonl", rival.get(f"team/replays/{challenge}").text)
    assert "Verified 2 matches" in brisca("verify", saved).stdout


@shared
def test_a_team_by_invite_challenges_house_bots_within_its_limit_and_is_rated_once_approved(hosting):
    [issued] = hosting.call("BatchCreateBots", names=["guest"], by_invite=True).issued
    token = hosting.tokens["guest"] = issued.token
    hosting.host(guest=python_bot(), member=python_bot())
    with refused("FAILED_PRECONDITION", "only house bots"):
        hosting.call("CreateChallenge", token, opponent="member")
    with refused("FAILED_PRECONDITION", "has not been approved"):
        hosting.create("guest", "member")
    for _ in range(2):
        made = hosting.call("CreateChallenge", token, opponent="house:greedy").tournament
        assert len(hosting.finish(str(made.id))) == 2
    with refused("RESOURCE_EXHAUSTED", "2 challenges an hour"):
        hosting.call("CreateChallenge", token, opponent="house:greedy")
    assert "struck from no tournament" in hosting.command("bot", "strike", "guest", "--undo", status=2).stderr
    hosting.command("bot", "approve", "guest")
    assert len(hosting.finish(hosting.create("guest", "member", matches=1))) == 1


@shared
def test_the_admin_adds_a_reference_under_a_new_name(hosting, tmp_path):
    script = write(tmp_path / "teacher.py", python_bot()["bot.py"])
    assert "--as NAME" in brisca("submit", script, "--dir", hosting.folder, status=2).stderr
    assert brisca("submit", script, "--dir", hosting.folder, "--as", "teacher").stdout == "1\n"
    assert len(hosting.finish(hosting.create("house:random", references=["teacher"], matches=1))) == 1


@shared
def test_the_pages_take_a_python_file_and_refuse_one_too_large(hosting):
    team = signed_in(hosting.pages, *hosting.register("by page"))
    place = team.upload("mine.py", python_bot()["bot.py"].encode()).headers["Location"]
    assert accepted(hosting.outcome(int(place.rpartition("/")[2]))) == 1
    assert "which is the limit" in team.upload("big.zip", bytes(100_000)).text


def test_each_limit_refuses_at_once(tmp_path):
    limits = 'size = "1KiB"\nper_day = 4\nversions = 4'
    with HostingArena(tmp_path / "arena", top="teams = 1", submissions=limits) as arena:
        [token] = arena.register("eager")
        with refused("RESOURCE_EXHAUSTED", "its limit is 1 team"):
            arena.call("BatchCreateBots", names=["second"], by_invite=True)
        with refused("RESOURCE_EXHAUSTED", "it is 1,024 MiB"):
            arena.call("SubmitBot", token, size=2**30)
        for size in (2, 4):
            with refused("INVALID_ARGUMENT", "not the"):
                arena.call("SubmitBot", token, size=size, data=b"abc")
        waiting = [
            arena.send("eager", built_by(f"{SLOW_BUILD * (number == 0)} # {number}")) for number in range(3)
        ]
        with refused("RESOURCE_EXHAUSTED", "3 submissions waiting"):
            arena.send("eager", python_bot())
        assert [accepted(arena.outcome(number)) for number in waiting] == [1, 2, 3]
        reason(arena.outcome(arena.send("eager", {"x": ""})))
        with refused("RESOURCE_EXHAUSTED", "4 submissions a day"):
            arena.send("eager", python_bot())
        accepted(arena.outcome(arena.send("eager", python_bot(), ADMIN)))
        with refused("RESOURCE_EXHAUSTED", "4 versions"):
            arena.send("eager", python_bot("# More."), ADMIN)


@pytest.mark.parametrize(
    ("rules", "expected", "checks"),
    [
        ("", "(2, 1, True, False)", {"exchange"}),
        ("players = 4\nexchange = false\nblack_hand = true", "(4, 1, False, True)", {"black hand", "pairs"}),
    ],
)
def test_a_submission_is_checked_under_the_arenas_rules_alone(tmp_path, rules, expected, checks):
    own = "turn.rules.players, turn.rules.rounds_to_win, turn.rules.exchange, turn.rules.black_hand"
    narrow = python_bot(move=f"turn.legal_actions[0] if ({own}) == {expected} else 1 / 0")
    with HostingArena(
        tmp_path / "arena", top="".join(f"rules.{line}\n" for line in rules.splitlines())
    ) as arena:
        outcome = arena.outcome(arena.send("ana", narrow))
    assert accepted(outcome) == 1
    assert {one.check for one in outcome.findings} & {"exchange", "black hand", "pairs"} == checks


def test_the_deadline_freezes_versions_but_one_that_came_in_time_counts(tmp_path):
    with HostingArena(tmp_path / "arena") as arena:
        arena.host(ana=python_bot(), bo=python_bot())
        in_time = arena.send("ana", built_by(SLOW_BUILD))
        arena.restart(adding=f"deadline = {datetime.now(UTC).isoformat()}")
        with refused("FAILED_PRECONDITION", "not final yet"):
            arena.create()
        script = write(tmp_path / "late.py", python_bot()["bot.py"])
        assert "versions are frozen" in as_team(arena, "bo", "submit", script, status=1).stderr
        assert accepted(arena.outcome(in_time)) == arena.active("ana") == 2
        with refused("FAILED_PRECONDITION", "versions are frozen"):
            arena.call("ActivateVersion", arena.tokens["ana"], version=1)
        [match] = arena.finish(arena.create(matches=1))
        assert dict(zip(match.sides, match.versions, strict=True)) == {"ana": 2, "bo": 1}


def test_an_upload_that_ends_after_the_deadline_is_late(tmp_path):
    with HostingArena(tmp_path / "arena") as arena:
        [token], deadline = arena.register("dawdler"), time.time() + 8
        arena.restart(adding=f"deadline = {datetime.fromtimestamp(deadline, UTC).isoformat()}")

        def requests():
            yield arena_pb2.SubmitBotRequest(size=2, data=b"a")
            wait_for(lambda: time.time() > deadline)
            yield arena_pb2.SubmitBotRequest(data=b"b")

        with refused("FAILED_PRECONDITION", "the deadline was"):
            arena.stub.SubmitBot(requests(), metadata=[("authorization", f"Bearer {token}")])
        assert not any(arena.folder.glob("uploads/*"))


def test_a_choice_of_version_outranks_a_submission_that_was_made_before_it(tmp_path):
    with HostingArena(tmp_path / "arena") as arena:
        arena.host(ana=python_bot())
        second = arena.send("ana", built_by(SLOW_BUILD))
        arena.call("ActivateVersion", bot="ana", version=1)
        assert (accepted(arena.outcome(second)), arena.active("ana")) == (2, 1)


def test_the_league_rates_hosted_and_remote_teams_and_forgets_one_that_is_struck(tmp_path):
    def table():
        return {
            row["bot"]: row
            for row in json.loads(arena.command("league", "--format", "json").stdout)["league"]
        }

    with HostingArena(
        tmp_path / "arena", top='every = "3s"\nmatches = 2', submissions="remote = true"
    ) as arena:
        arena.host(ana=python_bot(), stooge=python_bot("# A stooge."))
        arena.connect("afar")
        wait_for(lambda: len([row for row in table().values() if row["played"] > 4]) == 3)
        assert {name: row["version"] for name, row in table().items()} == {
            "ana": 1,
            "stooge": 1,
            "afar": None,
        }
        arena.host(ana=python_bot("# Two."))
        wait_for(lambda: table()["ana"]["version"] == 2)
        arena.command("bot", "strike", "stooge", "--reason", "a second team of ana's")
        assert sorted(table()) == ["afar", "ana"]
        started = len(arena.events("tournament_started"))
        wait_for(lambda: len(arena.events("tournament_started")) > started)
        assert sorted(arena.call("ListTournaments").tournaments[0].bots) == ["afar", "ana"]
        arena.command("bot", "strike", "stooge", "--undo")
        rows = list(csv.DictReader(io.StringIO(arena.command("league", "--format", "csv").stdout[1:])))
        assert {row["bot"]: row["active_version"] for row in rows} == {"ana": "2", "stooge": "1", "afar": ""}
    assert "Verified" in brisca("verify", arena.folder).stdout


def test_a_backup_holds_the_versions_and_plays_them_where_it_is(tmp_path):
    write(tmp_path / "arena" / "about.md", "Hello")
    with HostingArena(tmp_path / "arena", top='about = "about.md"') as arena:
        reader = built_by("open('made', 'w').write('0')", move="turn.legal_actions[int(open('made').read())]")
        arena.host(ana=reader, bo=python_bot(requirements__txt=""))
        waiting = arena.send("bo", built_by(SLOW_BUILD))
        brisca("backup", arena.folder, tmp_path / "copy")
    os.rename(arena.folder, tmp_path / "gone")
    with Arena(tmp_path / "copy") as copy:
        assert [list(match.faults) for match in copy.finish(copy.create("ana", "bo", matches=2))] == [
            [0, 0]
        ] * 2
        wait_for(lambda: copy.call("GetSubmission", id=waiting).submission.version == 2)


def test_without_a_sandbox_the_arena_does_not_start(tmp_path):
    write(tmp_path / "arena" / "arena.toml", "submissions.enabled = true")
    refusal = brisca("serve", tmp_path / "arena", status=2, env={**os.environ, "PATH": str(tmp_path)})
    assert "runs only in the sandbox" in refusal.stderr
    assert os.listdir(tmp_path / "arena") == ["arena.toml"]


def test_a_bot_with_no_build_is_held_to_the_disk_too(tmp_path):
    with HostingArena(tmp_path / "arena", submissions='disk = "16MiB"') as arena:
        refusal = reason(arena.outcome(arena.send("ana", python_bot(**{f"f{n}": "" for n in range(4200)}))))
    assert "more than 16 MiB of disk" in refusal


def test_starting_clears_away_only_the_arenas_own_leftovers(tmp_path):
    own = ["uploads/0123456789abcdef.part", "uploads/0123456789abcdef.upload", ".building/7/errors"]
    theirs = [
        "uploads/ana/bot.py",
        "uploads/a.upload",
        "unpacked/notes",
        f"unpacked/{'a' * 32}/x",
        ".building/x",
    ]
    for name in own + theirs:
        write(tmp_path / name)
    with HostingArena(tmp_path):
        assert [name for name in own + theirs if (tmp_path / name).exists()] == theirs


SHY = """
import os
from brisca_bot import Bot, run
class Shy(Bot):
    def match_started(self, seat, names, rules):
        if {"bo", "cy"} & set(names):
            os._exit(1)
    def choose(self, turn):
        return turn.legal_actions[0]
run(Shy)
"""


def test_a_hosted_bot_that_refuses_to_start_loses_even_where_tournaments_are_cut_short(tmp_path):
    with HostingArena(tmp_path / "arena") as arena:
        arena.host(ana=python_bot(bot__py=SHY), bo=python_bot(), cy=python_bot())
        arena.stop()
        settings = arena.folder / "arena.toml"
        settings.write_text(f'every = "15s"\nmatches = 1000000\n{settings.read_text()}')
        arena.start()

        def table():
            return {row.bot: row for row in arena.call("GetLeague").rows}

        wait_for(lambda: any(one["cut"] for one in arena.events("tournament_finished")), 170)
        rows = wait_for(lambda: (now := table())["ana"].walkovers > 20 and now, 170)
    assert (rows["ana"].rank, rows["ana"].won) == (3, 0)
    assert rows["ana"].lost >= rows["bo"].lost + rows["cy"].lost
