"""Reconstructs a match as one side sees it, using only the messages that the referee sends to that side."""

from collections.abc import Iterator, Sequence

from brisca.rules import (
    BLACK_HAND,
    Action,
    ActionKind,
    Card,
    Exchange,
    RoundEnding,
    RoundResult,
    Trick,
    View,
    winning_index,
)
from brisca.rules.round import HAND_SIZE
from brisca.v1 import match_pb2
from brisca.web.frames import Frame, Narrator, Sight


class Follower:
    """Tracks a match as a human player sees it, and produces the frames that the player's browser draws.

    A frame is one position of the cards, with a caption. Each public method takes new information from the
    referee or the player, and produces the frames that lead from the last one to the new position.
    """

    def __init__(self, seats: Sequence[str], rounds_to_win: int) -> None:
        self.narrator = Narrator(seats, rounds_to_win)
        self._players = len(seats)
        self._sight = Sight(0, [[] for _ in seats], None, 0, 0)
        self._last = self.narrator.frame("next", self._sight, None, "")
        self._between_rounds = True

    @property
    def awaits_next_round(self) -> bool:
        """Return whether a round has ended and the next one has not yet been dealt."""
        return self._between_rounds and self.narrator.round > 0

    def see(self, view: View) -> Iterator[Frame]:
        if self._between_rounds:
            yield self._deal(view.dealer, view.face_up, view.stock_size, view)
        yield from self._catch_up([*view.tricks, Trick(view.leader, view.table, 0)], view.exchanges, view)
        if self._last["taken"] or tuple(self._sight.hands[view.seat]) != view.hand:
            yield self._draw(view)

    def move(self, action: Action) -> Frame:
        before = sight = self._sight
        hands = [list(hand) for hand in sight.hands]
        hand, card = hands[sight.to_move], action.card
        if card:
            hand.remove(card if card in hand else None)
        if action.kind == ActionKind.EXCHANGE:
            hand.append(sight.face_up)
            sight = sight._replace(face_up=card)
        elif card:
            sight = self._finish_trick(sight._replace(table=(*sight.table, card)))
        self._sight = sight._replace(hands=hands)
        return self._keep(self.narrator.move(before, action, self._sight))

    def end_round(self, tricks: Sequence[Trick], result: RoundResult) -> Iterator[Frame]:
        if self._between_rounds:
            # The leader showed the Black Hand before this side had a turn, and so before it saw any card.
            dealer = self._sight.dealer + 1 if self.narrator.round else result.winning_side - 1
            yield self._deal(dealer % self._players, None, 0, None)
        yield from self._catch_up(tricks, (), None)
        if result.ending == RoundEnding.BLACK_HAND and self._last["kind"] != "black":
            if self._last["taken"]:
                yield self._draw(None)
            # The referee does not report an exchange made just before a Black Hand. If the face-up card is
            # one of the Black Hand's three cards, the player must have exchanged the 7 for it.
            face_up = self._sight.face_up
            if face_up and self._sight.stock and face_up.number in (1, 3, 12):
                yield self.move(Action.exchange(Card.of(face_up.suit, 7)))
            yield self.move(BLACK_HAND)
        self._between_rounds = True
        yield self._keep(self.narrator.end_round(self._standing_still(), result))

    def end_match(self, result: match_pb2.MatchResult) -> Frame:
        return self._keep(self.narrator.end_match(self._standing_still(), result))

    def _standing_still(self) -> Frame:
        return {**self._last, "kind": "next"}

    def _keep(self, frame: Frame) -> Frame:
        self._last = frame
        return frame

    def _deal(self, dealer: int, face_up: Card | None, stock: int, view: View | None) -> Frame:
        self._between_rounds = False
        hands = _with_own_hand([[None] * HAND_SIZE] * self._players, view)
        self._sight = Sight(dealer, hands, face_up, stock, (dealer + 1) % self._players)
        return self._keep(self.narrator.deal(self._sight))

    def _catch_up(
        self, tricks: Sequence[Trick], exchanges: Sequence[Exchange], view: View | None
    ) -> Iterator[Frame]:
        """Yield a frame (a captioned position for the browser to draw) for each new move by the opponents.

        The human player's own moves have already been shown.
        """
        for number, trick in enumerate(tricks):
            if number < len(self._sight.tricks):
                continue
            for card in trick.cards[len(self._sight.table) :]:
                if self._last["taken"]:
                    yield self._draw(view)
                for made in exchanges:
                    if (made.tricks_played, made.seat) == (number, self._sight.to_move):
                        yield self.move(Action.exchange(made.given))
                yield self.move(Action.play(card))

    def _finish_trick(self, sight: Sight) -> Sight:
        if len(sight.table) < self._players or sight.face_up is None:
            return sight
        winner = (sight.leader + winning_index(sight.table, sight.face_up.suit)) % self._players
        trick = Trick(sight.leader, sight.table, winner)
        first, second = sight.points
        points = (first, second + trick.points) if winner % 2 else (first + trick.points, second)
        return sight._replace(leader=winner, table=(), tricks=(*sight.tricks, trick), points=points)

    def _draw(self, view: View | None) -> Frame:
        """Return the position for the browser to draw after a trick: its cards are gone, and the hand in
        `view` is shown.
        """
        sight = self._sight
        if self._last["taken"] and sight.stock:
            sight = sight._replace(
                hands=[[*hand, None] for hand in sight.hands], stock=sight.stock - self._players
            )
        self._sight = sight._replace(hands=_with_own_hand(sight.hands, view))
        text = (
            f"The next card is led by {self.narrator.who(sight.leader)}."
            if self._last["taken"]
            else self._last["text"]
        )
        return self._keep(self.narrator.frame("next", self._sight, None, text))


def _with_own_hand(hands: Sequence[Sequence[Card | None]], view: View | None) -> list[Sequence[Card | None]]:
    return [view.hand if view and seat == view.seat else hand for seat, hand in enumerate(hands)]
