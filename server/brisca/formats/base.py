"""The interface of a format."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from brisca.config.settings import Settings
from brisca.config.spec import BotSpec, Entrant
from brisca.formats.chart import ShownRound
from brisca.formats.meeting import Meeting

Pair = tuple[Entrant, Entrant]
Rounds = Sequence[Sequence[Meeting]]
Merits = Mapping[int, tuple[float, ...]]
"""The figures by which each entrant is ranked, by the entrant's number. A higher tuple is better."""
Layout = Literal["table", "bracket", "scores"]


@dataclass(frozen=True)
class Format:
    """Says who meets whom in one stage, and how the stage is ranked and shown.

    A format gives its pairings in one of two ways. It overrides `fixed_pairs` if they need no result. It
    derives from `RoundsFormat` if each round is paired from the results of the earlier ones. Two entrants may
    meet only once in a stage, because match ids and cards are derived from the pair.
    """

    entrants: Sequence[Entrant]
    """The bots that play in the stage, with the best seed first."""
    settings: Settings

    is_seeded: ClassVar[bool] = False
    """Whether the pairings depend on the entrants' order. A disqualified bot then keeps its place in it."""
    entrants_meet: ClassVar[bool] = True
    """Whether entrants play each other, and not only the references."""
    own_settings: ClassVar[tuple[str, ...]] = ()
    """The names of the settings that apply only to this format."""
    layout: ClassVar[Layout] = "table"
    """How the terminal, the pages and the JSON show a stage of this format."""

    @staticmethod
    def check(bots: Sequence[BotSpec], settings: Settings) -> None:
        """Raise UsageError if the format cannot be played with these bots."""

    @classmethod
    def may_meet(cls, first: BotSpec, second: BotSpec) -> bool:
        return cls.entrants_meet or first.reference != second.reference

    @staticmethod
    def takes_references(stage: int) -> bool:
        """Whether references play in this format, when it is the stage with this index."""
        return False

    def fixed_pairs(self) -> Iterator[Pair]:
        """The pairs that need no result, in an order in which every bot has matches from the start."""
        return iter(())

    def count_fixed_pairs(self) -> int:
        return 0

    @property
    def rounds(self) -> int:
        """The number of rounds that are paired one after another."""
        return 0

    def pairings_in(self, round: int) -> int:
        """The number of pairings in a round, not counting byes. The first round is number 1."""
        return 0

    def next_round(self, played: Rounds) -> list[tuple[Entrant, Entrant | None]]:
        """The pairs of the round after `played`, each with its better seed first. None stands for a bye."""
        return []

    def title(self, round: int) -> str:
        return f"Round {round}"

    def matches_wanted(self, meeting: Meeting) -> int:
        """How many matches a pairing of a round needs in all, as far as its score shows."""
        return self.settings.matches

    def advances_by_byes(self) -> bool:
        """Whether a bye in the first round takes a bot past others, who are knocked out in that round."""
        return False

    def scheduled_matches(self) -> int:
        """The number of matches in the stage, not counting extra deals that a level pairing may need."""
        pairings = self.count_fixed_pairs() + sum(map(self.pairings_in, range(1, self.rounds + 1)))
        return self.settings.matches * pairings

    def ranked(self, played: Rounds, usual: Merits, never_started: Collection[int]) -> Merits:
        """Return the figures that rank this stage. `usual` has those that rank a plain round robin."""
        return usual

    def scores(self, played: Rounds) -> dict[Entrant, tuple[float, ...]]:
        """Each entrant's score and Buchholz (the sum of its opponents' scores), if the layout is "scores"."""
        return {}

    def chart(self, played: Rounds) -> list[ShownRound]:
        """The rounds that have been paired, in the form in which the terminal and the pages show them."""
        return []
