"""Builds frames for the card table in the browser.

A frame is one position of a match, with a caption. static/types.d.ts describes its fields.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from brisca.match.outcomes import result_in_words
from brisca.rules import Action, ActionKind, Card, RoundEnding, RoundResult, Suit, Trick
from brisca.safe_text import printable
from brisca.text import count
from brisca.v1 import match_pb2

Frame = dict[str, Any]

PERSON_STOPPED = "the person at the table stopped playing"
"""The error message that is sent to the referee when a human player quits a match in the browser.

Sending an error forfeits the match, which makes the referee store the rounds that were finished.
"""


class Sight(NamedTuple):
    """A position in a round, as one viewer sees it. A card that the viewer does not know is None."""

    dealer: int
    hands: Sequence[Sequence[Card | None]]
    face_up: Card | None
    stock: int
    leader: int
    table: tuple[Card, ...] = ()
    tricks: tuple[Trick, ...] = ()
    points: tuple[int, int] = (0, 0)

    @property
    def to_move(self) -> int:
        return (self.leader + len(self.table)) % len(self.hands)


def card_name(card: Card) -> str:
    return f"the {card.number} of {card.suit!s}"


def why_it_won(trick: Trick, trump: Suit) -> str:
    """Return a phrase that explains why the winning card took the trick.

    >>> for cards, winner in (("4o 1c", 0), ("1o 2b", 1), ("12o 3o", 1), ("5o 1c 7o 3c", 2)):
    ...     print(why_it_won(Trick(0, tuple(map(Card.parse, cards.split())), winner), Suit.BASTOS))
    oros was led
    bastos is trump
    the 3 beats the 12
    oros was led, and the 7 beats the 5
    """
    best = trick.cards[(trick.winning_seat - trick.leader) % len(trick.cards)]
    rivals = [card for card in trick.cards if card.suit == best.suit and card != best]
    reasons = []
    if len(rivals) < len(trick.cards) - 1:
        reasons.append(f"{best.suit!s} {'is trump' if best.suit == trump else 'was led'}")
    if rivals:
        reasons.append(f"the {best.number} beats the {max(rivals, key=lambda card: card.strength).number}")
    return ", and ".join(reasons)


class Narrator:
    """Builds the frames from which the browser draws one match.

    A frame is one position of the cards, with a caption that says what happened. Call the methods in the
    order of play. The captions are in the past tense, so that the same verb fits both "you" and a bot's name.
    """

    def __init__(self, seats: Sequence[str], rounds_to_win: int) -> None:
        self.seats = [printable(name) for name in seats]
        self.rounds_to_win = rounds_to_win
        self.round = 0
        self.moves = 0
        """The number of moves that have been made in the current round."""
        self._rounds_won = [0, 0]

    def who(self, seat: int) -> str:
        return self.seats[seat] + (f" (seat {seat})" if len(self.seats) > 2 else "")

    def deal(self, sight: Sight) -> Frame:
        self.round += 1
        self.moves = 0
        turned = f" and turned up {card_name(sight.face_up)}" if sight.face_up else ""
        return self.frame("deal", sight, None, f"{self.who(sight.dealer)} dealt{turned}.")

    def move(self, before: Sight, action: Action, after: Sight, *, substituted: bool = False) -> Frame:
        self.moves += 1
        seat, face_up = before.to_move, before.face_up
        who = self.who(seat)
        if action.card is None:
            shown = [str(Card.of(face_up.suit, number)) for number in (1, 3, 12)] if face_up else []
            when = "" if face_up else " before you had a turn"
            text = f"{who} showed the Black Hand{when}: the 1, 3 and 12 of trump win the round at once."
            frame = self.frame("black", after, seat, text, shown=shown)
            frame["hands"][seat] = shown or frame["hands"][seat]
            return frame
        card = card_name(action.card)
        if action.kind == ActionKind.EXCHANGE and face_up:
            text = f"{who} swapped {card} for {card_name(face_up)}."
            return self.frame("exchange", after, seat, text, shown=[str(action.card), str(face_up)])
        text = f"The referee played {card} for {who}." if substituted else f"{who} played {card}."
        if after.table:
            return self.frame("play", after, seat, text)
        trick = after.tricks[-1]
        assert face_up
        worth = f"worth {count(trick.points, 'point')}: {why_it_won(trick, face_up.suit)}"
        return self.frame(
            "play",
            after,
            seat,
            f"{text}\n{self.who(trick.winning_seat)} took the trick, {worth}.",
            trick=len(after.tricks),
            table=self._table(trick.leader, trick.cards),
            taken={"seat": trick.winning_seat, "points": trick.points},
        )

    def end_round(self, last: Frame, result: RoundResult) -> Frame:
        side = result.winning_side
        self._rounds_won[side] += 1
        how = {
            RoundEnding.POINTS: f", {result.points[side]} to {result.points[1 - side]}",
            RoundEnding.LAST_TRICK: " on the last trick, at 60 all",
            RoundEnding.BLACK_HAND: " with the Black Hand",
        }[result.ending]
        verdict = f"{self.seats[side]} won round {self.round}{how}."
        return {**last, "to_move": None, "rounds_won": self._rounds_won[:], "verdict": verdict}

    def end_match(self, last: Frame, result: match_pb2.MatchResult) -> Frame:
        verdict = f"{last['verdict']}\n{result_in_words(self.seats, result)}".strip()
        return {**last, "to_move": None, "verdict": verdict}

    def frame(self, kind: str, sight: Sight, seat: int | None, text: str, **more: Any) -> Frame:
        return {
            "anchor": f"{self.round}:{self.moves}",
            "kind": kind,
            "round": self.round or 1,  # A match can be forfeited before its first deal is seen.
            "trick": len(sight.tricks) + 1,
            "dealer": sight.dealer,
            "seat": seat,
            "to_move": sight.to_move,
            "hands": [[card and str(card) for card in hand] for hand in sight.hands],
            "table": self._table(sight.leader, sight.table),
            "taken": None,
            "face_up": sight.face_up and str(sight.face_up),
            "stock": sight.stock,
            "points": sight.points,
            "rounds_won": self._rounds_won[:],
            "text": text,
            "shown": [],
            "verdict": "",
            **more,
        }

    def _table(self, leader: int, cards: Sequence[Card]) -> list[tuple[int, str]]:
        return [(seat % len(self.seats), str(card)) for seat, card in enumerate(cards, leader)]
