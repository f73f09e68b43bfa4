import pytest

from brisca.referee import limits
from brisca.referee.requests import Refusal
from brisca.v1 import match_pb2
from brisca.v1.referee_pb2 import Hello, Reply
from tests.referee.harness import Bench, in_loop


@in_loop
def test_time_past_the_free_time_comes_from_the_bank():
    bench = Bench(bank=2.0)
    ana = bench.connect()
    bench.start(ana)
    bench.exchange(ana, 0.9)
    assert (ana.turns[0].clock.move_ms, ana.turns[0].clock.bank_ms) == (1000, 2000)
    bench.exchange(ana, 2.5)
    assert ana.turns[0].clock.bank_ms == 500
    bench.wait(1.49)
    assert not bench.faults
    bench.wait(0.02)
    (fault,) = bench.faults
    assert (fault.kind, fault.clock.bank_ms) == (match_pb2.FAULT_KIND_TIMEOUT, 500)
    assert bench.replays[0].result.winning_side == 1


@in_loop
def test_a_late_reply_is_a_timeout_before_the_alarm_rings():
    bench = Bench()
    ana = bench.connect()
    bench.start(ana)
    bench.wait(0.995)
    bench.time += 0.008
    ana.answer()
    assert [fault.kind for fault in bench.faults] == [match_pb2.FAULT_KIND_TIMEOUT]


@in_loop
def test_a_stall_is_not_charged_even_if_the_reply_is_read_before_the_heartbeat():
    bench = Bench()
    ana = bench.connect()
    bench.start(ana)
    bench.time += 30
    bench.exchange(ana)
    bench.time += 30
    bench.wait(1.1)
    (fault,) = bench.faults
    assert fault.moves_made > 0
    assert 1000 <= fault.elapsed_ms <= 1010
    assert fault.credited_ms == pytest.approx(30_000, abs=20)


@in_loop
def test_time_spent_on_a_bots_own_message_is_not_credited_to_it(monkeypatch):
    bench = Bench()
    ana, cy = bench.connect(), bench.connect("cy")
    bench.start(ana)
    bench.start(cy)

    def slow_parse(data):
        bench.time += 2
        return []

    with monkeypatch.context() as patch:
        patch.setattr("time.thread_time", lambda: bench.time)
        patch.setattr("brisca.referee.connection.parse_replies", slow_parse)
        ana.request()
    ana.answer()
    cy.answer()
    assert [(replay.seats[0], replay.faults[0].kind) for replay in bench.replays] == [
        ("ana", match_pb2.FAULT_KIND_TIMEOUT)
    ]


@pytest.mark.parametrize("launched", [False, True])
@in_loop
def test_lag_is_free_for_a_remote_bot_only(launched):
    bench = Bench(lag=0.5)
    ana = bench.connect(launched=launched)
    bench.start(ana)
    bench.wait(1.4)
    assert len(bench.faults) == launched


@in_loop
def test_one_late_answer_costs_one_match():
    bench = Bench()
    ana = bench.connect(matches_at_once=3)
    bench.start(ana, 3)
    bench.wait(4)
    assert (len(bench.faults), len(ana.turns), ana.bot.present) == (1, 1, False)
    ana.answer()
    assert ana.turns[0].clock.move_ms == 1000
    while len(bench.replays) < 3:
        bench.exchange(ana)
    assert len(bench.faults) == 1


@pytest.mark.parametrize("launched", [False, True])
@in_loop
def test_a_bot_that_stays_silent_is_replaced_or_closed(launched):
    bench = Bench()
    ana = bench.connect(launched=launched)
    bench.start(ana)
    bench.wait(7)
    assert ana.bot.supervisor.replaced if launched else ana.status == "UNAVAILABLE"


@in_loop
def test_a_timeout_says_that_messages_were_ignored():
    bench = Bench()
    ana = bench.connect()
    bench.start(ana)
    assert ana.request() == 1
    assert ana.request(replies=[Reply(turn_id=999)]) == 1
    bench.wait(1.1)
    assert "ignored 2 messages" in bench.faults[0].detail


@in_loop
def test_a_repeated_reply_is_ignored():
    bench = Bench()
    ana = bench.connect()
    bench.start(ana)
    reply = Reply(turn_id=ana.turns[0].id, action=ana.turns[0].legal_actions[0])
    assert ana.request(replies=[reply, reply]) == 1
    assert (len(bench.other.turns), bench.failures) == (1, [])


@pytest.mark.parametrize(
    ("fields", "status", "words"),
    [
        ({"replies": [Reply()]}, "INVALID_ARGUMENT", "turn_id 0"),
        ({"hello": Hello()}, "INVALID_ARGUMENT", "second Hello"),
        (
            {"replies": [Reply(turn_id=1)] * (limits.REPLIES_IN_A_REQUEST + 1)},
            "RESOURCE_EXHAUSTED",
            "replies",
        ),
    ],
)
@in_loop
def test_a_request_that_can_only_be_a_mistake_is_refused(fields, status, words):
    bench = Bench()
    ana = bench.connect()
    bench.start(ana)
    with pytest.raises(Refusal, match=words) as refusal:
        ana.request(**fields)
    assert (refusal.value.status, bench.failures) == (status, [])


@in_loop
def test_strikes_forgive_faults_with_the_cheapest_card():
    bench = Bench(strikes=2)
    ana = bench.connect()
    bench.start(ana)
    while not bench.replays:
        ana.request(replies=[Reply(turn_id=ana.turns.pop().id, error="boom " * 999, note="lost")])
        while bench.other.turns:
            bench.other.answer()
    (replay,) = bench.replays
    assert [fault.kind for fault in replay.faults] == [match_pb2.FAULT_KIND_BOT_ERROR] * 3
    assert len(replay.faults[0].detail) < limits.ERROR_BYTES + 20
    assert [move.substituted for move in replay.rounds[0].moves if move.seat == 0] == [True, True]
    assert replay.result.ending == match_pb2.MATCH_ENDING_FORFEIT


@in_loop
def test_a_fault_is_told_to_its_seat_alone_and_its_detail_never_to_the_log():
    bench = Bench()
    ana = bench.connect(launched=True)
    bench.start(ana)
    turn = ana.turns.pop()
    ana.request(replies=[Reply(turn_id=turn.id, action={"kind": 1, "card": turn.observation.face_up})])
    (told,) = [notice.fault for notice in ana.notices if notice.HasField("fault")]
    assert "in trick 1, but holds" in told.detail
    assert (told.output, bench.faults[0].output) == ("", "last words")
    assert not any(notice.HasField("fault") for notice in bench.other.notices)
    assert "holds" not in str(bench.events)


@in_loop
def test_a_note_is_cut_to_whole_characters():
    bench = Bench()
    ana = bench.connect()
    bench.start(ana)
    turn = ana.turns.pop()
    ana.request(replies=[Reply(turn_id=turn.id, action=turn.legal_actions[0], note="x" + "ñ" * 500)])
    while not bench.replays:
        bench.exchange(ana)
    assert bench.replays[0].rounds[0].moves[0].note == "x" + "ñ" * 99


def test_the_allowance_for_waste_refills_with_time():
    now = [0.0]
    allowance = limits.Allowance(lambda: now[0])
    assert allowance.spend(limits.WASTE_AT_ONCE)
    assert not allowance.spend(1)
    now[0] += 1
    assert allowance.spend(limits.WASTE_A_SECOND)


@in_loop
def test_notices_tell_the_whole_story_of_a_match():
    bench = Bench()
    ana = bench.connect()
    bench.start(ana)
    while not bench.replays:
        bench.exchange(ana)
    (replay,) = bench.replays
    started, round_ended, ended = bench.other.notices
    assert {(notice.match_id, notice.seat) for notice in bench.other.notices} == {(replay.match_id, 1)}
    assert started.match_started.deal_commitment == replay.deal_commitment
    assert (round_ended.round_ended.round, round_ended.round_ended.result) == (1, replay.rounds[0].result)
    assert [card for trick in round_ended.round_ended.tricks for card in trick.cards] == [
        move.action.card for move in replay.rounds[0].moves
    ]
    assert (ended.match_ended.result, ended.match_ended.deal_key) == (replay.result, replay.deal_key)
