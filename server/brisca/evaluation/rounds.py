"""Plays many rounds at once in NumPy, for training and for playouts.

The rules and the numbering of the cards are those of `array_rules.py`. All the rounds of a batch are at the
same move of the same trick. A seat exchanges its low trump for the face-up card whenever it may, and the
optional Black Hand rule, by which three high trumps win at once, is left out. Tests check that everything
else agrees with `brisca.rules`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from brisca.evaluation.array_rules import (
    BEATS,
    BIT,
    POINTS,
    SUIT,
    Floats,
    Ints,
    card_to_exchange,
    drawing_seat,
    final_margin,
    index,
)
from brisca.evaluation.hidden import known
from brisca.rules import DECK, Card, Suit, View, winning_index
from brisca.rules.round import HAND_SIZE

KIND = np.array([0] * 7 + [1] * 3 + ([2] * 5 + [3] * 3 + [4] * 2) * 3)
"""Each card's kind, from 0 to 4: a low trump, a high trump, a card with no points, a picture, or a 1 or 3."""
KINDS = 5
HABITS = 5 * KINDS
SIGNS = HABITS + 4 * KINDS + 4
"""The length of the vector that records which kinds of play a seat has made, as clues to its hidden cards.

A kind of play combines the kind of card with whether it led, took or left the trick. The vector has an entry
for each kind of play, separate entries for plays made while the partner was winning the trick, and an entry
for each suit in which the seat can leave a trick to its opponents.
"""
_FADE = np.float32(0.6)
_SIGN_FADE = np.float32(0.5)


@dataclass(slots=True)
class Rounds:
    """Many rounds of Brisca that are played in step, stored as NumPy arrays with one row for each round."""

    players: int
    trick: int
    """The number of tricks that are finished."""
    on_table: int
    exchange: NDArray[np.bool_]
    hands: Ints
    """The cards in each hand, indexed by round, seat and slot.

    Only the first `hand_size` of the three slots count.
    """
    stock: Ints
    """Every card that has been or will be drawn, in order of drawing, so the face-up card is the last."""
    played: Ints
    shown: Ints
    """The cards that everyone saw each seat pick up, as bit masks."""
    has_won: NDArray[np.bool_]
    points: Ints
    leader: Ints
    best: Ints
    best_seat: Ints
    stake: Ints
    """The points in the trick that is on the table."""
    habits: Floats
    """The number of times that each side has made each kind of play, such as leading a low trump.

    The array is indexed by round, side and kind of play. The neural network uses these counts as clues to the
    side's cards and to its skill.
    """
    recent: Floats
    """A weighted count of each kind of play, such as leading a low trump, in which older plays count less.

    The array is indexed by round, side and kind of play.
    """
    passed: Floats
    """A measure of how recently each side played to a trick without beating its best card.

    The array is indexed by round, side and the suit of that best card, and its values fade as play goes on. A
    high value suggests that the side holds neither the 1 nor the 3 of the suit.
    """
    signs: Floats = field(default_factory=lambda: np.zeros(0, np.float32))
    """A measure of how recently each seat made each kind of play, such as leading a low trump.

    The array is indexed by round, seat and kind of play, and the neural network uses it as a clue to the
    seat's cards. The last axis is empty in a two-player game, because the counts that are kept for each side
    then already describe a single seat.
    """

    def __post_init__(self) -> None:
        if not len(self.signs):
            self.signs = np.zeros((len(self.hands), self.players, SIGNS * (self.players == 4)), np.float32)

    @classmethod
    def deal(cls, decks: Ints, players: int, leader: Ints, exchange: NDArray[np.bool_]) -> Self:
        """Start a round from each deck.

        A deck lists the hands in seat order and then the stock, whose last card must be of suit 0.
        """
        count, dealt = len(decks), HAND_SIZE * players
        return cls(
            players=players,
            trick=0,
            on_table=0,
            exchange=exchange,
            hands=decks[:, :dealt].reshape(count, players, HAND_SIZE).copy(),
            stock=decks[:, dealt:].copy(),
            played=np.zeros(count, np.int64),
            shown=np.zeros((count, players), np.int64),
            has_won=np.zeros((count, players), np.bool_),
            points=np.zeros((count, 2), np.int64),
            leader=leader,
            best=np.zeros(count, np.int64),
            best_seat=leader,
            stake=np.zeros(count, np.int64),
            habits=np.zeros((count, 2, HABITS), np.float32),
            recent=np.zeros((count, 2, HABITS), np.float32),
            passed=np.zeros((count, 2, 4), np.float32),
        )

    @classmethod
    def seen_from(cls, view: View) -> Self:
        """Return a `Rounds` that holds the single position in `view`.

        Call `imagine` on it to fill in the hidden cards.
        """
        players, trump = view.rules.players, view.trump
        blank = np.zeros((1, len(DECK)), np.int64)
        self = cls.deal(blank, players, np.array([view.leader]), np.array([view.rules.exchange]))
        self.trick, self.on_table = len(view.tricks), len(view.table)
        self.stock[0, -1] = view.face_up.strength
        self.points[0] = view.points
        self.has_won[0, [trick.winning_seat for trick in view.tricks]] = True
        for seat, cards in enumerate(known(view)):
            self.hands[0, seat, : len(cards)] = [index(card, trump) for card in cards]
        for made in view.exchanges:
            self.shown[0, made.seat] |= BIT[made.taken.strength]
        if not view.stock_size:
            self.shown[0, (view.tricks[self.draws - 1].winning_seat - 1) % players] |= BIT[self.stock[0, -1]]
        if view.table:
            winning = winning_index(view.table, trump)
            self.best[0] = index(view.table[winning], trump)
            self.best_seat = (self.leader + winning) % players
            self.stake[0] = sum(card.points for card in view.table)
        self._recall([*(trick[:2] for trick in view.tricks), (view.leader, view.table)], trump)
        return self

    def _recall(self, tricks: Iterable[tuple[int, tuple[Card, ...]]], trump: Suit) -> None:
        plays: tuple[list[Any], list[Any]] = ([], [])
        for leader, cards in tricks:
            best = stake = best_place = 0
            for place, card in enumerate(index(card, trump) for card in cards):
                seat = (leader + place) % self.players
                plays[seat % 2].append((card, best, stake, place, best_place, seat))
                if place == 0 or BEATS[card, best]:
                    best, best_place = card, place
                stake += cards[place].points
        for side in (0, 1):
            if plays[side]:
                made, bests, stakes, places, best_places, seats = np.array(plays[side]).T
                habit, passed = _habit(made, bests, stakes, places > 0)
                faded = _FADE ** np.arange(len(made))[::-1]
                self.habits[0, side] = np.bincount(habit, minlength=HABITS)
                self.recent[0, side] = np.bincount(habit, faded, minlength=HABITS)
                self.passed[0, side] = np.bincount(SUIT[bests], faded * passed, minlength=4)
                self.played |= BIT[made].sum()
                if self.players == 4:
                    signs = _signs(habit, passed, bests, places - best_places == 2)
                    for seat in (side, side + 2):
                        own = signs[seats == seat]
                        self.signs[0, seat] = _SIGN_FADE ** np.arange(len(own))[::-1] @ own

    def imagine(self, view: View, hidden: Ints) -> Self:
        """Return a copy of this position for each row of `hidden`, with the unseen cards filled in from that
        row.

        Each row is an ordering of the cards that the seat has not seen, which are dealt to the other hands
        and the stock. Call this on the result of `seen_from(view)`.
        """
        worlds = self.take(np.zeros(len(hidden), np.int64))
        used = 0
        for seat, cards in enumerate(known(view)):
            size = self.hand_size - ((seat - view.leader) % self.players < self.on_table)
            missing = size - len(cards)
            worlds.hands[:, seat, len(cards) : size] = hidden[:, used : used + missing]
            used += missing
        worlds.stock[:, self.trick * self.players : -1] = hidden[:, used:]
        return worlds

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Concatenate several `Rounds` objects into one.

        They must all be at the same move of the same trick.
        """
        names = [one.name for one in fields(cls) if not isinstance(getattr(parts[0], one.name), int)]
        arrays: dict[str, Any] = {
            name: np.concatenate([getattr(part, name) for part in parts]) for name in names
        }
        return replace(parts[0], **arrays)

    def branched(self) -> Self:
        """Return a new `Rounds` that has a copy of each round for each card that its player could play, with
        that card played.
        """
        count, cards = len(self.hands), self.hand_size
        branches = self.take(np.arange(count).repeat(cards))
        branches.play(np.tile(np.arange(cards), count))
        return branches

    @property
    def solvable(self) -> bool:
        """Whether this is a two-player game with every card drawn, so that both hands are known."""
        return self.players == 2 and self.trick >= self.draws

    def take(self, rows: Ints) -> Self:
        values = {one.name: getattr(self, one.name) for one in fields(self)}
        arrays: dict[str, Any] = {name: v[rows] for name, v in values.items() if not isinstance(v, int)}
        return replace(self, **arrays)

    @property
    def draws(self) -> int:
        """The number of tricks in a round that are followed by a draw."""
        return len(DECK) // self.players - HAND_SIZE

    @property
    def hand_size(self) -> int:
        """The number of cards that the seat to move holds, which is 0 once the rounds are over."""
        return min(HAND_SIZE, len(DECK) // self.players - self.trick)

    @property
    def to_move(self) -> Ints:
        return (self.leader + self.on_table) % self.players

    def hand(self) -> Ints:
        return self.hands[np.arange(len(self.hands)), self.to_move, : self.hand_size]

    def margin(self) -> Floats:
        """Return side 0's lead in each finished round, including the last trick's bonus.

        Above 0, side 0 has won.
        """
        return final_margin(self.points, self.leader)

    def play(self, places: Ints) -> None:
        """Play one card in each round. `places` gives the card's index in the hand of the seat to move."""
        rows, seat = np.arange(len(places)), self.to_move
        card = self.hands[rows, seat, places]
        self.hands[rows, seat, places] = self.hands[rows, seat, self.hand_size - 1]
        self.played |= BIT[card]

        side = seat % 2
        habit, passed = _habit(card, self.best, self.stake, self.on_table > 0)
        self.habits[rows, side, habit] += 1
        self.recent[rows, side] *= _FADE
        self.recent[rows, side, habit] += 1
        self.passed[rows, side] *= _FADE
        self.passed[rows, side, SUIT[self.best]] += passed
        if self.players == 4:
            partner_wins = (self.on_table > 1) & (self.best_seat % 2 == side)
            signs = _signs(habit, passed, self.best, partner_wins)
            self.signs[rows, seat] = _SIGN_FADE * self.signs[rows, seat] + signs

        takes = BEATS[card, self.best] | (self.on_table == 0)
        self.best = np.where(takes, card, self.best)
        self.best_seat = np.where(takes, seat, self.best_seat)
        self.stake = self.stake + POINTS[card]
        self.on_table += 1
        if self.on_table == self.players:
            self._finish_trick(rows)
        if self.trick < self.draws:
            self._exchange(rows)

    def _finish_trick(self, rows: Ints) -> None:
        self.leader = winner = self.best_seat
        self.points[rows, winner % 2] += self.stake
        self.has_won[rows, winner] = True
        if self.trick < self.draws:
            self._draw(rows)
        if self.trick == self.draws - 1:
            self.shown[rows, drawing_seat(winner, self.players - 1, self.players)] |= BIT[self.stock[:, -1]]
        self.stake = np.zeros_like(self.stake)
        self.trick += 1
        self.on_table = 0

    def _draw(self, rows: Ints) -> None:
        for place in range(self.players):
            drawn = self.stock[:, self.trick * self.players + place]
            self.hands[rows, drawing_seat(self.leader, place, self.players), -1] = drawn

    def _exchange(self, rows: Ints) -> None:
        seat = self.to_move
        given = card_to_exchange(self.stock[:, -1], self.has_won[rows, seat], stock_remains=True)
        rows, places = np.nonzero((self.hand() == given[:, None]) & self.exchange[:, None])
        seat, taken = seat[rows], self.stock[rows, -1]
        self.stock[rows, -1] = self.hands[rows, seat, places]
        self.hands[rows, seat, places] = taken
        self.shown[rows, seat] |= BIT[taken]


class SteadyRounds(Rounds):
    """Simulated rounds in which a seat draws the same card whoever won the trick, until the face-up card is
    drawn.

    The stock's order is hidden, so this does not change the game. But two different moves from one position
    are then followed by the same draws, so far fewer simulations are needed to compare them.
    """

    def _draw(self, rows: Ints) -> None:
        if self.trick == self.draws - 1:
            super()._draw(rows)
        else:
            self.hands[:, :, -1] = self.stock[:, self.trick * self.players :][:, : self.players]


def _habit(
    card: Ints, best: Ints, stake: Ints, follows: bool | NDArray[np.bool_]
) -> tuple[Ints, NDArray[np.bool_]]:
    """Classify one play in each round, and return the arrays (class number, whether the play left the trick).

    `card` is the card played, `best` is the card that was winning the trick, `stake` is the trick's points,
    and `follows` is False for a lead. The class number combines the kind of card with what the play did: it
    led, or it took or left a trick that had few or many points.
    """
    takes = BEATS[card, best]
    situation = follows * (1 + takes + 2 * (stake >= 10))
    return situation * KINDS + KIND[card], follows & ~takes


def _signs(habit: Ints, passed: NDArray[np.bool_], best: Ints, partner_wins: NDArray[np.bool_]) -> Floats:
    """Encode one play in each round as a row of 0s and 1s, which the network uses as clues to the player's
    cards.

    The row has a 1 for the play's class, `habit`, with separate columns for plays made while the partner was
    winning. If the player left the trick to an opponent, the row also has a 1 for the suit of the winning
    card, `best`.
    """
    rows, signs = np.arange(len(habit)), np.zeros((len(habit), SIGNS), np.float32)
    signs[rows, habit + 4 * KINDS * partner_wins] = 1
    signs[rows, SIGNS - 4 + SUIT[best]] = passed & ~partner_wins
    return signs
