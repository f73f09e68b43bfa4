"""Defines the scripted matches that `brisca check` plays against a bot.

Their cards are chosen so that the rule under test comes into play, whichever moves the bot makes.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from brisca.rules import Rules
from brisca.v1 import game_pb2


@dataclass(frozen=True)
class Scene:
    """One scripted test match: its rules, the bot's side (0 or 1), and the number that fixes its cards."""

    rules: Rules
    side: int
    deal: int
    least: int
    """The number of moves that the bot under test must make before the match may be cut short.

    After that many moves, the scripted opponent may forfeit to save time.
    """

    @property
    def key(self) -> str:
        return f"{self.deal:064x}"

    def under(self, rules: Rules | None) -> "Scene":
        """Return a scripted match that tests the same feature under `rules`, or this one if that is None."""
        if rules is None:
            return self
        return replace(_FOR_PAIRS.get(self, self) if rules.players == 4 else self, rules=rules)


_PLAIN = Rules(rounds_to_win=2, exchange=False)
_SHORT = Rules(rounds_to_win=1, exchange=False)
_SWAPS = Rules(rounds_to_win=1)
_FOUR = Rules(players=4, rounds_to_win=1, exchange=False)
_SHOWS = Rules(rounds_to_win=2, exchange=False, black_hand=True)

# A side makes 20 moves in a round. The bot plays a whole round, because a bot that searches behaves
# differently as the stock runs out.
PLAY = (Scene(_PLAIN, 0, 1, least=21), Scene(_PLAIN, 1, 2, least=2))
# In deal 15 seat 0 takes the first trick and may exchange, whichever card the bot plays.
EXCHANGE = (Scene(_SWAPS, 1, 15, least=2), Scene(_SWAPS, 0, 15, least=3))
# The seat that leads is dealt the Black Hand: seat 1 in deal 7926, and in pairs seat 2 in deal 10945.
BLACK_HAND = (Scene(_SHOWS, 0, 7926, least=1), Scene(_SHOWS, 1, 7926, least=2))
PLAIN_PAIRS = (Scene(_FOUR, 1, 3, least=20), Scene(_FOUR, 0, 4, least=2))
PAIRS = (PLAIN_PAIRS[0], Scene(Rules(4, 2, exchange=True, black_hand=True), 0, 10945, least=2))
_FOR_PAIRS = {
    # In deal 33 the side of seats 1 and 3 may exchange by its second trick, whichever cards the bot plays.
    EXCHANGE[0]: replace(EXCHANGE[0], side=0, deal=33, least=4),
    EXCHANGE[1]: replace(EXCHANGE[1], side=1, deal=33, least=4),
    BLACK_HAND[0]: replace(BLACK_HAND[0], side=1, deal=10945, least=2),
    BLACK_HAND[1]: replace(BLACK_HAND[1], side=0, deal=10945),
}
"""Maps a scripted two-player match to the one that replaces it when the bot is tested with four players.

With four players the cards fall differently, so another shuffle is needed to bring the tested rule into play.
"""


def short(number: int) -> Scene:
    return Scene(_SHORT, number % 2, 100 + number, least=2)


def partners_choice(actions: Sequence[game_pb2.Action]) -> game_pb2.Action:
    """Choose the move of the scripted opponent that plays against the bot under test.

    The opponent makes a special move if it can (exchanging the face-up trump, or showing the winning Black
    Hand), and otherwise plays its first card.
    """
    return actions[0] if actions[-1].kind == game_pb2.ACTION_KIND_PLAY else actions[-1]
