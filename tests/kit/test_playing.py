import json
import pickle
import traceback

import pytest
from hypothesis import given

from brisca.errors import UsageError
from brisca.rules import Card, IllegalAction, Rules
from brisca_bot import Bot, Turn, play
from brisca_bot.house import expert, greedy, heuristic, random
from tests.e2e.support import brisca
from tests.kit.positions import any_rules, live_turn, quick, random_play, seeds

RECORDER = """
import os
from brisca_bot import Bot, Turn, run

FIELDS = [name for name in vars(Turn) if name not in ("clock", "rng", "sample", "message") and name[0] != "_"]


class Recorder(Bot):
    def match_started(self, *told):
        self.heard = [told]

    def round_ended(self, *told):
        self.heard.append(told)

    def choose(self, turn):
        self.name = f"{turn.match_id} {turn.seat}"
        fields = [getattr(turn, name) for name in FIELDS if not name.startswith("from_")]
        self.heard.append([fields, turn.message.observation.SerializeToString(), turn.sample().hands])
        return turn.rng.choice(turn.legal_actions)

    def match_ended(self, *told):
        with open(os.path.join(os.environ["RECORDS"], self.name), "w") as file:
            print(*self.heard, told, sep="\\n", file=file)


if __name__ == "__main__":
    run(Recorder)
"""


@pytest.mark.parametrize("players", [2, 4])
def test_a_bot_is_told_the_same_as_by_the_referee(tmp_path, monkeypatch, players):
    refereed, local = tmp_path / "refereed", tmp_path / "local"
    refereed.mkdir()
    local.mkdir()
    (tmp_path / "recorder.py").write_text(RECORDER)
    flags = ("--matches", 6, "--players", players, "--rounds-to-win", 2, "--black-hand", "--seed", 7)
    bots = ("a=recorder.py", "b=house:random", "--env", f"a:RECORDS={refereed}")
    duel = json.loads(brisca("duel", *bots, *flags, "--json", cwd=tmp_path).stdout)["duel"]

    monkeypatch.setenv("RECORDS", str(local))
    exec(RECORDER, module := {"__name__": "recorder"})
    rules = Rules(players, 2, black_hand=True)
    outcome = play(module["Recorder"], random.choose, matches=6, seed=7, rules=rules)

    def records(folder):
        return {file.name: file.read_text() for file in folder.iterdir()}

    assert len(records(local)) == 3 * players
    assert records(local) == records(refereed)
    assert outcome.won == duel["pairs"][1] + 2 * duel["pairs"][2] == 6 - outcome.lost
    assert outcome.elo == pytest.approx(duel["elo"], abs=0.1)


def test_the_outcome_is_from_the_first_bots_side():
    ahead = play(greedy.choose, random.choose, matches=99, seed=1, rules=Rules(rounds_to_win=1))
    assert ahead.won + ahead.lost == 100
    assert 0 < ahead.elo_low < ahead.elo < ahead.elo_high
    assert play(random.choose, greedy.choose, seed=1, rules=Rules(rounds_to_win=1)).elo_high < 0


def test_an_exception_reaches_the_caller_with_its_traceback_and_its_turn():
    def broken(turn):
        return turn.hand[7]

    with pytest.raises(IndexError) as caught:
        play(random.choose, broken)
    told = "".join(traceback.format_exception(caught.value))
    assert "turn.hand[7]" in told and "bot b in match 1-2-1a, at <Turn of seat 1" in told


@pytest.mark.parametrize("choice", [None, "1o", Card.OROS_1])
def test_a_wrong_move_raises(choice):
    with pytest.raises(IllegalAction):
        play(lambda turn: choice, random.choose, seed=1)


class Idle(Bot):
    pass


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"a": "house:random"}, "takes a function"),
        ({"b": Idle}, "needs a method choose"),
        ({"matches": 0}, "from 1 to"),
        ({"rules": {"players": 4}}, "must be a Rules"),
    ],
)
def test_a_wrong_argument_is_refused(arguments, cause):
    with pytest.raises(UsageError, match=cause):
        play(**{"a": random.choose, "b": random.choose, **arguments})


@quick
@given(any_rules, seeds)
def test_a_round_gives_the_turn_that_the_referee_would_send(rules, seed):
    for match in random_play(rules, seed):
        turn, sent = Turn.from_round(match.round, 5), live_turn(match, 5)
        assert turn.message.observation == sent.message.observation
        assert pickle.loads(pickle.dumps(turn)).view == sent.view
        assert turn.rng.random() == sent.rng.random()
    with pytest.raises(ValueError, match="the round is over"):
        Turn.from_round(match.round)


@pytest.mark.parametrize("house", [random, greedy, heuristic, expert])
def test_a_house_bot_plays_out_a_sample(house):
    position = live_turn(next(random_play(Rules(), 0))).sample()
    while position.result is None:
        position.apply(house.choose(Turn.from_round(position)))
    assert sum(position.points) == 120
