"""Matches between functions, as replays, with no referee."""

import hashlib
from random import Random

from brisca.match.scoresheet import Scoresheet
from brisca.match.settings import MatchSettings, ScheduledMatch
from brisca.rules import Action, ActionKind, Match, Rules, beats
from brisca.v1 import match_pb2
from brisca.v1.replay_pb2 import Replay
from brisca_bot.house import heuristic
from tests.kit.positions import live_turn

ONE_ROUND = Rules(rounds_to_win=1)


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


def _with_habit(cards_for):
    def choose(turn):
        cards = cards_for(turn) if turn.stock_size else []
        return Action.play(min(cards, key=lambda card: card.strength)) if cards else heuristic.choose(turn)

    return choose


def _plain(turn, least=0):
    return [card for card in turn.hand if card.suit != turn.trump and card.points >= least]


def _trumps(turn):
    return [card for card in turn.hand if card.suit == turn.trump]


def _losing(turn, cards):
    return [card for card in cards if turn.table and not beats(card, turn.table[0], turn.trump)]


def _never_exchanges(turn):
    plays = tuple(action for action in turn.legal_actions if action.kind == ActionKind.PLAY)
    turn.legal_actions = plays
    return heuristic.choose(turn)


HABITS = {
    "leads a 1 or 3 of a plain suit while the stock lasts": _with_habit(
        lambda turn: [] if turn.table else _plain(turn, 10)
    ),
    "leads a lesser trump while the stock lasts": _with_habit(
        lambda turn: [] if turn.table else [card for card in _trumps(turn) if card.points < 10]
    ),
    "takes a trick of no points with a lesser trump, where it should let it go": _with_habit(
        lambda turn: [
            card for card in _trumps(turn) if turn.table and not turn.table[0].points and card.points < 10
        ]
    ),
    "throws a 1 or 3 of a plain suit to a trick that it loses": _with_habit(
        lambda turn: _losing(turn, _plain(turn, 10))
    ),
    "lets a trick of a few points go that it should take": _with_habit(
        lambda turn: _losing(turn, turn.hand) if turn.table and 0 < turn.table[0].points < 10 else []
    ),
    "does not exchange for the face-up card": _never_exchanges,
}
"""house:heuristic with one bad habit, by the review's words for it."""
