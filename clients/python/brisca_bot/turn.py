"""A request for one move, as a bot sees it."""

from collections.abc import Callable
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from brisca.rules import Action, Card, Exchange, Round, Rules, Suit, Trick, View
from brisca.rules.cards import spell
from brisca.rules.tricks import partner_is_winning, takers
from brisca.rules.view import view_of_round
from brisca.v1 import game_pb2, referee_pb2
from brisca.wire.game import (
    ACTIONS_BY_FIELDS,
    CARDS,
    exchange_from_message,
    rules_from_message,
    trick_from_message,
)
from brisca.wire.turns import turn_to_message

if TYPE_CHECKING:
    from functools import cached_property as _lazy
else:

    class _lazy:
        """Works like functools.cached_property, without the lock that slows it before Python 3.12."""

        def __init__(self, compute: Callable[[Any], Any]) -> None:
            self._compute = compute
            self._name = compute.__name__
            self.__doc__ = compute.__doc__

        def __get__(self, turn: Any, owner: Any = None) -> Any:
            if turn is None:
                return self
            value = self._compute(turn)
            setattr(turn, self._name, value)
            return value


_SUITS = {int(suit): suit for suit in Suit}


class Clock(NamedTuple):
    """The time that a bot has for a turn. Its reply must arrive within the sum of the two fields."""

    move_ms: int
    """The milliseconds that the bot may still spend on this turn before it starts to use up its reserve,
    `bank_ms`.
    """
    bank_ms: int
    """The milliseconds that are left in the seat's reserve, which must last for the whole match."""


class Turn:
    """A request for a move, with all that the seat may know. Each field is decoded when it is first read."""

    # Repeated fields are read as `field[:]` throughout: iterating over one directly costs twice as much.

    note = ""
    """A remark that the bot may set, to keep it with this move in the replay. It is cut to 200 bytes."""

    def __init__(self, message: referee_pb2.Turn) -> None:
        self.message = message

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Load what `brisca replay --turn` prints. Raises ValueError for anything else."""
        import json

        from google.protobuf import json_format

        try:
            # json.loads also reads UTF-16 bytes, which is how PowerShell's `>` saves a file.
            fields = json.loads(text)
            message = json_format.ParseDict(fields, referee_pb2.Turn(), ignore_unknown_fields=True)
        except (ValueError, TypeError, json_format.ParseError) as error:
            raise ValueError(f"this is not a Turn as JSON: {error}") from None
        if not message.HasField("observation"):
            raise ValueError('this is not a Turn as JSON: it has no "observation"')
        return cls(message)

    @staticmethod
    def from_round(position: Round, seed: int = 0) -> "Turn":
        """Build the `Turn` that the bot of the seat to move would be given in `position`.

        It shows no hidden card.

        The turn says that this is the first round of the match, and that there is no time limit.

        >>> from brisca.rules import DECK
        >>> Turn.from_round(Round(Rules(), DECK, dealer=1))
        <Turn of seat 0 in round 1, trick 1: hand 1o 3o 5o, table empty, trump oros>
        """
        if position.result is not None:
            raise ValueError("the round is over, so no seat is to move")
        return TurnOfView(view_of_round(position, position.to_move, 1, (0, 0)), "playout", seed)

    @_lazy
    def legal_actions(self) -> tuple[Action, ...]:
        """The moves that are allowed: the cards in hand order, then any exchange, then any Black Hand."""
        return tuple([ACTIONS_BY_FIELDS[each.kind, each.card] for each in self.message.legal_actions[:]])

    @property
    def match_id(self) -> str:
        return self.message.match_id

    @property
    def seed(self) -> int:
        """A seed for the bot's randomness.

        It is fixed by the deal and the seat, and gives no clue to the cards.
        """
        return self.message.seed

    @property
    def clock(self) -> Clock | None:
        """The time that is left for this move, or None if there is no limit."""
        message = self.message
        return Clock(message.clock.move_ms, message.clock.bank_ms) if message.HasField("clock") else None

    @_lazy
    def rng(self) -> Random:
        """A random generator that is seeded from `seed` and the position, so the same turn gives the same
        numbers.
        """
        seen = self._seen
        moment = seen.round << 24 | len(seen.tricks) << 16 | len(seen.exchanges) << 12 | sum(seen.hand[:])
        return Random(moment << 32 | self.seed)

    @_lazy
    def _seen(self) -> game_pb2.Observation | View:
        """The object that this turn's properties read from: a protobuf Observation, or a View in a local
        match.

        The two types have the same fields, except for the cards on the table and the seat that led them.
        """
        return self.message.observation

    @_lazy
    def rules(self) -> Rules:
        return rules_from_message(self.message.observation.rules)

    @property
    def seat(self) -> int:
        """The number of this seat, from 0. The seat's side is `seat % 2`."""
        return self._seen.seat

    @property
    def round(self) -> int:
        """The number of this round in the match, from 1."""
        return self._seen.round

    @property
    def dealer(self) -> int:
        return self._seen.dealer

    @_lazy
    def hand(self) -> tuple[Card, ...]:
        """This seat's cards, sorted by their codes."""
        return tuple([CARDS[code] for code in self._seen.hand[:]])

    @_lazy
    def trump(self) -> Suit:
        return _SUITS[self._seen.trump]

    @property
    def face_up(self) -> Card:
        """The card that lies face up under the stock. Once it has been drawn, this still names that card."""
        return CARDS[self._seen.face_up]

    @property
    def stock_size(self) -> int:
        """How many cards are left to draw, including the face-up card."""
        return self._seen.stock_size

    @property
    def leader(self) -> int:
        """The seat that plays first in this trick."""
        return self.message.observation.table.leader

    @_lazy
    def table(self) -> tuple[Card, ...]:
        """The cards of the trick being played, the leader's first."""
        return tuple([CARDS[code] for code in self.message.observation.table.cards[:]])

    @_lazy
    def takers(self) -> tuple[Card, ...]:
        """The cards in hand that beat every card on the table. There are none when this seat leads."""
        return takers(self.hand, self.table, self.trump)

    @property
    def partner_is_winning(self) -> bool:
        """Whether this seat's partner played the card that is winning the trick. Only pairs have partners."""
        return partner_is_winning(self.table, self.trump)

    @_lazy
    def tricks(self) -> tuple[Trick, ...]:
        """This round's finished tricks, oldest first."""
        return tuple(map(trick_from_message, self.message.observation.tricks[:]))

    @_lazy
    def exchanges(self) -> tuple[Exchange, ...]:
        return tuple(map(exchange_from_message, self.message.observation.exchanges[:]))

    @property
    def points(self) -> tuple[int, int]:
        """The points that each side has taken in this round."""
        first, second = self._seen.points[:]
        return first, second

    @property
    def rounds_won(self) -> tuple[int, int]:
        """How many rounds each side has won."""
        first, second = self._seen.rounds_won[:]
        return first, second

    @_lazy
    def view(self) -> View:
        """The position as a plain value, which can be compared, hashed and pickled."""
        return View._make([getattr(self, name) for name in View._fields])

    @_lazy
    def unseen(self) -> tuple[Card, ...]:
        """The cards that this seat has not seen in this round."""
        from brisca_bot import search

        return search.unseen(self.view)

    @_lazy
    def known(self) -> tuple[tuple[Card, ...], ...]:
        """The cards that are certain to be in each seat's hand, indexed by seat."""
        from brisca_bot import search

        return search.known(self.view)

    def sample(self, rng: Random | None = None) -> Round:
        """Return a random guess at the whole position, including the hidden cards, that agrees with all that
        this seat knows.

        The guess is made with `rng`, or with `self.rng` if that is None.
        """
        from brisca_bot import search

        return search.sample(self.view, rng or self.rng)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.message,)

    def __repr__(self) -> str:
        return (
            f"<Turn of seat {self.seat} in round {self.round}, trick {len(self._seen.tricks) + 1}: "
            f"hand {spell(self.hand)}, table {spell(self.table) or 'empty'}, trump {self.trump!s}>"
        )


class TurnOfView(Turn):
    """A turn that is made from a view in this process.

    Its protobuf message is built only if something reads it.
    """

    # These attributes replace the base class's properties, which would read the message.
    match_id: str = ""
    seed: int = 0
    leader: int = 0
    clock: None = None

    def __init__(self, view: View, match_id: str, seed: int) -> None:
        self.view = self._seen = view
        self.match_id, self.seed = match_id, seed
        self.rules, self.hand, self.trump, self.leader = view.rules, view.hand, view.trump, view.leader
        self.table, self.tricks, self.exchanges = view.table, view.tricks, view.exchanges
        self.legal_actions = view.legal_actions

    @_lazy
    def message(self) -> referee_pb2.Turn:  # type: ignore[override]
        return turn_to_message(self.view, self.match_id, self.seed)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.view, self.match_id, self.seed)
