import signal
import threading
import weakref

import pytest
from grpc import StatusCode

from brisca.rules import RoundEnding, RoundResult, Rules
from brisca.v1 import game_pb2, match_pb2
from brisca.v1.referee_pb2 import MatchEnded, MatchStarted, Notice, RoundEnded
from brisca.wire.game import rules_to_message
from brisca_bot import Bot, run
from tests.client.scripted import WAIT, in_background
from tests.rules.playing import turn_messages

PRELUDE = "from brisca_bot import run\n"


def first(turn):
    return turn.legal_actions[0]


@pytest.fixture
def connect(referee):
    """Runs a bot on a thread. At the end of the test, `run` must return."""
    bots = []

    def connect(bot, **options):
        bots.append(in_background(run, bot, **options))
        return referee.accept().welcome()

    yield connect
    referee.latest.end()
    assert bots[0].result(WAIT) is None


def test_answers_every_turn_in_order(connect, monkeypatch):
    monkeypatch.setenv("BRISCA_PRACTICE", "greedy")
    call, turns = connect(first, version="v7"), turn_messages(50)
    assert [(each.turn_id, each.action) for each in call.ask(*turns)] == [
        (turn.id, turn.legal_actions[0]) for turn in turns
    ]
    assert (call.hello.matches_at_once, call.hello.version, call.hello.practice) == (256, "v7", "greedy")


def test_a_card_is_played_and_a_note_is_sent(connect):
    def choose(turn):
        turn.note = "my last"
        return turn.hand[-1]

    [turn] = turn_messages(1)
    [reply] = connect(choose).ask(turn)
    assert (reply.action, reply.note) == (turn.legal_actions[2], "my last")


@pytest.mark.parametrize("value", [None, 0, "7o", []])
def test_a_value_that_is_no_move_is_named(connect, value):
    [reply] = connect(lambda turn: value).ask(*turn_messages(1))
    assert reply.error == f"the bot returned {value!r}: return one of turn.legal_actions, or a card"


def test_an_exception_costs_one_turn_and_is_logged_from_the_authors_frame(connect, capsys):
    def choose(turn):
        return turn.legal_actions[1 // len(turn.table)]

    failed, played = connect(choose).ask(*turn_messages(2))
    assert failed.error.startswith("ZeroDivisionError: ") and "(test_runner.py, line " in failed.error
    assert played.HasField("action") and not played.error
    log = capsys.readouterr().err
    assert "error in match m, at <Turn of seat" in log and "in choose" in log and "/runner.py" not in log


def test_a_reply_is_sent_while_the_next_turn_is_still_being_thought_on(connect):
    heard = threading.Event()

    def choose(turn):
        while turn.table and not heard.is_set():
            pass
        return first(turn)

    call = connect(choose)
    call.send(turns=turn_messages(2))
    try:
        assert [reply.turn_id for reply in call.replies(1)] == [1]
    finally:
        heard.set()
    assert [reply.turn_id for reply in call.replies(1)] == [2]


def test_faults_and_messages_are_printed_as_text(connect, capsys):
    call = connect(first)
    fault = match_pb2.Fault(kind=match_pb2.FAULT_KIND_ILLEGAL_ACTION, round=2, detail="played 7e")
    call.send(notices=[Notice(match_id="m", fault=fault), Notice(message="won\x1b[2J"), Notice()])
    call.ask(*turn_messages(1))
    assert capsys.readouterr().err.splitlines()[1:] == [
        "brisca-bot: illegal action in match m, round 2: played 7e",
        r"brisca-bot: won\x1b[2J",
    ]


class TestModel:
    def test_gets_lists_no_longer_than_its_batch(self, connect):
        sizes = []

        def choose(turns):
            sizes.append(len(turns))
            return map(first, turns)

        call, turns = connect(choose, batch=32), turn_messages(70)
        assert [each.action for each in call.ask(*turns)] == [turn.legal_actions[0] for turn in turns]
        assert (call.hello.parallel_turns, sizes) == (32, [32, 32, 6])

    def test_a_short_answer_fails_the_whole_batch(self, connect):
        replies = connect(lambda turns: [first(turns[0])], batch=4).ask(*turn_messages(3))
        assert [each.error for each in replies] == ["the bot returned 1 action for a batch of 3"] * 3

    def test_a_huge_batch_of_errors_stays_under_the_message_limit(self, connect):
        def choose(turns):
            raise ValueError("€" * 5000)

        assert len(connect(choose, batch=2000).ask(*turn_messages(1) * 2000)) == 2000


def started(seat, commitment="c", match_id="m"):
    event = MatchStarted(seats=["ana", "bo"], rules=rules_to_message(Rules()), deal_commitment=commitment)
    return Notice(match_id=match_id, seat=seat, match_started=event)


class Counter(Bot):
    turns = 0

    def choose(self, turn):
        self.turns += 1
        turn.note = str(self.turns)
        return first(turn)


class TestMemory:
    def reconnect(self, referee, *notices):
        referee.latest.end(StatusCode.UNAVAILABLE)
        return referee.accept().welcome(notices=notices)

    def test_each_seat_of_each_match_has_its_own_instance(self, connect):
        (lead, follow), other = turn_messages(2), turn_messages(1, "other")[0]
        assert [each.note for each in connect(Counter).ask(lead, follow, other, lead)] == ["1", "1", "1", "2"]

    def test_survives_reconnections_but_not_a_new_deal(self, connect, referee):
        [turn] = turn_messages(1)
        seat = turn.observation.seat
        call = connect(Counter)
        call.send(notices=[started(seat)])
        call.ask(turn)
        self.reconnect(referee)
        assert self.reconnect(referee, started(seat)).ask(turn)[0].note == "2"
        assert self.reconnect(referee, started(seat, "dealt anew")).ask(turn)[0].note == "1"

    def test_hooks_are_called_once_each_and_then_the_instance_goes(self, connect, referee):
        calls, alive = [], weakref.WeakSet()

        class Listener(Counter):
            def match_started(self, *arguments):
                alive.add(self)
                calls.append(arguments)

            round_ended = match_ended = match_started

        connect(Listener).send(notices=[started(1), started(1, match_id="ends while it is away")])
        result = game_pb2.RoundResult(winning_side=1, points=[50, 70], ending=game_pb2.ROUND_ENDING_POINTS)
        self.reconnect(
            referee,
            started(1),
            Notice(match_id="m", seat=1, round_ended=RoundEnded(round=1, result=result)),
            Notice(
                match_id="m", seat=1, match_ended=MatchEnded(result=match_pb2.MatchResult(winning_side=0))
            ),
        ).ask(*turn_messages(1, "next"))
        self.reconnect(referee).ask(*turn_messages(1, "next"))
        opening = (1, ("ana", "bo"), Rules())
        assert calls == [opening, opening, (RoundResult(1, (50, 70), RoundEnding.POINTS), ()), (0,)]
        assert not alive

    def test_a_hook_that_fails_is_the_error_of_the_seats_next_turn(self, connect):
        class Broken(Counter):
            def match_started(self, seat, names, rules):
                raise KeyError("weights")

        [turn] = turn_messages(1)
        call = connect(Broken)
        call.send(notices=[started(turn.observation.seat)])
        assert call.ask(turn)[0].error.startswith("KeyError: 'weights'")


@pytest.mark.parametrize(
    ("bot", "options", "message"),
    [
        (Counter(), {}, "give it the class: run(Counter)"),
        (dict, {}, "class dict(Bot)"),
        (Bot, {}, "needs a method choose"),
        (None, {}, "run takes a function"),
        (Counter, {"batch": 2}, "not a class"),
        (first, {"batch": 0}, "batch must be a whole number"),
    ],
)
def test_a_mistaken_call_gets_a_cure(bot, options, message, capsys):
    with pytest.raises(SystemExit, match="2"):
        run(bot, **options)
    assert message in capsys.readouterr().err


class TestAsAProcess:
    def test_without_a_referee_it_says_how_to_run_it(self, python, tmp_path, monkeypatch):
        for name in ("BRISCA_ADDRESS", "BRISCA_TOKEN"):
            monkeypatch.delenv(name, raising=False)
        (tmp_path / "bot.py").write_text(PRELUDE + "run(print)")
        bot = python("bot.py", cwd=tmp_path)
        assert "brisca run bot.py house:greedy" in bot.communicate()[1]
        assert bot.returncode == 2

    def test_a_refused_token_is_one_line_and_status_1(self, python, referee):
        bot = python("-m", "brisca_bot", "house", "random")
        referee.accept().end(StatusCode.UNAUTHENTICATED, "unknown token")
        line = f"brisca-bot: the referee at {referee.address} refused BRISCA_TOKEN: unknown token\n"
        assert (bot.communicate()[1], bot.returncode) == (line, 1)

    def test_ctrl_c_gives_no_traceback(self, python, referee):
        prelude = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n" + PRELUDE
        bot = python("-c", prelude + "run(lambda turn: turn.hand[0])")
        referee.accept().welcome().ask(*turn_messages(1))
        bot.send_signal(signal.SIGINT)
        assert bot.communicate()[1].splitlines() == [f"brisca-bot: connected to {referee.address} as ana"]
        assert bot.returncode == 130

    def test_a_breakpoint_stops_in_choose_and_quitting_ends_the_bot(self, python, referee):
        bot = python("-c", PRELUDE + "def choose(turn):\n breakpoint()\n return turn.hand[0]\nrun(choose)")
        call = referee.accept().welcome(turns=turn_messages(2))
        print("p turn.stock_size\ncontinue", file=bot.stdin, flush=True)
        assert [reply.turn_id for reply in call.replies(1)] == [1]
        output, log = bot.communicate("quit\ny\n")
        assert "(Pdb) 34" in output and "Traceback" not in log

    def test_a_bot_that_exits_in_choose_keeps_its_status(self, python, referee):
        bot = python("-c", PRELUDE + "run(lambda turn: exit(3) if turn.table else turn.hand[0])")
        referee.accept().welcome(turns=turn_messages(2))
        assert bot.wait(WAIT) == 3

    def test_a_house_bot_loads_nothing_heavy(self, python):
        code = "import sys, brisca_bot.__main__, brisca_bot.house.greedy; print(*sys.modules)"
        loaded = set(python("-c", code).communicate()[0].split())
        assert "grpc" in loaded
        assert not loaded & {"numpy", "pydantic", "rich", "structlog", "typer"}

    @pytest.mark.parametrize(
        ("arguments", "message"),
        [(["house", "gredy"], "choose from random, greedy"), (["stdio", "--"], "Usage")],
    )
    def test_bad_usage_is_status_2(self, python, arguments, message):
        bot = python("-m", "brisca_bot", *arguments)
        assert message in bot.communicate()[1]
        assert bot.returncode == 2
