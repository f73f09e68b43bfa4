"""`house:heuristic` follows a club player's rules.

It leads worthless cards, takes tricks with its 1s and 3s when that is safe, and saves its trumps for tricks
that have points.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from brisca.rules import Action, ActionKind, Card, Suit, beats, winning_index

if TYPE_CHECKING:
    from brisca_bot import Turn

_HALF = 60
_BIG = 10
"""The card points of a 3. Only the 3s and the 1s are worth this much or more."""


def choose(turn: Turn) -> Action:
    special = turn.legal_actions[-1]
    if special.kind != ActionKind.PLAY:
        return special
    if not turn.table:
        trump = turn.trump
        return Action.play(min(turn.hand, key=lambda card: _cost_of_losing(card, trump)))
    return Action.play(_follow(turn))


def _follow(turn: Turn) -> Card:
    hand, table, trump, players = turn.hand, turn.table, turn.trump, turn.rules.players
    winning = winning_index(table, trump)
    best = table[winning]
    last = len(table) == players - 1
    at_stake = sum(card.points for card in table)
    ours, theirs = turn.points[turn.seat % 2], turn.points[1 - turn.seat % 2]
    rubbish = min(hand, key=lambda card: _cost_of_losing(card, trump))
    plain = [card for card in hand if card.suit != trump]

    if len(table) - winning == 2:  # The partner is winning.
        if plain and (last or best.suit == trump):
            return max(plain, key=lambda card: card.strength)
        if last or best.suit == trump or at_stake < _BIG:
            return rubbish

    winners = [card for card in hand if beats(card, best, trump)]
    if not winners:
        return rubbish
    richest = max(winners, key=lambda card: card.points)
    if last and ours + at_stake + richest.points > _HALF:
        return richest
    must_win = theirs + at_stake + rubbish.points > _HALF

    # Whoever loses the trick before the last draw gets the face-up trump.
    if turn.stock_size == players == 2 and turn.face_up.points > at_stake + rubbish.points and not must_win:
        return rubbish

    in_suit = [card for card in winners if card.suit != trump and (last or card.points < _BIG)]
    if in_suit:
        card = max(in_suit, key=lambda card: card.strength)
        # An empty trick is not worth having to lead the next.
        if must_win or at_stake + card.points + rubbish.points > 0:
            return card

    cheapest = min(winners, key=lambda card: _cost_of_losing(card, trump))
    if must_win or at_stake + rubbish.points >= _price(cheapest, trump):
        return cheapest
    return rubbish


def _cost_of_losing(card: Card, trump: Suit) -> float:
    if card.suit == trump:
        return 4.5 + card.points * 1.5 + card.strength / 10
    return card.points + card.strength / 10


def _price(card: Card, trump: Suit) -> int:
    """Return the fewest points that a trick must hold for the bot to spend this card on taking it."""
    return 4 if card.suit == trump and card.points < 3 else 7 if card.points < _BIG else _BIG
