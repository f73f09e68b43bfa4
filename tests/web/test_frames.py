import random
from itertools import pairwise

import pytest

from brisca.match.ids import MatchId
from brisca.match.scoresheet import Scoresheet
from brisca.match.settings import MatchSettings, ScheduledMatch
from brisca.rules import Match, Rules, view_of
from brisca.v1 import match_pb2, replay_pb2
from brisca.web.play.following import Follower
from brisca.web.replays import shown_replay
from brisca_bot.house.random import choose as at_random
from tests.records.sample import play
from tests.review.playing import replays_of

PUBLIC = ("anchor", "kind", "seat", "table", "taken", "points", "text", "shown")


def frames_of(finished):
    replay = replay_pb2.Replay.FromString(finished.replay)
    return replay, shown_replay(MatchId(1, 1, 2, 1, 0), replay, "withheld").data["frames"]


def fixture(seed):
    return ScheduledMatch("1-2-1", ("ana", "bo"), f"{seed:064x}")


@pytest.mark.parametrize("players", [2, 4])
def test_a_replay_has_a_frame_for_each_deal_move_and_fault_and_reaches_the_stored_scores(players):
    kinds = set()
    for seed in range(25):
        terms = MatchSettings("cup", Rules(players, black_hand=True), strikes=1)
        replay, frames = frames_of(play(terms, fixture(seed), care=(1, 1), faulty={"bo": 0.01}))
        moves = sum(len(record.moves) for record in replay.rounds)
        assert len({frame["anchor"] for frame in frames}) == len(replay.rounds) + moves + len(replay.faults)
        last_of_round = {frame["round"]: frame for frame in frames}
        for number, record in enumerate(replay.rounds, 1):
            if record.HasField("result"):
                assert list(last_of_round[number]["points"]) == record.result.points
        assert frames[-1]["rounds_won"] == replay.result.rounds_won
        assert f"{replay.seats[replay.result.winning_side]} won the match" in frames[-1]["verdict"]
        kinds |= {frame["kind"] for frame in frames}
    assert kinds == {"deal", "play", "exchange", "black", "fault"}


def test_time_past_the_free_time_comes_out_of_the_movers_bank():
    terms = MatchSettings("cup", Rules(), move=1, bank=10)
    match, sheet = Match(terms.rules, fixture(0).key), Scoresheet(terms, fixture(0))
    leader = match.round.to_move
    for seconds in (3.5, 0.9):
        action = match.round.legal_actions()[0]
        sheet.move(match.round.to_move, action, seconds)
        match.apply(action)
    sheet.end_round(None)
    _, frames = frames_of(sheet.finish(match_pb2.MATCH_ENDING_VOID, None))
    assert [frame["banks"][leader] for frame in frames] == ["10 s", "7.5 s", "7.5 s"]
    assert [frame["banks"][1 - leader] for frame in frames] == ["10 s"] * 3


def follow(rules, seed, side):
    """Play a match, telling a Follower just what its stream would. Returns its frames and the replay's."""
    rng = random.Random(seed)
    match, sheet = Match(rules, fixture(seed).key), Scoresheet(MatchSettings("cup", rules), fixture(seed))
    follower = Follower(("ana", "bo") * (rules.players // 2), rules.rounds_to_win)
    frames = []
    while match.winning_side is None:
        position, seat = match.round, match.round.to_move
        legal = position.legal_actions()
        # Hoarding the best trumps makes Black Hands common.
        spare = [one for one in legal[:3] if one.card.suit != position.trump or one.card.strength < 7]
        action = legal[-1] if len(legal) > 3 else rng.choice(spare or legal)
        if seat % 2 == side:
            frames += follower.see(view_of(match, seat))
            now = frames[-1]
            assert sorted(now["hands"][seat]) == sorted(map(str, position.hands[seat]))
            assert [len(hand) for hand in now["hands"]] == [len(hand) for hand in position.hands]
            assert [card for _, card in now["table"]] == [str(card) for card in position.table]
            assert (now["to_move"], now["stock"]) == (seat, len(position.stock))
            assert (now["face_up"], now["points"]) == (str(position.face_up), position.points)
            frames.append(follower.move(action))
        sheet.move(seat, action, 0)
        if ended := match.apply(action):
            sheet.end_round(ended.result)
            frames += follower.end_round(ended.tricks, ended.result)
            assert tuple(frames[-1]["rounds_won"]) == match.rounds_won
    finished = sheet.finish(match_pb2.MATCH_ENDING_PLAYED, match.winning_side, match.rounds_won)
    return frames, frames_of(finished)[1]


@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.slow
def test_a_person_is_shown_the_same_moves_as_the_replay(players):
    for seed in range(20):
        followed, replayed = follow(Rules(players), seed, seed % 2)
        moves = [[frame[key] for key in PUBLIC] for frame in followed if frame["kind"] != "next"]
        assert moves == [[frame[key] for key in PUBLIC] for frame in replayed]


def test_a_black_hand_on_the_first_move_is_followed_though_no_card_was_seen():
    rules = Rules(rounds_to_win=1, black_hand=True)
    seed, match = next(
        (seed, match)
        for seed in range(100_000)
        if len((match := Match(rules, fixture(seed).key)).round.legal_actions()) > 3
    )
    followed, replayed = follow(rules, seed, 1 - match.round.to_move)
    assert [frame["kind"] for frame in followed] == ["deal", "black", "next"]
    assert followed[-1]["text"] == replayed[-1]["text"].replace("Hand:", "Hand before you had a turn:")
    assert followed[-1]["verdict"].endswith("won round 1 with the Black Hand.")


@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.slow
def test_a_black_hand_is_put_down_to_the_seat_that_showed_it(players):
    shown = []
    for seed in range(60):
        both = follow(Rules(players, 1, black_hand=True), seed, seed % 2)
        followed, replayed = ([one["text"] for one in frames if one["kind"] == "black"] for frames in both)
        assert followed == replayed
        shown += followed
    assert shown


def test_the_graph_is_exact_in_the_endgame_and_falls_where_a_won_round_was_thrown_away():
    thrown_away = 0
    for replay in replays_of(at_random, at_random, 30):
        frames = shown_replay(MatchId(1, 1, 2, 1, 0), replay, "").data["frames"]
        assert [bool(frame.get("exact")) for frame in frames[:-1]] == [
            not one["stock"] for one in frames[:-1]
        ]
        for before, frame in pairwise(frames):
            if before.get("exact"):
                mover_wins, is_mistake = (
                    1 - frame["seat"],
                    "sure to be won" in frame.get("costly", {}).get("text", ""),
                )
                assert before["chance"] in (0, 1) and (frame["chance"] != before["chance"]) == is_mistake
                assert not is_mistake or (before["chance"], frame["costly"]["size"]) == (mover_wins, 1)
                thrown_away += is_mistake
    assert thrown_away
