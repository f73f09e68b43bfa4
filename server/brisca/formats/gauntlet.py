"""Each entrant meets only the references."""

from collections.abc import Iterator, Sequence

from brisca.config.settings import Settings
from brisca.config.spec import BotSpec, Entrant
from brisca.errors import UsageError
from brisca.formats.base import Format, Pair


class Gauntlet(Format):
    def scheduled_matches(self) -> int:
        references = sum(entrant.reference for entrant in self.entrants)
        return self.settings.matches * references * (len(self.entrants) - references)

    def pairs(self) -> Iterator[Pair]:
        references = [entrant for entrant in self.entrants if entrant.reference]
        return ((one, reference) for one in self.entrants if not one.reference for reference in references)

    @staticmethod
    def check(bots: Sequence[BotSpec], settings: Settings) -> None:
        if not any(bot.reference for bot in bots):
            raise UsageError("A gauntlet needs a reference: use --reference BOT, or reference = true.")
        if all(bot.reference for bot in bots):
            raise UsageError("A gauntlet needs an entrant, but every bot is a reference.")

    @staticmethod
    def may_meet(first: BotSpec, second: BotSpec) -> bool:
        return first.reference != second.reference


def share_deals(entrants: Sequence[Entrant]) -> bool:
    """Whether these hold a launched reference and a launched entrant.

    All such entrants meet the reference on the same deals, unless the tournament never repeats a deal.
    """
    return {entrant.reference for entrant in entrants if not entrant.spec.remote} == {True, False}
