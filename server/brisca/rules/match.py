"""A match: rounds, until a side has won enough of them."""

from functools import lru_cache

from brisca.rules.actions import Action
from brisca.rules.deal import first_dealer, shuffled_deck
from brisca.rules.options import Rules
from brisca.rules.round import Round

# Shuffling takes 40 hashes, and the other leg of a duplicate deal needs the same decks, up to 1,024 deals
# later.
_deck = lru_cache(maxsize=8192)(shuffled_deck)


class Match:
    """All the rounds that one deal key gives."""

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

        If it ends a round, that round is returned, and the next is dealt unless the match is won.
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
