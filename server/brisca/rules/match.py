"""Plays the rounds of a match one after another, until a side has won enough of them."""

from functools import lru_cache

from brisca.rules.actions import Action
from brisca.rules.deal import first_dealer, shuffled_deck
from brisca.rules.options import Rules
from brisca.rules.round import Round

# The decks are cached, because a shuffle takes 40 hashes and a duplicate deal is played twice. Its second
# match may come up to 1,024 deals after the first.
_deck = lru_cache(maxsize=8192)(shuffled_deck)


class Match:
    """A match in progress.

    The shuffles of all its rounds are derived from one random seed, called the deal key.
    """

    __slots__ = ("key", "round", "round_number", "rounds_won", "rules", "winning_side")

    def __init__(self, rules: Rules, key: str) -> None:
        self.rules = rules
        self.key = key
        self.rounds_won = (0, 0)
        self.winning_side: int | None = None
        self.round_number = 1
        self.round = Round(rules, _deck(key, 1), first_dealer(key, rules.players))

    def apply(self, action: Action) -> Round | None:
        """Make a move, or raise IllegalAction.

        Return the finished round if the move ends one, and otherwise None.

        When a round ends, the next one is dealt, unless a side has won the match.
        """
        played = self.round
        played.apply(action)
        if played.result is None:
            return None
        side = played.result.winning_side
        first, second = self.rounds_won
        self.rounds_won = (first, second + 1) if side else (first + 1, second)
        if self.rounds_won[side] == self.rules.rounds_to_win:
            self.winning_side = side
        else:
            self.round_number += 1
            dealer = (played.dealer + 1) % self.rules.players
            self.round = Round(self.rules, _deck(self.key, self.round_number), dealer)
        return played
