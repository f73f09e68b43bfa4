"""Plays one round, in which the 40 cards are dealt and played out."""

from bisect import insort
from collections.abc import Iterable, Sequence
from enum import IntEnum
from operator import attrgetter
from typing import NamedTuple, Self

from brisca.rules.actions import BLACK_HAND, PLAYS, Action, ActionKind, IllegalAction
from brisca.rules.cards import DECK, Card, Suit, exchange_card_for, spell
from brisca.rules.options import Rules
from brisca.rules.tricks import Exchange, Trick, beats

HAND_SIZE = 3

# Search bots and the referee spend most of their time in this module. So it uses lookup tables wherever it
# can, and has separate, quicker code for two players.
_EXCHANGE_CARDS = {card: exchange_card_for(card) for card in DECK}
BLACK_HANDS = {suit: [Card.of(suit, number) for number in (1, 3, 12)] for suit in Suit}
_POINTS = {card: card.points for card in DECK}
_TAKERS = {
    trump: {best: {card for card in DECK if beats(card, best, trump)} for best in DECK} for trump in Suit
}
_FOUR_SEATS_FROM = [[(first + i) % 4 for i in range(4)] for first in range(4)]
_EXCHANGES = {card: Action.exchange(card) for card in DECK}
_WINNING_SEAT = attrgetter("winning_seat")
_WHO_AND_WHEN = attrgetter("seat", "tricks_played")
_card = {card: card for card in DECK}.__getitem__
_play = PLAYS.__getitem__
_PLAY = ActionKind.PLAY
_new_tuple = tuple.__new__


class RoundEnding(IntEnum):
    """How a round was decided: by points, by the last trick at 60 all, or by a Black Hand."""

    POINTS = 1
    LAST_TRICK = 2
    BLACK_HAND = 3


class RoundResult(NamedTuple):
    """Who won a finished round, each side's points, and how the round was decided."""

    winning_side: int
    points: tuple[int, int]
    ending: RoundEnding


class Round:
    """A position with every card known. Read its attributes freely; change it only through `apply`.

    >>> position = Round(Rules(), DECK, dealer=1)
    >>> position.to_move, position.legal_actions()
    (0, [<Action 1o>, <Action 3o>, <Action 5o>])
    >>> position.apply(Action.parse("12b"))
    Traceback (most recent call last):
    brisca.rules.actions.IllegalAction: played 12b in trick 1, but holds 1o 3o 5o
    """

    __slots__ = (
        "_swap",
        "dealer",
        "exchanges",
        "face_up",
        "hands",
        "leader",
        "points",
        "result",
        "rules",
        "stock",
        "table",
        "to_move",
        "tricks",
        "trump",
    )

    rules: Rules
    dealer: int
    hands: list[list[Card]]
    """Each seat's hand, sorted by the cards' codes."""
    stock: list[Card]
    """The cards that are left to draw. They are drawn from the end, so the face-up card is the first."""
    face_up: Card
    """The card that lies face up under the stock. Once it has been drawn, this still names that card."""
    _swap: Card | None
    """The trump that a player may give in exchange for the face-up card, or None if there is none.

    Hands hold only members of the Card enum, so it is safe to compare their cards to this one with `is`.
    """
    trump: Suit
    leader: int
    table: tuple[Card, ...]
    """The cards of the trick being played, the leader's first."""
    to_move: int
    tricks: tuple[Trick, ...]
    exchanges: tuple[Exchange, ...]
    points: tuple[int, int]
    """The points that each side has taken in this round."""
    result: RoundResult | None
    """The round's result, or None until the round is over."""

    def __init__(self, rules: Rules, deck: Sequence[Card], dealer: int) -> None:
        """Deal `deck`, which is given top card first."""
        players = rules.players
        dealt = HAND_SIZE * players
        self.rules = rules
        self.dealer = dealer
        self.leader = self.to_move = (dealer + 1) % players
        self.hands = [
            sorted(deck[(seat - self.leader) % players : dealt : players]) for seat in range(players)
        ]
        self.face_up = deck[dealt]
        self.trump = self.face_up.suit
        self._swap = _EXCHANGE_CARDS[self.face_up]
        self.stock = [self.face_up, *deck[:dealt:-1]]
        self.table = self.tricks = self.exchanges = ()
        self.points = (0, 0)
        self.result = None

    @classmethod
    def from_position(
        cls,
        rules: Rules,
        *,
        dealer: int,
        hands: Iterable[Iterable[Card]],
        stock: Iterable[Card],
        face_up: Card,
        leader: int,
        table: Iterable[Card] = (),
        tricks: Iterable[Trick] = (),
        exchanges: Iterable[Exchange] = (),
        points: tuple[int, int] = (0, 0),
    ) -> Self:
        """Make a round that is in the middle of play. Each argument sets the attribute of the same name."""
        self = cls.__new__(cls)
        self.rules = rules
        self.dealer = dealer
        self.hands = [sorted(map(_card, hand)) for hand in hands]
        self.stock = list(stock)
        self.face_up = face_up
        self._swap = _EXCHANGE_CARDS[face_up]
        self.trump = face_up.suit
        self.leader = leader
        self.table = tuple(table)
        self.to_move = (leader + len(self.table)) % rules.players
        self.tricks = tuple(tricks)
        self.exchanges = tuple(exchanges)
        self.points = points
        self.result = None
        return self

    def copy(self) -> Self:
        twin = self.__class__.__new__(self.__class__)
        twin.rules = self.rules
        twin.dealer = self.dealer
        twin.hands = [hand[:] for hand in self.hands]
        twin.stock = self.stock[:]
        twin.face_up = self.face_up
        twin._swap = self._swap
        twin.trump = self.trump
        twin.leader = self.leader
        twin.table = self.table
        twin.to_move = self.to_move
        twin.tricks = self.tricks
        twin.exchanges = self.exchanges
        twin.points = self.points
        twin.result = self.result
        return twin

    __copy__ = copy

    def has_won_a_trick(self, seat: int) -> bool:
        return seat in map(_WINNING_SEAT, self.tricks)

    def exchanged_this_trick(self, seat: int) -> bool:
        return bool(self.exchanges) and (seat, len(self.tricks)) in map(_WHO_AND_WHEN, self.exchanges)

    def may_exchange(self, seat: int) -> bool:
        return (
            self.rules.exchange
            and self._swap in self.hands[seat]
            and len(self.stock) > 0
            and self.has_won_a_trick(seat)
            and not self.exchanged_this_trick(seat)
        )

    def may_show_black_hand(self, seat: int) -> bool:
        return self.rules.black_hand and self.hands[seat] == BLACK_HANDS[self.trump]

    def legal_actions(self) -> list[Action]:
        """The moves of the seat to move: its cards in hand order, then any exchange, then any Black Hand."""
        if self.result is not None:
            return []
        hand = self.hands[self.to_move]
        if len(hand) < HAND_SIZE:  # The stock is gone, and a Black Hand takes three cards.
            return [*map(_play, hand)]
        low, middle, high = hand
        actions = [PLAYS[low], PLAYS[middle], PLAYS[high]]
        swap = self._swap
        if (swap is low or swap is middle or swap is high) and self.may_exchange(self.to_move):
            actions.append(_EXCHANGES[swap])
        if self.rules.black_hand and self.may_show_black_hand(self.to_move):
            actions.append(BLACK_HAND)
        return actions

    def apply(self, action: Action) -> None:
        """Make a move for the seat to move, or raise IllegalAction and change nothing."""
        seat, card = self.to_move, action.card
        if card is None or action.kind is not _PLAY or self.result is not None:
            self._apply_other(action)
            return
        try:
            self.hands[seat].remove(card)
        except ValueError:
            raise IllegalAction(self._why_not(action)) from None
        table = self.table
        if not table:
            self.table, self.to_move = (card,), (seat + 1) % self.rules.players
        elif self.rules.players == 2:
            (led,) = table
            winner = seat if card in _TAKERS[self.trump][led] else self.leader
            self._take_trick((led, card), winner, _POINTS[led] + _POINTS[card])
        else:
            self._follow_among_four(card)

    def _follow_among_four(self, card: Card) -> None:
        table = (*self.table, card)
        if len(table) < 4:
            self.table, self.to_move = table, (self.to_move + 1) % 4
            return
        takers, best, points = _TAKERS[self.trump], table[0], 0
        for played in table:
            points += _POINTS[played]
            if played in takers[best]:
                best = played
        self._take_trick(table, (self.leader + table.index(best)) % 4, points)

    def _apply_other(self, action: Action) -> None:
        kind, card = action
        if action not in self.legal_actions():
            raise IllegalAction(self._why_not(action))
        if card is None:
            self.result = RoundResult(self.to_move % 2, self.points, RoundEnding.BLACK_HAND)
        elif kind == ActionKind.EXCHANGE:
            self._exchange(card)
        else:  # The caller gave the action's kind as a plain integer.
            self.apply(PLAYS[card])

    def _exchange(self, given: Card) -> None:
        hand = self.hands[self.to_move]
        hand.remove(given)
        insort(hand, self.face_up)
        self.exchanges += (Exchange(self.to_move, len(self.tricks), given, self.face_up),)
        self.face_up = self.stock[0] = given
        self._swap = _EXCHANGE_CARDS[given]

    def _take_trick(self, cards: tuple[Card, ...], winner: int, points: int) -> None:
        if points:
            ours, theirs = self.points
            self.points = (ours, theirs + points) if winner % 2 else (ours + points, theirs)
        self.tricks += (_new_tuple(Trick, (self.leader, cards, winner)),)
        self.table = ()
        self.leader = self.to_move = winner
        hands, stock = self.hands, self.stock
        if not stock:
            if not hands[winner]:
                self.result = self._count_points(last_trick_winner=winner)
        elif self.rules.players == 2:
            insort(hands[winner], stock.pop())
            insort(hands[1 - winner], stock.pop())
        else:
            for seat in _FOUR_SEATS_FROM[winner]:
                insort(hands[seat], stock.pop())

    def _count_points(self, last_trick_winner: int) -> RoundResult:
        first, second = self.points
        if first == second:
            return RoundResult(last_trick_winner % 2, self.points, RoundEnding.LAST_TRICK)
        return RoundResult(int(second > first), self.points, RoundEnding.POINTS)

    def _why_not(self, action: Action) -> str:
        if self.result:
            return "moved after the round was over"
        when = f"in trick {len(self.tricks) + 1}"
        holds = f"holds {spell(self.hands[self.to_move])}"
        if action.kind == ActionKind.PLAY:
            return f"played {action.card} {when}, but {holds}"
        if action.kind == ActionKind.EXCHANGE:
            return f"exchanged {action.card} {when}, but {self._why_no_exchange(action.card) or holds}"
        if not self.rules.black_hand:
            return f"showed a Black Hand {when}, but this match is played without it"
        if action.card is not None:
            return f"showed a Black Hand {when}, but named {action.card}: that move has no card"
        return f"showed a Black Hand {when}, which is {spell(BLACK_HANDS[self.trump])}, but {holds}"

    def _why_no_exchange(self, card: Card | None) -> str | None:
        needed = self._swap
        if not self.rules.exchange:
            return "this match is played without the exchange"
        if not self.stock:
            return "the face-up card has been drawn"
        if needed is None:
            return f"nothing can be swapped for the face-up {self.face_up}"
        if card != needed:
            return f"only {needed} can be swapped for the face-up {self.face_up}"
        if not self.has_won_a_trick(self.to_move):
            return "has not won a trick in this round"
        if self.exchanged_this_trick(self.to_move):
            return "has already exchanged in this trick"
        return None
