"""A real arena keeps each submission until it is judged, and shares its builders and its disk fairly."""

import shutil
from datetime import UTC, datetime

import pytest

from brisca.v1 import arena_pb2
from tests.arena.hosting import HostingArena, accepted, built_by, python_bot, reason, zipped
from tests.arena.small_disk import SmallDisk
from tests.arena.support import environment, refused
from tests.e2e.support import brisca, wait_for
from tests.web.support import signed_in

pytestmark = [pytest.mark.slow, pytest.mark.timeout(400)]

BUILDER = "brisca.arena.builder"
ENDLESS = built_by("import time; time.sleep(500)")
TWO_BUILDERS = "concurrency = 2"


def padded(mebibytes, mark=""):
    return built_by(f"open('pad', 'wb').write(bytes({mebibytes} << 20)) # {mark}")


def invite(arena, *names):
    for issued in arena.call("BatchCreateBots", names=names, by_invite=True).issued:
        arena.tokens[issued.bot.name] = issued.token


def built_folders(arena):
    return len(list(arena.folder.glob("unpacked/*")))


def test_a_submission_outlasts_builders_that_are_killed(tmp_path):
    with HostingArena(tmp_path / "arena", "--web", "127.0.0.1:0") as arena:
        number = arena.send("ana", built_by("import time; time.sleep(4)"))
        for _ in range(3):
            arena.in_state(number, "building")
            wait_for(lambda: arena.descendants(BUILDER))[0].kill()
            assert "builder stopped" in arena.why_waiting(number)
        assert (
            "is waiting. The arena&#39;s builder stopped"
            in signed_in(arena.pages, arena.tokens["ana"]).get("team").text
        )
        assert (accepted(outcome := arena.outcome(number)), outcome.waiting) == (1, "")


def test_a_bot_that_is_killed_in_the_checks_is_tried_again_but_not_for_ever(tmp_path):
    with HostingArena(tmp_path / "arena") as arena:
        number = arena.send("ana", python_bot("import os; os.kill(os.getpid(), 9)"))
        wait_for(lambda: arena.descendants(BUILDER))[0].kill()
        assert "killed by SIGKILL" in reason(arena.outcome(number))
        reasons = [event["reason"] for event in arena.events("submission_waits")]
        assert ["killed by SIGKILL" in one for one in reasons] == [False, True, True]


def test_a_submission_waits_for_room_on_the_disk_even_through_a_restart(tmp_path):
    with SmallDisk(tmp_path / "arena", 1200) as disk, HostingArena(tmp_path / "arena", disk=disk) as arena:
        disk.fill(leaving_mebibytes=1050)
        large, small = arena.send("ana", padded(50)), arena.send("bo", python_bot())
        assert accepted(arena.outcome(small)) == 1
        assert "disk is nearly full" in arena.why_waiting(large)
        disk.fill(leaving_mebibytes=100)
        with refused("RESOURCE_EXHAUSTED", "disk is nearly full"):
            arena.send("bo", python_bot("# Two."))
        arena.restart(kill=True)
        assert "disk is nearly full" in arena.why_waiting(large)
        disk.empty()
        assert accepted(arena.outcome(large)) == 1


def test_an_approved_team_takes_the_builder_of_an_unapproved_one_and_the_final_waits_for_neither(tmp_path):
    with HostingArena(tmp_path / "arena", top=TWO_BUILDERS) as arena:
        invite(arena, "x1", "x2")
        hogs = [arena.send(name, ENDLESS) for name in ("x1", "x2")]
        for hog in hogs:
            arena.in_state(hog, "building")
        assert arena.host(ana=python_bot(), bo=python_bot()) == [1, 1]
        for hog in hogs:
            arena.in_state(hog, "building")
        arena.restart(adding=f"deadline = {datetime.now(UTC).isoformat()}")
        assert len(arena.finish(arena.create(matches=1))) == 1


def test_a_final_waits_only_for_a_submission_that_could_play_in_it(tmp_path):
    with HostingArena(tmp_path / "arena") as arena:
        arena.host(ana=python_bot(), bo=python_bot())
        arena.send("ana", ENDLESS)
        arena.restart(adding=f"deadline = {datetime.now(UTC).isoformat()}")
        with refused("FAILED_PRECONDITION", "ana must still be built"):
            arena.create()
        assert len(arena.finish(arena.create("bo", "house:random", matches=1))) == 1
        arena.call("ActivateVersion", bot="ana", version=1)
        assert len(arena.finish(arena.create(matches=1))) == 1


def test_teams_take_turns(tmp_path):
    with HostingArena(tmp_path / "arena", top=TWO_BUILDERS) as arena:
        first = {name: arena.send(name, ENDLESS) for name in ("ana", "bo")}
        later = [arena.send(name, ENDLESS) for name in ("ana", "ana", "bo", "cy", "di")]
        assert [arena.submission(number).ahead for number in later] == [4, 6, 5, 2, 3]
        arena.in_state(first["bo"], "building")
        wait_for(lambda: len(builders := arena.descendants(BUILDER)) == 2 and builders)[0].kill()
        arena.in_state(later[3], "building")


@pytest.mark.parametrize(
    ("stop", "words", "undo"),
    [("RevokeBot", "token is revoked", "RekeyBot"), ("StrikeBot", "was struck", "ApproveBot")],
)
def test_revoking_or_striking_ends_a_build_and_keeps_the_submission(tmp_path, stop, words, undo):
    with HostingArena(tmp_path / "arena") as arena:
        number = arena.send("ana", ENDLESS)
        wait_for(lambda: arena.descendants("make.py"))
        arena.call(stop, name="ana")
        wait_for(lambda: not arena.descendants(BUILDER) and not arena.descendants("make.py"))
        arena.restart()
        waiting = arena.in_state(number, "queued")
        assert words in waiting.waiting and waiting.needs_organiser
        if stop == "StrikeBot":
            assert words in arena.why_waiting(arena.send("ana", python_bot()))
        arena.call(undo, name="ana")
        assert arena.in_state(number, "building").waiting == ""


def test_a_build_beyond_an_unapproved_teams_quota_waits_for_the_approval(tmp_path):
    with HostingArena(tmp_path / "arena") as arena:
        invite(arena, "guest")
        (tmp_path / "big.zip").write_bytes(zipped(padded(650)))
        said = brisca(
            "submit", tmp_path / "big.zip", env=environment(arena.address, arena.tokens["guest"]), status=1
        )
        assert "not approved is 640 MiB" in said.stderr and "no need to send it again" in said.stderr
        assert built_folders(arena) == 0
        arena.call("ApproveBot", name="guest")
        assert accepted(arena.outcome(1)) == 1


def test_an_approved_team_is_held_to_its_quota(tmp_path):
    with HostingArena(tmp_path / "arena", submissions='quota = "16MiB"') as arena:
        assert "quota is 16 MiB" in reason(arena.outcome(arena.send("ana", padded(17))))
        with refused("RESOURCE_EXHAUSTED", "the quota of a team is 16 MiB"):
            arena.call("SubmitBot", arena.tokens["ana"], size=17 * 2**20)


def test_only_versions_in_use_stay_built_and_the_others_are_built_again_on_demand(tmp_path):
    reader = built_by("open('made', 'w').write('0')", move="turn.legal_actions[int(open('made').read())]")
    with HostingArena(tmp_path / "arena", "--web", "127.0.0.1:0", submissions="remote = true") as arena:
        arena.host(ana=reader)
        arena.register("afar")
        running = arena.create("ana", "afar", matches=2)
        arena.host(ana=python_bot("# Two."))
        arena.host(ana=python_bot("# Three."))
        wait_for(lambda: built_folders(arena) == 2)
        arena.connect("afar")
        assert [list(match.faults) for match in arena.finish(running)] == [[0, 0]] * 2
        wait_for(lambda: built_folders(arena) == 1)
        assert (arena.folder / "sources" / "ana.v1.upload").read_bytes()[:2] == b"PK"

        answer = arena.call("ActivateVersion", arena.tokens["ana"], version=1)
        assert (answer.bot.active_version, answer.submission.state) == (
            1,
            arena_pb2.SUBMISSION_STATE_ACCEPTED,
        )
        [match] = arena.finish(arena.create("ana", "house:random", matches=1))
        assert (max(match.versions), list(match.faults)) == (1, [0, 0])

        page = signed_in(arena.pages, arena.tokens["ana"]).post("team/activate", version="2")
        assert (
            accepted(arena.outcome(int(page.headers["Location"].rpartition("/")[2])))
            == arena.active("ana")
            == 2
        )


def test_an_active_version_whose_files_were_deleted_is_built_again_and_loses_nothing(tmp_path):
    with HostingArena(tmp_path / "arena", submissions="remote = true") as arena:
        arena.host(ana=python_bot())
        arena.register("afar")
        interrupted = arena.create("ana", "afar")
        arena.stop()
        shutil.rmtree(arena.folder / "unpacked")
        arena.start()
        assert arena.get(interrupted).tournament.state == arena_pb2.TOURNAMENT_STATE_CANCELLED
        assert accepted(arena.outcome(2)) == 1
        assert list(arena.finish(arena.create("ana", "house:random", matches=1))[0].faults) == [0, 0]
