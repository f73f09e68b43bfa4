"""Each gRPC kit keeps the bot's side of the protocol."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from grpc import StatusCode

from tests.client.scripted import WAIT, ScriptedReferee
from tests.kits.projects import GRPC_KITS
from tests.kits.wayward import turn

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("kits"), pytest.mark.timeout(900)]


@pytest.fixture(params=GRPC_KITS)
def folder(request, wayward):
    return wayward(request.param)


@pytest.fixture
def referee():
    with ScriptedReferee() as referee:
        yield referee


@pytest.fixture
def connect(folder, referee, start):
    def connect(**variables):
        return start(folder, **referee.environment | variables)

    return connect


def outcome(bot):
    _, errors = bot.communicate(timeout=WAIT)
    return bot.returncode, errors


def test_it_greets_prints_notices_and_exits_at_the_end(connect, referee):
    bot = connect(BRISCA_TOKEN="secret\r\n", LC_ALL="C.UTF-8")
    stream = referee.accept()
    assert stream.metadata["authorization"] == "Bearer secret"
    assert stream.hello.matches_at_once == 256
    stream.welcome(notices=[{"message": "won 3 of 4"}, {}, {"match_id": "m7", "fault": {"detail": "año"}}])
    stream.end()
    assert outcome(bot) == (0, "brisca: won 3 of 4\nbrisca: fault in match m7: año\n")


def test_two_processes_have_different_instance_ids(connect, referee):
    connect(), connect()
    assert len({referee.accept().hello.instance_id, referee.accept().hello.instance_id} - {""}) == 2


def test_a_local_address_bypasses_the_proxy(connect, referee):
    with ScriptedReferee() as not_a_proxy:
        proxy = f"http://{not_a_proxy.address}"
        connect(http_proxy=proxy, https_proxy=proxy, HTTPS_PROXY=proxy, no_proxy="", NO_PROXY="")
        assert referee.accept().hello.instance_id


def test_a_message_past_grpcs_usual_limit_is_read(connect, referee):
    connect()
    stream = referee.accept()
    stream.welcome(notices=[{"match_id": "x" * 15 * 2**20}], turns=[turn(1)])
    assert stream.replies(1)[0].action.card == 204


def test_quick_replies_travel_together_in_order(connect, referee):
    connect()
    stream = referee.accept()
    stream.welcome(turns=[turn(number) for number in range(1, 257)])
    requests, answered = 0, []
    while len(answered) < 256:
        requests += 1
        answered += [reply.turn_id for reply in stream.requests.get(timeout=WAIT).replies]
    assert answered == list(range(1, 257))
    assert requests < 128


def test_a_reply_leaves_while_the_next_turn_is_thought_on(connect, referee):
    connect()
    stream = referee.accept()
    stream.welcome(turns=[turn(1), turn(2, "hang")])
    assert [reply.turn_id for reply in stream.replies(1)] == [1]


def test_errors_in_every_match_are_replies_and_play_goes_on(connect, referee):
    bot = connect(RUST_BACKTRACE=0)
    stream = referee.accept()
    stream.welcome(turns=[*(turn(number, "throw") for number in range(1, 257)), turn(257)])
    with ThreadPoolExecutor() as pool:
        ended = pool.submit(outcome, bot)
        *failed, played = stream.replies(257)
        stream.end()
    assert all("oops" in reply.error and not reply.HasField("action") for reply in failed)
    assert "oops€€€" in failed[0].error
    assert sum(reply.ByteSize() + 4 for reply in failed) < 2**20
    assert (played.action.card, played.error) == (204, "")
    status, errors = ended.result()
    assert status == 0
    assert "oops" in errors


def test_it_comes_back_as_itself_and_asks_for_practice_until_welcomed(connect, referee):
    connect(BRISCA_PRACTICE="greedy")
    hellos = []
    for welcomed in (False, True, False):
        stream = referee.accept()
        hellos.append(stream.hello)
        if welcomed:
            stream.welcome()
        stream.end(StatusCode.UNAVAILABLE)
    assert [hello.practice for hello in hellos] == ["greedy", "greedy", ""]
    assert len({hello.instance_id for hello in hellos}) == 1


def test_the_turns_of_a_lost_stream_are_dropped(connect, referee):
    connect()
    lost = referee.accept()
    # Thinking on all of these would outlast the test's patience.
    lost.welcome(turns=[turn(number, "slow") for number in range(1, 257)])
    lost.replies(1)
    lost.end(StatusCode.UNAVAILABLE)
    stream = referee.accept()
    stream.welcome(turns=[turn(1000)])
    assert [reply.turn_id for reply in stream.replies(1)] == [1000]


@pytest.mark.parametrize("code", ["UNAUTHENTICATED", "INVALID_ARGUMENT", "RESOURCE_EXHAUSTED", "ABORTED"])
def test_a_refusal_stops_it_with_the_referees_words(connect, referee, code):
    bot = connect()
    referee.accept().end(StatusCode[code], "not today")
    assert outcome(bot) == (1, "brisca: the referee refused this bot: not today\n")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("BRISCA_ADDRESS", ""),
        ("BRISCA_ADDRESS", "http://localhost"),
        ("BRISCA_TOKEN", ""),
        ("BRISCA_TOKEN", "“quoted”"),
        ("BRISCA_TLS", "maybe"),
        ("BRISCA_CA", "missing.pem"),
        ("BRISCA_CA", "bot.toml"),
    ],
)
def test_a_bad_setting_is_named_in_one_line(connect, name, value):
    status, errors = outcome(connect(**{name: value}))
    assert status == 2
    assert name in errors
    assert errors.count("\n") == 1


@pytest.mark.parametrize("word", ["0", "False", "no", "OFF"])
def test_tls_can_be_turned_off_in_words(connect, referee, word):
    bot = connect(BRISCA_TLS=word)
    referee.accept().welcome().end()
    assert outcome(bot)[0] == 0
