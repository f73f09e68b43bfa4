"""The gauntlet, a format in which the entrants do not meet each other."""

from collections.abc import Iterator, Sequence

from brisca.config.settings import Settings
from brisca.config.spec import BotSpec
from brisca.errors import UsageError
from brisca.formats.base import Format, Pair


class Gauntlet(Format):
    """The tournament format in which the entrants do not play each other, but each plays the same fixed
    opponents.
    """

    entrants_meet = False

    @staticmethod
    def takes_references(stage: int) -> bool:
        return True

    def count_fixed_pairs(self) -> int:
        references = sum(entrant.reference for entrant in self.entrants)
        return references * (len(self.entrants) - references)

    def fixed_pairs(self) -> Iterator[Pair]:
        references = [entrant for entrant in self.entrants if entrant.reference]
        return ((one, reference) for reference in references for one in self.entrants if not one.reference)

    @staticmethod
    def check(bots: Sequence[BotSpec], settings: Settings) -> None:
        if not any(bot.reference for bot in bots):
            raise UsageError("A gauntlet needs a reference: use --reference BOT, or reference = true.")
        if all(bot.reference for bot in bots):
            raise UsageError("A gauntlet needs an entrant, but every bot is a reference.")
