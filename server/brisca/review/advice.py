"""Finds changes to a bot's play that would make it stronger, and measures how much each would help.

The deals are split into two halves. A change is chosen on one half and measured on the other, so that a
change which only fits the first half by luck is not reported as a gain.
"""

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from brisca.evaluation.judge import loses_exchange
from brisca.review import changes
from brisca.review.changes import Change
from brisca.review.moves import JudgedMove
from brisca.review.search import Rule, RuleSearch
from brisca.review.turn_table import TurnTable
from brisca.review.vocabulary import FOLLOWING, LEADING, WHILE_THE_STOCK_LASTS
from brisca.rules import BLACK_HAND, Action, ActionKind
from brisca.v1.replay_pb2 import Replay

_MOST_CHANGES_OF_CARD = 6
_MOST_REJECTED = 6
_EXAMPLES = 3
_STANDARD_ERRORS = 2.5
"""A change to a bot's play is recommended only if its measured benefit is this many standard errors above
zero.
"""
_LEAST_GAIN = 0.003
"""A change to a bot's play is recommended only if it raises the share of rounds won by at least this much.

A smaller rise is within the error of the neural network that rates the moves.
"""
_LEAST_DEALS = 10
"""The fewest different deals of cards on which the benefit of a change to a bot's play may be measured.

With fewer, the standard error of the measurement is unreliable.
"""


class Advice(NamedTuple):
    """One recommended change to a bot's play, with figures that say how much it would help.

    The figures are measured on deals that were not used to choose the change.
    """

    change: Change
    gain: float
    """The estimated rise in the share of rounds that the bot would win, where 0.01 is one percentage point.

    The turns on which the advised move is worse than the bot's own move are included.
    """
    better_in: float
    """Among the bot's moves that this advice would replace, the share in which the advised move is the better
    one.
    """
    times_a_round: float
    """The average number of the bot's moves per round that this advice would change."""
    cost: float
    """The average chance of winning the round that the bot lost with each move that this advice replaces.

    The loss is measured against the best legal move, and runs from 0 to 1.
    """
    examples: list[JudgedMove]
    """A few of the bot's moves that this advice would improve the most.

    In each of them, `better` is the advised move, and `cost` is how much that move would have raised the
    chance of winning the round.
    """

    def to_json(self) -> dict[str, Any]:
        return {
            "text": self.change.text,
            "code": self.change.code,
            "gain": round(self.gain, 5),
            "better_in": round(self.better_in, 4),
            "times_a_round": round(self.times_a_round, 4),
            "cost": round(self.cost, 4),
            "given_away": round(self.cost * self.times_a_round, 5),
            "exact": self.change == changes.ENDGAME,
            "examples": [move.to_json() for move in self.examples],
        }


class _Effect(NamedTuple):
    """The effect that a proposed change to a bot's play would have had on one of its moves.

    `advised` is the move that the bot would have made instead, and `gain` is how much that would have raised
    its chance of winning the round.
    """

    move: JudgedMove
    advised: Action
    gain: float


class _Halves:
    """Splits a bot's matches into two sets: one for finding advice on its play, and one for testing that
    advice.

    Matches that were dealt the same cards are always in the same set.
    """

    def __init__(self, replays: Sequence[Replay]) -> None:
        measured = set(sorted({replay.deal_key for replay in replays})[1::2])
        self._rounds = dict.fromkeys(sorted(measured), 0)
        """The number of rounds played on each deal that is set aside for testing advice, keyed by the seed of
        its shuffle.
        """
        for replay in replays:
            if replay.deal_key in measured:
                self._rounds[replay.deal_key] += len(replay.rounds)

    def is_measured(self, move: JudgedMove) -> bool:
        return move.deal_key in self._rounds

    def advice(self, change: Change, effects: Iterable[_Effect]) -> Advice | None:
        """Return the advice to make `change` to a bot's play, or None if it does not clearly raise the share
        of rounds won.

        `effects` has an item for each of the bot's moves that would be different. Only moves from the matches
        that were set aside for testing, and so were not used to find the change, are counted.
        """
        measured = [effect for effect in effects if self.is_measured(effect.move)]
        if not measured or len(self._rounds) < _LEAST_DEALS:
            return None
        by_deal = dict.fromkeys(self._rounds, 0.0)
        for effect in measured:
            by_deal[effect.move.deal_key] += effect.gain
        gains, rounds = np.array([*by_deal.values()]), np.array([*self._rounds.values()])
        total = int(rounds.sum())
        gain = float(gains.sum()) / total
        error = float((gains - gain * rounds).std(ddof=1) * len(gains) ** 0.5) / total
        if gain < max(_STANDARD_ERRORS * error, _LEAST_GAIN):
            return None
        best = heapq.nlargest(_EXAMPLES, measured, key=lambda effect: effect.gain)
        return Advice(
            change,
            gain,
            better_in=fmean(effect.gain > 0 for effect in measured),
            times_a_round=len(measured) / total,
            cost=fmean(effect.move.cost for effect in measured),
            examples=[move._replace(better=new, cost=gain) for move, new, gain in best if gain > 0],
        )


def find_advice(replays: Sequence[Replay], moves: Sequence[JudgedMove]) -> list[Advice]:
    """Return the recommended changes for the bot that made `moves` in `replays`.

    Each comes with code. The list is in the order in which the author should paste that code into the bot.
    """
    halves = _Halves(replays)
    fixed = [halves.advice(change, filter(None, map(effect, moves))) for change, effect in _FIXED.items()]
    by_gain = sorted(filter(None, fixed), key=lambda advice: -advice.gain)
    # A fixed change shares no turn with a change of card, so it can stand anywhere among those.
    return list(heapq.merge(_changes_of_card(halves, moves), by_gain, key=lambda advice: -advice.gain))


def _allows_only_plays(move: JudgedMove) -> bool:
    return move.view.legal_actions[-1].kind == ActionKind.PLAY


def _changes_of_card(halves: _Halves, moves: Sequence[JudgedMove]) -> Iterator[Advice]:
    # With two players the endgame has an exact answer, which no rule should take the place of.
    always = [WHILE_THE_STOCK_LASTS] if any(move.view.rules.players == 2 for move in moves) else []
    plays = [move for move in moves if _allows_only_plays(move) and (move.view.stock_size or not always)]
    searches = []
    for situation in (LEADING, FOLLOWING):
        if its := [move for move in plays if bool(move.view.table) == (situation == FOLLOWING)]:
            searched = np.array([not halves.is_measured(move) for move in its])
            searches.append(RuleSearch(TurnTable(situation, its), searched))
    adopted = rejected = 0
    while searches and adopted < _MOST_CHANGES_OF_CARD and rejected < _MOST_REJECTED:
        search = max(searches, key=lambda search: search.score)
        if search.score <= 0:
            return
        rule, table = search.best, search.table
        conditions = [table.situation, *always, *(table.conditions[number] for number in rule.conditions)]
        change = changes.change_of_card(
            conditions, table.kinds[rule.choice // 2], highest=rule.choice % 2 == 1
        )
        if advice := halves.advice(change, _effects_of_rule(search, rule)):
            adopted += 1
            search.adopt(rule)
            yield advice
        else:
            rejected += 1
            search.reject(rule)


def _effects_of_rule(search: RuleSearch, rule: Rule) -> Iterator[_Effect]:
    for row in np.flatnonzero(search.changed_turns(rule)).tolist():
        move = search.table.moves[row]
        advised = move.view.legal_actions[search.table.picks[row, rule.choice]]
        yield _Effect(move, advised, move.chances[advised] - move.chances[move.played])


def _effect_of_solving(move: JudgedMove) -> _Effect | None:
    """Return what the bot would have gained on this move by using the exact endgame solver.

    Return None if the solver does not apply to the turn, or if the bot's own card was already as good as the
    solver's.
    """
    is_changed = move.exact and move.cost > 0 and _allows_only_plays(move)
    return _Effect(move, move.better, move.cost) if is_changed else None


def _effect_of_showing(move: JudgedMove) -> _Effect | None:
    is_changed = BLACK_HAND in move.chances and move.played != BLACK_HAND
    return _Effect(move, BLACK_HAND, 1 - move.chances[move.played]) if is_changed else None


def _effect_of_exchanging(move: JudgedMove) -> _Effect | None:
    """Return what the bot would have gained by exchanging a low trump for the face-up card on this turn.

    Return None unless the bot's actual move gave up its last chance to exchange, because until then it could
    still have done so later.
    """
    exchange = next((action for action in move.chances if action.kind == ActionKind.EXCHANGE), None)
    card = move.played.card
    if not exchange or not card or move.played == exchange or not loses_exchange(move.view, exchange, card):
        return None
    plays = {action.card: chance for action, chance in move.chances.items() if action.kind == ActionKind.PLAY}
    if card != exchange.card:
        return _Effect(move, exchange, move.chances[exchange] - max(plays.values()))
    # The bot played the very trump that it could have given. It would have to play another card instead.
    return _Effect(move, exchange, max(plays[other] for other in plays if other != card) - plays[card])


_FIXED: dict[Change, Callable[[JudgedMove], _Effect | None]] = {
    changes.ENDGAME: _effect_of_solving,
    changes.BLACK_HAND: _effect_of_showing,
    changes.EXCHANGE: _effect_of_exchanging,
}
"""The three ready-made pieces of advice: solve the endgame, show the Black Hand, and exchange.

Each maps to a function that returns what the advice would have gained on one of the bot's moves, or None if
it would not have changed that move.
"""
