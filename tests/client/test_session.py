import socket
import subprocess
import sys
from queue import Queue

import grpc
import pytest
import trustme
from grpc import StatusCode

from brisca.client.channel import Endpoint
from brisca.client.session import Session
from brisca.errors import BriscaError
from brisca.v1.referee_pb2 import Hello, Notice, PlayRequest, Reply, Turn
from tests.client.scripted import WAIT, ScriptedReferee, in_background


@pytest.fixture
def referee():
    with ScriptedReferee() as referee:
        yield referee


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


def reply(turn_id):
    return PlayRequest(replies=[Reply(turn_id=turn_id)]).SerializeToString()


def echo(address, hello=None, tls=False, ca=None, **options):
    def play():
        for response, stream in Session(Endpoint(address, "secret", tls, ca), hello or Hello(), **options):
            for turn in response.turns:
                stream.send(reply(turn.id))

    return in_background(play)


def play_one_turn(referee, bot):
    call = referee.accept().welcome()
    assert call.ask(Turn(id=7))[0].turn_id == 7
    call.end()
    bot.result(WAIT)
    return call


class TestEitherStream:
    def test_says_hello_with_the_token_and_returns_on_ok(self, referee):
        call = play_one_turn(referee, echo(referee.address, Hello(version="v2")))
        assert call.metadata["authorization"] == "Bearer secret"
        assert call.hello.version == "v2"

    @pytest.mark.parametrize("code", ["UNAVAILABLE", "INTERNAL", "UNKNOWN", "CANCELLED"])
    def test_calls_again_as_the_same_instance(self, referee, code):
        bot = echo(referee.address)
        first = referee.accept().welcome()
        first.end(StatusCode[code])
        assert play_one_turn(referee, bot).hello.instance_id == first.hello.instance_id != ""

    @pytest.mark.parametrize("code", ["UNAUTHENTICATED", "INVALID_ARGUMENT", "RESOURCE_EXHAUSTED", "ABORTED"])
    def test_stops_at_once_with_the_referees_message(self, referee, code):
        bot = echo(referee.address)
        referee.accept().end(StatusCode[code], "señal: the reason")
        with pytest.raises(BriscaError, match="señal: the reason"):
            bot.result(WAIT)
        assert referee.calls.empty()

    def test_waits_for_a_referee_that_is_late_or_restarts(self, closed_port):
        lines = Queue()
        bot = echo(closed_port, report=lines.put)
        assert lines.get(timeout=WAIT).startswith(f"cannot reach the referee at {closed_port}")
        with ScriptedReferee(closed_port) as referee:
            referee.accept().welcome().ask(Turn(id=1))
        assert lines.get(timeout=WAIT) == f"connected to {closed_port} as ana"
        assert lines.get(timeout=WAIT).startswith("lost the referee")
        with ScriptedReferee(closed_port) as referee:
            play_one_turn(referee, bot)

    def test_gives_up_on_a_referee_that_stays_away(self, closed_port):
        with pytest.raises(BriscaError, match="gave up after 100 ms"):
            echo(closed_port, patience=0.1).result(WAIT)

    def test_a_launched_bot_never_gives_up(self, referee, monkeypatch):
        monkeypatch.setenv("BRISCA_LAUNCHED", "1")
        bot = echo(referee.address, patience=0)
        for _ in range(4):
            referee.accept().end(StatusCode.UNAVAILABLE)
        play_one_turn(referee, bot)

    def test_a_reply_to_an_old_stream_never_reaches_the_new_one(self, referee):
        session, streams = Session(Endpoint(referee.address, "secret"), Hello()), Queue()
        bot = in_background(lambda: [streams.put(stream) for _, stream in session])
        referee.accept().welcome().end(StatusCode.UNAVAILABLE)
        call = referee.accept().welcome()
        streams.get(timeout=WAIT).send(reply(1))
        new = streams.get(timeout=WAIT)
        for turn_id in range(2, 200):
            new.send(reply(turn_id))
        assert [each.turn_id for each in call.replies(198)] == list(range(2, 200))
        session.close()
        assert len(bot.result(WAIT)) == 2

    def test_takes_a_message_of_nearly_16_mib(self, referee):
        bot = echo(referee.address)
        call = referee.accept().welcome(notices=[Notice(message="x" * (15 << 20))], turns=[Turn(id=1)])
        assert call.replies(1)[0].turn_id == 1
        call.end()
        bot.result(WAIT)


def test_practice_is_asked_for_until_a_welcome_has_come(referee):
    bot = echo(referee.address, Hello(practice="greedy"))
    referee.accept().end(StatusCode.UNAVAILABLE)
    second = referee.accept()
    second.welcome().end(StatusCode.UNAVAILABLE)
    assert (second.hello.practice, play_one_turn(referee, bot).hello.practice) == ("greedy", "")


def test_plays_over_a_unix_socket(tmp_path_factory):
    with ScriptedReferee(f"unix:{tmp_path_factory.mktemp('s')}/s") as referee:
        play_one_turn(referee, echo(referee.address))


def test_a_proxy_setting_does_not_capture_loopback(referee, closed_port, monkeypatch):
    monkeypatch.setenv("grpc_proxy", f"http://{closed_port}")
    monkeypatch.setenv("no_grpc_proxy", "example.invalid")
    play_one_turn(referee, echo(referee.address, patience=1))


class TestTls:
    @pytest.fixture
    def referee(self, tmp_path):
        authority = trustme.CA()
        authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        leaf = authority.issue_cert("localhost")
        pair = leaf.private_key_pem.bytes(), leaf.cert_chain_pems[0].bytes()
        with ScriptedReferee(credentials=grpc.ssl_server_credentials([pair])) as referee:
            referee.ca = str(tmp_path / "ca.pem")
            yield referee

    def test_plays_with_the_organisers_authority(self, referee):
        play_one_turn(referee, echo(f"localhost:{referee.port}", ca=referee.ca))

    @pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH"])
    def test_plays_with_an_authority_that_the_system_trusts(self, referee, variable):
        env = {"BRISCA_ADDRESS": f"localhost:{referee.port}", "BRISCA_TOKEN": "t", "BRISCA_TLS": "on"}
        words = [sys.executable, "-m", "brisca_bot", "house", "random"]
        with subprocess.Popen(words, env=env | {variable: referee.ca}) as bot:
            referee.accept().welcome().end()
        assert bot.returncode == 0

    def test_an_untrusted_certificate_stops_it_at_once(self, referee):
        with pytest.raises(BriscaError, match="not trusted: set BRISCA_CA"):
            echo(referee.address, tls=True).result(WAIT)

    def test_a_certificate_for_another_name_stops_it_at_once(self, referee):
        with pytest.raises(BriscaError, match="another host name"):
            echo(referee.address, ca=referee.ca).result(WAIT)

    def test_forgetting_tls_gets_a_hint(self, referee):
        with pytest.raises(BriscaError, match="set BRISCA_TLS=1"):
            echo(referee.address, patience=0).result(WAIT)

    def test_tls_to_a_plain_referee_stops_it_at_once(self):
        with ScriptedReferee() as plain, pytest.raises(BriscaError, match="does not use TLS"):
            echo(plain.address, tls=True, patience=10).result(WAIT)
