import grpc
import pytest

from brisca.arena.messages import settings_message, settings_values
from brisca.client.channel import Endpoint
from brisca.config.settings import Settings, settings_from
from brisca.v1 import arena_pb2, arena_pb2_grpc
from tests.arena.support import Arena, always, refused
from tests.e2e.support import wait_for


def all_pages(arena, method, field, **request):
    found, token = [], ""
    while True:
        page = arena.call(method, page_token=token, **request)
        assert 0 < len(getattr(page, field)) <= request["page_size"]
        found += getattr(page, field)
        if not (token := page.next_page_token):
            return found


def test_pages_hold_every_item_once(arena):
    names = ["page-ana", "Page-Bo", "page-cy"]
    for name in names:
        arena.connect(name)
    tournament = arena.create(*names, matches=3)
    watched = arena.finish(tournament)

    bots = all_pages(arena, "ListBots", "bots", page_size=2)
    assert bots == list(arena.call("ListBots", page_size=1000).bots)
    assert [(bot.name, bot.connections) for bot in bots if bot.name in names] == [(name, 1) for name in names]
    ids = [each.id for each in all_pages(arena, "ListTournaments", "tournaments", page_size=2)]
    assert ids == list(range(int(tournament), 0, -1))
    matches = all_pages(arena, "ListMatches", "matches", tournament=tournament, page_size=3)
    assert matches == sorted(watched, key=lambda match: match.match_id) and len(matches) == 9
    of_bo = all_pages(arena, "ListMatches", "matches", tournament=tournament, bot="page-bo", page_size=4)
    assert of_bo == [match for match in matches if "Page-Bo" in match.sides]


@pytest.mark.parametrize(
    ("names", "status", "words"),
    [
        ([], "INVALID_ARGUMENT", "1 to 1000 names"),
        (["fine", "a/b"], "INVALID_ARGUMENT", "slash"),
        (["fine", "x" * 65], "INVALID_ARGUMENT", "1 to 64"),
        (["fine", "FINE"], "INVALID_ARGUMENT", "twice"),
        (["fine", "Greedy"], "ALREADY_EXISTS", "house bot"),
        (["fine", "house:mine"], "ALREADY_EXISTS", "house bot"),
        (["fine", "JOSE\u0301"], "ALREADY_EXISTS", "already registered: José"),
    ],
)
def test_one_bad_name_registers_nobody(arena, names, status, words):
    if "José" not in arena.tokens:
        arena.register("José")
    with refused(status, words):
        arena.register(*names)
    with refused("NOT_FOUND"):
        arena.call("RekeyBot", name="fine")


@pytest.mark.parametrize(
    "entrant",
    ["{program}", "stdio:{program}", "x={program}", "{folder}", "remote", "house:greedy {program}", ""],
)
def test_an_entrant_that_is_neither_registered_nor_a_house_bot_is_never_run(arena, tmp_path, entrant):
    program = tmp_path / "bot.py"
    program.write_text("open(__file__ + '.ran', 'w')")
    entrant = entrant.format(program=program, folder=tmp_path)
    before = arena.call("ListTournaments")
    for request in ({"bots": ["house:random", entrant]}, {"bots": ["house:random"], "references": [entrant]}):
        with refused("INVALID_ARGUMENT", "only registered bots and house:random"):
            arena.call("CreateTournament", **request)
    assert arena.call("ListTournaments") == before
    assert list(tmp_path.iterdir()) == [program]


def test_a_bot_that_is_named_like_a_command_is_still_remote(arena):
    arena.connect("python -V"), arena.connect("stdio:cat")
    launched = len(arena.events("launched"))
    tournament = arena.create("python -V", "stdio:cat", matches=1)
    assert [match.moves for match in arena.finish(tournament)] == [40]
    wait_for(
        lambda: any(event["tournament"] == int(tournament) for event in arena.events("tournament_finished"))
    )
    assert all(event["bot"] in ("random", "greedy") for event in arena.events("launched")[launched:])


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"matches": 0}, "matches is 0"),
        ({"name": "a\x1bb"}, "control character"),
        ({"rules": {"players": 3}}, "rules.players is 3"),
        ({"deals": "DEALS_DUPLICATE"}, "could remember the cards"),
        ({"deals": 9}, "deals is 9"),
        ({"clock": {"bank": {"seconds": -1}}}, "clock.bank"),
        ({"clock": {"move": {"seconds": 2**60}}}, "not a valid Duration"),
        ({"clock": {"move": {"seconds": 1}, "untimed": True}}, "both move and untimed"),
    ],
)
def test_a_bad_setting_is_named(arena, settings, words):
    if "setting-ana" not in arena.tokens:
        arena.register("setting-ana")
    with refused("INVALID_ARGUMENT", words):
        arena.call("CreateTournament", bots=["setting-ana", "house:random"], settings=settings)


@pytest.mark.parametrize(
    ("method", "fields", "status", "words"),
    [
        ("CreateTournament", {"bots": ["house:random"]}, "INVALID_ARGUMENT", "2 to 1000"),
        ("CreateTournament", {"bots": ["house:random"] * 2}, "INVALID_ARGUMENT", "named twice"),
        ("GetTournament", {}, "INVALID_ARGUMENT", "names no tournament"),
        ("GetTournament", {"tournament": "9" * 30}, "NOT_FOUND", "no tournament"),
        ("GetTournament", {"tournament": "' OR 1 --"}, "NOT_FOUND", "no tournament"),
        ("ListTournaments", {"page_token": "x"}, "INVALID_ARGUMENT", "page_token"),
        ("ListMatches", {"tournament": "1", "page_token": "x"}, "INVALID_ARGUMENT", "page_token"),
        ("GetReplay", {"match_id": "ñ" * 100_000}, "INVALID_ARGUMENT", "not a match id"),
        ("GetReplay", {"match_id": "t9999-1-2-1"}, "NOT_FOUND", "not among the finished"),
        ("RevokeBot", {"name": "nobody"}, "NOT_FOUND", "no registered bot"),
    ],
)
def test_a_bad_request_is_explained(arena, method, fields, status, words):
    with refused(status, words):
        arena.call(method, **fields)


def test_what_is_left_out_takes_the_arenas_value_or_the_usual_default_and_each_draws_a_secret(arena):
    ana, _ = arena.connect("default-ana", holds=always), arena.connect("default-bo", holds=always)
    made = arena.call("CreateTournament", bots=["default-ana", "default-bo"]).tournament
    assert settings_from(settings_values(made.settings)) == Settings(
        rules={"rounds_to_win": 1}, clock={"move": None}
    )
    assert (made.scheduled_matches, made.state) == (100, arena_pb2.TOURNAMENT_STATE_RUNNING)
    arena.call("CancelTournament", tournament=str(made.id))

    for player in arena.players:
        player.holds = None
    for _ in range(2):
        arena.finish(arena.create("default-ana", "default-bo", matches=2))
    commitments = [notice.match_started.deal_commitment for notice in ana.heard("match_started")]
    assert len(set(commitments)) == len(commitments) >= 4


def test_zero_and_false_are_settings_too():
    values = {
        "name": "cup",
        "matches": 7,
        "deals": "independent",
        "matches_at_once": 1,
        "rules": {"players": 4, "rounds_to_win": 1, "exchange": False, "black_hand": True},
        "clock": {"move": None, "bank": 0, "lag": 0.25, "join": 0},
        "faults": {"strikes": 2, "bench_after": 0},
    }
    assert settings_from(settings_values(settings_message(values))) == settings_from(values)


def test_cancelling_keeps_the_finished_matches_and_calls_off_the_rest(arena):
    ana = arena.connect("cancel-ana", matches_at_once=1)
    ana.holds = lambda _: len(ana.heard("match_ended")) == 2
    arena.connect("cancel-bo")
    tournament = arena.create("cancel-ana", "cancel-bo", matches=50, name="to cancel")
    wait_for(lambda: ana.held)

    for _ in range(2):
        ended = arena.call("CancelTournament", tournament="to cancel").tournament
        assert (ended.state, ended.stored_matches) == (arena_pb2.TOURNAMENT_STATE_CANCELLED, 2)
    assert len(arena.finish(tournament)) == 2

    ana.holds = None
    following = arena.create("cancel-ana", "cancel-bo", matches=1)
    assert [sum(match.faults) for match in arena.finish(following)] == [0]
    with refused("FAILED_PRECONDITION", "has finished"):
        arena.call("CancelTournament", tournament=following)


def test_a_watcher_resumes_from_its_cursor_with_no_gap(arena):
    ana = arena.connect("watch-ana", matches_at_once=1)
    arena.connect("watch-bo")
    seen, cursor = [], ""
    ana.holds = lambda _: len(ana.heard("match_ended")) >= len(seen) + 2
    tournament, _ = (arena.create("watch-bo", name, matches=7) for name in ("watch-ana", "house:random"))
    visits = 0
    while len(seen) < 7:
        watch = arena.call("WatchTournament", tournament=tournament, cursor=cursor)
        news = next(news for news in watch if news.matches)
        watch.cancel()
        cursor, visits = news.cursor, visits + 1
        seen += news.matches

    assert visits > 1
    assert seen == arena.finish(tournament)
    assert len({match.match_id for match in seen}) == 7
    assert [
        len(news.matches) for news in arena.call("WatchTournament", tournament=tournament, cursor=cursor)
    ] == [0]
    with refused("OUT_OF_RANGE"):
        next(arena.call("WatchTournament", tournament=tournament, cursor="9" * 12))


def test_a_watcher_that_does_not_read_holds_nobody_up(arena):
    """Its 5,000 walkovers are ten times what the transport will hold for it."""
    names = [letter * 64 for letter in "sw"]
    arena.register(*names)
    tournament = arena.create(*names, matches=5000, clock={"join": {"seconds": 0}})
    options = [("grpc.http2.bdp_probe", 0), ("grpc.enable_http_proxy", 0)]
    with grpc.insecure_channel(arena.address, options) as channel:
        slow = arena_pb2_grpc.ArenaServiceStub(channel).WatchTournament(
            arena_pb2.WatchTournamentRequest(tournament=tournament),
            metadata=Endpoint(arena.address, arena.tokens[names[0]]).metadata,
        )
        early = list(next(slow).matches)
        everything = arena.finish(tournament)
        assert len(everything) == 5000
        assert early + [match for news in slow for match in news.matches] == everything


def test_metrics_count_what_is_stored(arena):
    before = arena.metrics()
    arena.connect("metric-ana"), arena.connect("metric-bo"), arena.connect("metric-cy", error="no")
    matches = arena.finish(arena.create("metric-ana", "metric-bo", "metric-cy", matches=2))
    now = arena.metrics()
    grown = {name: now[name] - before[name] for name in now}

    assert grown['brisca_matches_total{ending="played"}'] == 2
    assert (
        grown['brisca_matches_total{ending="forfeit"}'] == grown['brisca_faults_total{kind="bot_error"}'] == 4
    )
    assert grown["brisca_moves_total"] == sum(match.moves for match in matches) >= 80
    assert grown["brisca_commit_seconds_count"] > 0 and grown["brisca_commit_seconds_sum"] > 0
    assert now["brisca_connections"] >= now["brisca_bots_connected"] == 3
    assert now["brisca_tournaments_running"] == 0


@pytest.mark.slow
def test_a_tournament_has_the_rules_and_clock_that_the_arena_announces_unless_it_sets_its_own(tmp_path):
    announced = "rules = { rounds_to_win = 1, black_hand = true }\nclock = { move = 'none', bank = 7 }\n"
    with Arena(tmp_path / "arena", settings=f"{announced}faults.strikes = 2\nmatches = 4") as arena:
        arena.register("ana", "bo")

        def created(*arguments):
            return arena.get(
                arena.command("tournament", "create", *arguments).stdout.strip()
            ).tournament.settings

        plain = created()
        assert (plain.rules.rounds_to_win, plain.rules.black_hand, plain.faults.strikes) == (1, True, 2)
        assert (plain.clock.untimed, plain.clock.bank.seconds, plain.matches) == (True, 7, 100)
        own = created("--no-black-hand", "--move-time", "2s", "--bank", 0)
        assert (own.rules.rounds_to_win, own.rules.black_hand) == (1, False)
        assert (own.clock.untimed, own.clock.move.seconds, own.clock.bank.seconds) == (False, 2, 0)
        (tmp_path / "final.toml").write_text("[[stage]]\n[[stage]]\nrules.rounds_to_win = 5\n")
        stages = created(tmp_path / "final.toml").stage
        assert [(one.rules.rounds_to_win, one.rules.black_hand, one.clock.untimed) for one in stages] == [
            (1, True, True),
            (5, True, True),
        ]
