"""Plays many rounds at once in NumPy, with every rule option.

Cards and actions are the encoder's indexes, so trump is suit 0. A set of cards is a bit mask. The rules come
from `brisca.evaluation.array_rules`.
"""

from __future__ import annotations

import copy
from collections.abc import Sequence
from random import Random
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from brisca.evaluation import hidden
from brisca.evaluation.array_rules import (
    BEATS,
    BLACK_HAND_CARDS,
    NONE,
    POINTS,
    SUIT,
    SWAP,
    Ints,
    card_to_exchange,
    drawing_seat,
    final_margin,
    index,
)
from brisca.rules import IllegalAction, Round, Rules, View, winning_index
from brisca.rules.round import HAND_SIZE
from brisca_bot.rl import layout
from brisca_bot.rl.layout import ACTIONS, BLACK_HAND, EXCHANGE, FEATURES

if TYPE_CHECKING:
    from brisca_bot import Turn

Seed = np.random.Generator | int | None

_MOST_ROUNDS = 10_000_000
# The next three tables have an extra last row, which is the one that the index NONE selects.
_BIT = np.append(1 << np.arange(ACTIONS, dtype=np.int64), 0)
_POINTS = np.append(POINTS, [0, 0, 0])
_TAKES = np.zeros((ACTIONS + 1, ACTIONS + 1), np.bool_)
"""Whether an action takes the trick, indexed by the card that is winning it and then by the action."""
_TAKES[:40, :40], _TAKES[NONE, :40] = BEATS.T, True
_ACTION_OF_BIT = np.zeros(67, np.int64)
"""Turns a single bit into its position, when indexed by the bit's value modulo 67.

This works because no two powers of two below 2**66 leave the same remainder.
"""
_ACTION_OF_BIT[_BIT[:ACTIONS] % 67] = range(ACTIONS)


class Simulator:
    """Many rounds of Brisca, stored as NumPy arrays, in each of which `step` makes one move at a time.

    Make a simulator with `deal`, `sample` or `from_rounds`. The first axis of each array is the round. You
    may read the arrays freely, but change them only through `step`.

    >>> rounds, rng = Simulator.deal(1000, rng=1), np.random.default_rng(1)
    >>> while not rounds.over.all():
    ...     rounds.step(rounds.random_actions(rng))
    >>> set(rounds.points.sum(axis=1).tolist())
    {120}
    """

    def __init__(self, count: int, rules: Rules) -> None:
        """Make rounds that have no cards in them yet."""
        _check_count(count)
        self.rules = rules
        self.to_move = np.zeros(count, np.int64)
        self.best: Ints = np.full(count, NONE)
        """The card that is winning the trick on the table, or -1 if the table is empty."""
        self.points = np.zeros((count, 2), np.int64)
        """The card points that each side has taken so far, indexed by round and side."""
        self.stock_size = np.zeros(count, np.int64)
        self.winning_side = np.full(count, NONE)
        """The side that won the round, or -1 until the round is over."""
        self._hands = np.zeros((count, rules.players), np.int64)
        self._stock = np.zeros((count, 40), np.int8)
        """The stock's cards. They are drawn from the end, so the face-up card is the first."""
        self._played = np.zeros(count, np.int64)
        """The set of cards that are in finished tricks or on the table."""
        self._shown = np.zeros(count, np.int64)
        """A bit mask, for each round, of the cards that are or have been face up under the stock."""
        self._table = np.zeros((count, rules.players + 1), np.int8)
        self._on_table = np.zeros(count, np.int64)
        self._best_seat = np.zeros(count, np.int64)
        self._stake = np.zeros(count, np.int64)
        """The total points of the cards in the trick that is being played, for each round."""
        self._winners = np.zeros(count, np.int64)
        """A bit mask, for each round, in which bit `s` is set if seat `s` has won a trick."""
        self._just_exchanged = np.zeros(count, np.bool_)
        self._legal = np.zeros(count, np.int64)
        self._rounds_won = (0, 0)

    @classmethod
    def deal(cls, count: int, rules: Rules | None = None, rng: Seed = None) -> Self:
        """Deal new rounds, each with a random dealer. `rng` is a NumPy generator, or a seed for one."""
        self, rng = cls(count, rules or Rules()), np.random.default_rng(rng)
        players = self.rules.players
        left = 40 - HAND_SIZE * players
        decks = rng.permuted(np.tile(np.arange(40), (count, 1)), axis=1)
        decks = (decks - 10 * SUIT[decks[:, :1]]) % 40
        self._stock[:], self.stock_size[:], self._shown = decks, left, _BIT[decks[:, 0]]
        self._hands[:] = _BIT[decks[:, left:]].reshape(count, players, HAND_SIZE).sum(axis=2)
        self.to_move[:] = rng.integers(players, size=count)
        self._find_legal()
        return self

    @classmethod
    def from_rounds(cls, rounds: Sequence[Round]) -> Self:
        """Make a simulator with copies of these positions, which must all have the same rules."""
        if len({position.rules for position in rounds}) != 1:
            raise ValueError("a simulator needs at least one round, and the same rules in all")
        self = cls(len(rounds), rounds[0].rules)
        for row, position in enumerate(rounds):
            self._load(row, position)
        self._find_legal()
        return self

    def _load(self, row: int, position: Round) -> None:
        trump, table, seat = position.trump, position.table, position.to_move

        def mask(cards: Any) -> int:
            return sum({1 << index(card, trump) for card in cards})

        self.to_move[row], self.points[row] = seat, position.points
        self._hands[row] = [mask(hand) for hand in position.hands]
        self.stock_size[row] = size = len(position.stock)
        self._stock[row, :size] = [index(card, trump) for card in position.stock]
        self._played[row] = mask(table) + sum(mask(trick.cards) for trick in position.tricks)
        self._shown[row] = mask([position.face_up, *(made.taken for made in position.exchanges)])
        self._winners[row] = sum({1 << trick.winning_seat for trick in position.tricks})
        self._just_exchanged[row] = position.exchanged_this_trick(seat)
        if table:
            winning = winning_index(table, trump)
            self._table[row, : len(table)] = [index(card, trump) for card in table]
            self._on_table[row], self._stake[row] = len(table), sum(card.points for card in table)
            self.best[row] = index(table[winning], trump)
            self._best_seat[row] = (position.leader + winning) % self.rules.players
        if position.result:
            self.winning_side[row] = position.result.winning_side

    @classmethod
    def sample(cls, turn: Turn | View, count: int, rng: Seed = None) -> Self:
        """Draw full positions that agree with all that the seat knows.

        Every such position is equally likely.

        If `rng` is not given, the draws follow from the turn's own generator.
        """
        view = turn if isinstance(turn, View) else turn.view
        if rng is None and not isinstance(turn, View):
            rng = turn.rng.getrandbits(64)
        self = cls.from_rounds([hidden.sample(view, Random(0))]).repeat(count)
        unseen = np.array([index(card, view.trump) for card in hidden.unseen(view)], np.int64)
        orders = np.random.default_rng(rng).permuted(np.tile(unseen, (count, 1)), axis=1)
        used = max(view.stock_size - 1, 0)
        self._stock[:, 1 : 1 + used] = orders[:, :used]
        for hand in self._hands.T:
            guessed = int(hand[0] & _BIT[unseen].sum())
            hand += _BIT[orders[:, used : used + guessed.bit_count()]].sum(axis=1) - guessed
            used += guessed.bit_count()
        self._rounds_won = view.rounds_won
        self._find_legal()
        return self

    def repeat(self, times: int) -> Self:
        """Make a new simulator in which each round appears `times` times in a row. `repeat(1)` is a copy."""
        _check_count(times * len(self))
        twin = copy.copy(self)
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray):
                setattr(twin, name, value.repeat(times, axis=0))
        return twin

    def __len__(self) -> int:
        return len(self.to_move)

    @property
    def over(self) -> NDArray[np.bool_]:
        return self.winning_side >= 0

    def action_mask(self) -> NDArray[np.int8]:
        """Return a row for each round, with 1 at each legal action. A finished round's row is all 0."""
        return _unpacked(self._legal, ACTIONS)

    def random_actions(self, rng: np.random.Generator) -> Ints:
        """Draw a legal action for each round. All of a round's legal actions are equally likely."""
        rest, choices = self._legal, np.zeros(len(self), np.int8)
        rests = []
        while rest.any():
            rests.append(rest)
            choices += rest != 0
            rest = rest & (rest - 1)
        skipped = (rng.random(len(self)) * choices).astype(np.int64)
        rest = np.stack([*rests, rest]).ravel().take(skipped * len(self) + np.arange(len(self)))
        return _ACTION_OF_BIT.take((rest & -rest) % 67)

    def encode(self) -> NDArray[np.float32]:
        """Return the row that `brisca_bot.rl.encode` gives for the seat to move, for each round.

        No hidden card affects it.
        """
        rows, seat, rules = np.arange(len(self)), self.to_move, self.rules
        planes = {
            layout.HAND: self._hands[rows, seat],
            layout.FACE_UP: _BIT[self._stock[:, 0]] * (self.stock_size > 0),
            layout.PLAYED: self._played.copy(),
        }
        for step in range(rules.players - 1):
            place = self._on_table - 1 - step
            planes[layout.TABLE + 40 * step] = lying = _BIT[self._table[rows, place]] * (place >= 0)
            planes[layout.PLAYED] -= lying
            other = (seat + 1 + step) % rules.players
            planes[layout.KNOWN + 40 * step] = self._hands[rows, other] & self._shown
        array = np.zeros((len(self), FEATURES), np.float32)
        for start, cards in planes.items():
            array[:, start : start + 40] = _unpacked(cards, 40)
        side, rounds_won = seat % 2, np.array(self._rounds_won)
        numbers = layout.numbers(
            rules,
            points=(self.points[rows, side], self.points[rows, 1 - side]),
            stock_size=self.stock_size,
            rounds_won=(rounds_won[side], rounds_won[1 - side]),
            leads=self._on_table == 0,
            has_won=self._winners >> seat & 1,
        )
        for column, number in enumerate(numbers, layout.NUMBERS):
            array[:, column] = number
        return array

    def step(self, actions: ArrayLike) -> None:
        """Make one move in each round that is not over, or raise IllegalAction and change nothing."""
        actions = self._checked(actions)
        seat, rows = self.to_move, np.arange(len(self))
        plays = (actions >= 0) & (actions < EXCHANGE)
        card = _BIT.take(actions) * plays
        self._hands.ravel()[rows * self.rules.players + seat] -= card
        self._played |= card
        self._table.ravel()[rows * (self.rules.players + 1) + self._on_table] = actions
        takes = _TAKES.ravel().take(self.best % len(_TAKES) * len(_TAKES) + actions % len(_TAKES))
        self.best = np.where(takes, actions, self.best)
        self._best_seat = np.where(takes, seat, self._best_seat)
        self._stake += _POINTS.take(actions)
        self._on_table += plays
        self.to_move = (seat + plays) & (self.rules.players - 1)
        self._just_exchanged = actions == EXCHANGE
        self._exchange(np.flatnonzero(self._just_exchanged))
        shown = np.flatnonzero(actions == BLACK_HAND)
        self.winning_side[shown] = seat[shown] % 2
        self._finish_tricks(np.flatnonzero(self._on_table == self.rules.players))
        self._find_legal()

    def _checked(self, given: ArrayLike) -> Ints:
        """Check the caller's actions and return them, with -1 for each round that is over."""
        actions = np.asarray(given)
        if actions.shape != self.to_move.shape or actions.dtype.kind not in "iu":
            raise ValueError(
                f"step takes {len(self)} whole numbers, one for each round, "
                f"not an array of {actions.dtype} with the shape {actions.shape}"
            )
        going = self.winning_side < 0
        kept = np.where(going & (actions >= 0) & (actions < ACTIONS), actions.astype(np.int64), NONE)
        wrong = going & (_BIT.take(kept) & self._legal == 0)
        if wrong.any():
            row = wrong.argmax()
            allowed = np.flatnonzero(self.action_mask()[row]).tolist()
            raise IllegalAction(
                f"chose action {actions[row]} in round {row}, but its mask allows only {allowed}"
            )
        return kept

    def _exchange(self, rows: Ints) -> None:
        taken = self._stock[rows, 0]
        self._stock[rows, 0] = given = SWAP[taken]
        self._hands[rows, self.to_move[rows]] += _BIT[taken] - _BIT[given]
        self._shown[rows] |= _BIT[given]

    def _finish_tricks(self, rows: Ints) -> None:
        players, winner = self.rules.players, self._best_seat[rows]
        self.points.ravel()[2 * rows + (winner & 1)] += self._stake[rows]
        self._winners[rows] |= 1 << winner
        self.to_move[rows], self.best[rows], self._stake[rows], self._on_table[rows] = winner, NONE, 0, 0

        drawing = rows[self.stock_size[rows] > 0]
        first, top = self.to_move[drawing], 40 * drawing + self.stock_size[drawing] - 1
        for place in range(players):
            drawn = _BIT.take(self._stock.ravel().take(top - place))
            self._hands.ravel()[players * drawing + drawing_seat(first, place, players)] += drawn
        self.stock_size[drawing] -= players

        ended = rows[self._played[rows] == 2**40 - 1]
        self.winning_side[ended] = final_margin(self.points[ended], self.to_move[ended]) < 0

    def _find_legal(self) -> None:
        seat = self.to_move
        legal = hand = self._hands.ravel().take(np.arange(len(self)) * self.rules.players + seat)
        if self.rules.exchange:
            has_won = self._winners >> seat & 1 != 0
            given = card_to_exchange(self._stock[:, 0], has_won, self.stock_size > 0)
            allowed = (hand & _BIT.take(given) != 0) & ~self._just_exchanged
            legal = legal | allowed * _BIT[EXCHANGE]
        if self.rules.black_hand:
            legal = legal | (hand == BLACK_HAND_CARDS) * _BIT[BLACK_HAND]
        self._legal = legal * (self.winning_side < 0)


def _check_count(count: int) -> None:
    if not 1 <= count <= _MOST_ROUNDS:
        raise ValueError(f"a simulator holds 1 to {_MOST_ROUNDS:,} rounds, not {count}")


def _unpacked(masks: Ints, width: int) -> NDArray[np.int8]:
    octets = masks.astype("<i8").view(np.uint8).reshape(-1, 8)
    return np.unpackbits(octets, axis=1, count=width, bitorder="little").view(np.int8)
