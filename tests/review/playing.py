"""Matches between functions, as replays, with no referee."""

import hashlib
import re
import textwrap
from pathlib import Path
from random import Random

from brisca.match.scoresheet import Scoresheet
from brisca.match.settings import MatchSettings, ScheduledMatch
from brisca.rules import ActionKind, Match, Rules
from brisca.v1 import match_pb2
from brisca.v1.replay_pb2 import Replay
from brisca_bot.choices import action_of
from brisca_bot.house import heuristic
from tests.kit.positions import live_turn

ONE_ROUND = Rules(rounds_to_win=1)
STARTER = (Path(__file__).parents[2] / "clients/python/template/bot.py").read_text(encoding="utf-8")


def replay_of(bots, rules, deal, leg=0, seed=""):
    """`bots` are "a" and "b", which has side 0 in every other match. One resigns by choosing None."""
    names = ("a", "b")[:: -1 if (leg or deal) % 2 else 1]
    key = hashlib.sha256(f"{seed}{deal}".encode()).hexdigest()
    scheduled = ScheduledMatch(f"1-2-{deal}{' ab'[leg].strip()}", names, key, f"1-2-{deal}", leg)
    match, sheet = Match(rules, key), Scoresheet(MatchSettings("test", rules), scheduled)
    while match.winning_side is None:
        seat = match.round.to_move
        action = bots[names[seat % 2]](live_turn(match, 4 * deal + seat))
        if action is None:
            sheet.end_round(None)
            return Replay.FromString(
                sheet.finish(match_pb2.MATCH_ENDING_FORFEIT, 1 - seat % 2, match.rounds_won).replay
            )
        sheet.move(seat, action, 0, "")
        if played := match.apply(action):
            sheet.end_round(played.result)
    return Replay.FromString(
        sheet.finish(match_pb2.MATCH_ENDING_PLAYED, match.winning_side, match.rounds_won).replay
    )


def replays_of(a, b, matches, rules=ONE_ROUND, *, duplicate=False, seed=""):
    places = [
        (number // 2 + 1, number % 2 + 1) if duplicate else (number + 1, 0) for number in range(matches)
    ]
    return [replay_of({"a": a, "b": b}, rules, deal, leg, seed) for deal, leg in places]


def noisy(choose, share):
    def sometimes(turn):
        dice = Random(f"{turn.seed} {turn.round} {len(turn.tricks)}")
        plays = [action for action in turn.legal_actions if action.kind == ActionKind.PLAY]
        return dice.choice(plays) if dice.random() < share else choose(turn)

    return sometimes


def resigning(turn):
    """It gives up a round in which it has fallen far behind."""
    behind = turn.points[1 - turn.seat % 2] - turn.points[turn.seat % 2]
    return None if behind > 25 else heuristic.choose(turn)


def never_exchanging(turn):
    turn.legal_actions = tuple(action for action in turn.legal_actions if action.kind == ActionKind.PLAY)
    return heuristic.choose(turn)


def bot_from(source, advice=()):
    """The function `choose` of a bot's source, with the code of this advice pasted at its top."""
    code = textwrap.indent("".join(one.change.code for one in advice), "    ")
    pasted, count = re.subn(r"(?m)^def choose\(turn.*:\n", lambda line: line[0] + code, source)
    assert count == 1
    names = {"__name__": "pasted"}
    exec(pasted, names)
    return lambda turn: action_of(names["choose"](turn))


def calling(choose, advice=()):
    """Like `bot_from`, for a bot that is a function and has no source of its own to paste into."""
    code = textwrap.indent("".join(one.change.code for one in advice), "    ")
    names = {"old_choose": choose}
    exec(f"def choose(turn):\n{code}    return old_choose(turn)", names)
    return lambda turn: action_of(names["choose"](turn))
