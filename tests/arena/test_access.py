import re
import sqlite3
from contextlib import closing

import grpc
import pytest

from brisca.arena.authorisation import CALLS_FOR_A_BOT, SERVICE
from brisca.client.channel import Endpoint
from brisca.records.folder import Folder
from brisca.rules import commitment
from brisca.tournament.schedule import Schedule
from brisca.wire.json import to_line
from tests.arena.support import ADMIN, PATIENT, Player, always, refused
from tests.e2e.support import wait_for

DENIED = "PERMISSION_DENIED"
WHAT_A_BOT_GETS = {
    "BatchCreateBots": DENIED,
    "ListBots": DENIED,
    "RekeyBot": DENIED,
    "RevokeBot": DENIED,
    "CreateTournament": DENIED,
    "CancelTournament": DENIED,
    "GetTournament": "OK",
    "ListTournaments": "OK",
    "WatchTournament": "OK",
    "ListMatches": "OK",
    "GetReplay": "OK",
    "GetLeague": "OK",
    "ApproveBot": DENIED,
    "StrikeBot": DENIED,
    "ListVersions": "OK",
    "GetSource": DENIED,
    "SetDeadline": DENIED,
    "SetNotice": DENIED,
}
# In an arena that takes no submissions, these get past the check of the role and no further.
WHAT_BOTH_GET = {
    "SubmitBot": "FAILED_PRECONDITION",
    "GetSubmission": "NOT_FOUND",
    "ActivateVersion": "FAILED_PRECONDITION",
    "CreateChallenge": "FAILED_PRECONDITION",
}
WHAT_A_BOT_GETS |= WHAT_BOTH_GET
WHAT_THE_ADMIN_GETS = {"GetSource": "NOT_FOUND", "SetDeadline": "FAILED_PRECONDITION", **WHAT_BOTH_GET}


def status_of(arena, method, token, **fields):
    try:
        response = arena.call(method, token, **fields)
        if method in ("WatchTournament", "GetSource"):
            list(response)
    except grpc.RpcError as error:
        return error.code().name
    return "OK"


def test_every_call_admits_only_its_roles(arena):
    assert {*WHAT_A_BOT_GETS} == {method.name for method in SERVICE.methods}
    _, _, revoked = arena.register("role-absent", "role-target", "role-revoked")
    arena.call("RevokeBot", name="role-revoked")
    arena.connect("role-a"), arena.connect("role-b")
    finished = arena.create("role-a", "role-b", matches=1)
    [match] = arena.finish(finished)
    requests = {
        "BatchCreateBots": {"names": ["role-new"]},
        "RekeyBot": {"name": "role-target"},
        "RevokeBot": {"name": "role-target"},
        "CreateTournament": {"bots": ["role-a", "role-absent"], "settings": PATIENT},
        "CancelTournament": {"tournament": arena.create("role-b", "role-absent")},
        "GetReplay": {"match_id": match.match_id},
        **{name: {"name": "role-target"} for name in ("ApproveBot", "StrikeBot")},
        **{name: {"bot": "role-a"} for name in ("ListVersions", "ActivateVersion", "CreateChallenge")},
        "GetSource": {"bot": "role-a", "version": 1},
        **{name: {"tournament": finished} for name in ("GetTournament", "WatchTournament", "ListMatches")},
    }
    tokens = {"none": None, "wrong": "f" * 48, "revoked": revoked, "bot": arena.tokens["role-a"]}

    def everything():
        return arena.call("ListBots", page_size=1000), arena.call("ListTournaments")

    def statuses(token):
        return {name: status_of(arena, name, token, **requests.get(name, {})) for name in WHAT_A_BOT_GETS}

    before = everything()
    for role, token in tokens.items():
        unknown = dict.fromkeys(WHAT_A_BOT_GETS, "UNAUTHENTICATED")
        assert statuses(token) == (WHAT_A_BOT_GETS if role == "bot" else unknown), role
    assert everything() == before
    assert statuses(ADMIN) == dict.fromkeys(WHAT_A_BOT_GETS, "OK") | WHAT_THE_ADMIN_GETS

    for role, token in {**tokens, "admin": arena.admin_token}.items():
        player = Player(Endpoint(arena.address, token or ""))
        wait_for(lambda: player.welcomes or player.ending)  # noqa: B023
        assert ("refused BRISCA_TOKEN" in player.ending) == (role != "bot"), role
        player.leave()


def deal_keys(arena, tournament):
    """Worked out as only the holder of the database can."""
    folder = Folder(arena.folder)
    with folder.open() as store:
        [(secret, epoch)] = store.query("SELECT secret, epoch FROM tournaments WHERE id = ?", (tournament,))
        entries = store.entrants(int(tournament))
        settings = store.tournament(tournament).settings
    places = [
        pairing.scheduled(deal, lane)
        for pairing in Schedule(int(tournament), settings, entries, secret, epoch, {}).pairings()
        for lane in (0, 1)
        for deals in pairing.lane_deals(lane)
        for deal in deals
    ]
    return secret, {place.match_id: place.key for place in places}


def test_nothing_shows_the_cards_or_key_of_a_deal_that_is_being_played(arena):
    """The unfinished match has had a fault whose detail names a card, and notes that do too."""
    ana = arena.connect("secret-ana", matches_at_once=1, note="I hold the HIDDEN card")
    bo = arena.connect("secret-bo", matches_at_once=1, error="the HIDDEN card confuses me")
    ana.holds = lambda turn: bool(ana.heard("match_ended")) and len(turn.observation.tricks) > 3
    tournament = arena.create("secret-ana", "secret-bo", matches=2, faults={"strikes": 100})
    wait_for(lambda: ana.held and arena.stored(tournament) == 1)
    finished, running = ana.started()
    secret, keys = deal_keys(arena, tournament)
    assert commitment(keys[running]) == ana.heard("match_started")[1].match_started.deal_commitment
    assert running in {notice.match_id for notice in bo.heard("fault")}
    wait_for(lambda: any(event["match"] == running for event in arena.events("fault")))

    shown = [arena.fetch("Metrics"), (arena.folder / "referee.log").read_text(), arena.output]
    for token in (ADMIN, arena.tokens["secret-ana"], arena.tokens["secret-bo"]):
        with refused("NOT_FOUND"):
            arena.call("GetReplay", token, match_id=running)
        watch = arena.call("WatchTournament", token, tournament=tournament)
        answers = [next(watch), arena.call("ListTournaments", token), arena.call("GetLeague", token)]
        answers += [
            arena.call(name, token, tournament=tournament) for name in ("GetTournament", "ListMatches")
        ]
        shown += map(to_line, [*answers, arena.call("ListBots")])
        watch.cancel()
    base = f"/tournaments/{tournament}"
    pages = ["/", "/tournaments", base, f"{base}/bots/1", f"{base}/bots/2", f"{base}/matches"]
    shown += [arena.fetch("Pages", path) for path in [*pages, f"/matches/{running}"]]

    assert "not among the finished matches" in shown[-1]
    assert "secret-ana" in shown[-2]
    for text in shown:
        assert keys[running] not in text and secret.hex() not in text
        assert not re.search("HIDDEN|CARD_", text)
    replay = to_line(arena.call("GetReplay", match_id=finished))
    assert keys[finished] in replay and "HIDDEN" in replay and "CARD_" in replay
    assert keys[running] not in replay + arena.fetch("Pages", f"/matches/{finished}")


def test_a_gauntlet_keeps_back_the_replays_whose_cards_are_dealt_again(arena):
    ana = arena.connect("gauntlet-ana", holds=always)
    tournament = arena.create("gauntlet-ana", "house:random", references=["house:greedy"], matches=2)
    wait_for(lambda: arena.stored(tournament) == 2)
    shared = arena.call("ListMatches", tournament=tournament).matches[0].match_id

    for token in (ADMIN, arena.tokens["gauntlet-ana"]):
        with refused("FAILED_PRECONDITION", "waits for the gauntlet's end"):
            arena.call("GetReplay", token, match_id=shared)
    assert "replays are hidden" in arena.fetch("Pages", f"/matches/{shared}")

    ana.holds = None
    assert len(arena.finish(tournament)) == 4
    assert arena.call("GetReplay", arena.tokens["gauntlet-ana"], match_id=shared).replay.deal_key


def test_a_bot_reads_only_its_own_notes_and_fault_details(arena):
    arena.connect("private-ana", note="ana's plan")
    arena.connect("private-bo", error="bo's bug")
    [outsider] = arena.register("private-cy")
    [match] = arena.finish(arena.create("private-ana", "private-bo", matches=1, faults={"strikes": 2}))

    def seen(token):
        replay = arena.call("GetReplay", token, match_id=match.match_id).replay
        assert len(replay.faults) == 3
        return {words for words in ("ana's plan", "bo's bug") if words in to_line(replay)}

    assert seen(ADMIN) == {"ana's plan", "bo's bug"}
    assert seen(arena.tokens["private-ana"]) == {"ana's plan"}
    assert seen(arena.tokens["private-bo"]) == {"bo's bug"}
    assert seen(outsider) == set()


def test_why_a_bot_is_benched_is_for_it_and_the_admin(arena):
    arena.connect("bench-ana")
    [absent] = arena.register("bench-bo")
    tournament = arena.create("bench-ana", "bench-bo", matches=2, clock={"join": {"seconds": 0}})
    arena.finish(tournament)

    def reason(token):
        [row] = [row for row in arena.get(tournament, token).standings if row.status == "benched"]
        return row.reason

    assert reason(arena.tokens["bench-ana"]) == ""
    assert reason(ADMIN) == reason(absent) == "was absent for 0 ms with matches left to play"


@pytest.mark.parametrize(("call", "words"), [("RevokeBot", "revoked"), ("RekeyBot", "replaced")])
def test_withdrawing_a_token_ends_its_streams(arena, call, words):
    name = f"ended-{words}"
    player, other = arena.connect(name, holds=always), arena.connect(f"{name}-other")
    tournament = arena.create(name, f"{name}-other", matches=2)
    watch = arena.call("WatchTournament", arena.tokens[name], tournament=tournament)
    next(watch)
    wait_for(lambda: player.held)

    arena.call(call, name=name.upper())

    with refused("UNAUTHENTICATED", words):
        next(watch)
    player.holds = None
    assert words in wait_for(lambda: player.ending)
    assert "not known here" in arena.connect(name).ending
    assert not other.ending
    arena.tokens[name] = arena.call("RekeyBot", name=name).issued.token
    arena.connect(name)
    assert [match.moves for match in arena.finish(tournament)] == [40, 40]


def test_only_hashes_of_the_bots_tokens_are_kept(arena):
    [token] = arena.register("hashed")
    wait_for(lambda: any(event["bot"] == "hashed" for event in arena.events("registered")))
    with closing(sqlite3.connect(f"file:{arena.folder}/brisca.db?mode=ro", uri=True)) as db:
        assert "hashed" in (dump := "\n".join(db.iterdump()))
    assert token not in dump + (arena.folder / "referee.log").read_text()
    assert (arena.folder / "admin.token").stat().st_mode & 0o077 == 0


def test_a_bot_has_only_so_many_calls_at_once(arena):
    token, _ = arena.register("busy-ana", "busy-bo")
    tournament = arena.create("busy-ana", "busy-bo")
    watches = [arena.call("WatchTournament", token, tournament=tournament) for _ in range(CALLS_FOR_A_BOT)]
    for watch in watches:
        next(watch)
    with refused("RESOURCE_EXHAUSTED"):
        arena.get(tournament, token)
    watches.pop().cancel()
    wait_for(lambda: status_of(arena, "GetLeague", token) == "OK")


def test_bytes_that_are_no_request_are_refused(arena):
    call = arena.channel.unary_unary(f"/{SERVICE.full_name}/GetTournament")
    with refused("INVALID_ARGUMENT", "not a GetTournamentRequest"):
        call(b"\x0a\x02\xff\xff", metadata=Endpoint(arena.address, arena.admin_token).metadata)
