"""Defines `Format`, the base class of tournament formats such as round robin, knockout and Swiss."""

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
"""A sort key for each entrant, keyed by the entrant's number.

The entrant with the higher tuple ranks higher.
"""
Layout = Literal["table", "bracket", "scores"]


@dataclass(frozen=True)
class Format:
    """The base class of tournament formats, which decide who plays whom in one stage and how it is ranked and
    shown.

    A format overrides `fixed_pairs` if the opponents are known from the start, as in a round robin. It
    derives from `RoundsFormat` if each round's opponents depend on earlier results, as in a knockout.

    Two bots may be paired only once in a stage, because match ids and cards are derived from the pair.
    """

    entrants: Sequence[Entrant]
    """The bots that play in the stage, with the best seed first."""
    settings: Settings

    is_seeded: ClassVar[bool] = False
    """Whether the pairings depend on the order in which the entrants are seeded, as in a knockout.

    If they do, a disqualified bot stays in `entrants`, so that the other bots' seeds do not change.
    """
    entrants_meet: ClassVar[bool] = True
    """Whether the entrants play each other.

    If False, each plays only the fixed opponents, or reference bots.
    """
    own_settings: ClassVar[tuple[str, ...]] = ()
    """The names of the settings that apply only to this format."""
    layout: ClassVar[Layout] = "table"
    """How a stage of this format is displayed: as a plain table, a knockout bracket, or Swiss scores."""

    @staticmethod
    def check(bots: Sequence[BotSpec], settings: Settings) -> None:
        """Raise UsageError if the format cannot be played with these bots."""

    @classmethod
    def may_meet(cls, first: BotSpec, second: BotSpec) -> bool:
        return cls.entrants_meet or first.reference != second.reference

    @staticmethod
    def takes_references(stage: int) -> bool:
        """Return whether the reference bots play in a stage of this format whose index, from 0, is `stage`.

        Reference bots are the fixed opponents that the other entrants are measured against.
        """
        return False

    def fixed_pairs(self) -> Iterator[Pair]:
        """Yield the pairs of bots that are known before any match is played, as all are in a round robin.

        They are ordered so that every bot has matches to play early in the stage.
        """
        return iter(())

    def count_fixed_pairs(self) -> int:
        return 0

    @property
    def rounds(self) -> int:
        """The number of rounds in a knockout or Swiss stage.

        It is 0 if all the pairings are known from the start.
        """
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
        """Return the total number of matches that the two bots in `meeting` must play, given their score so
        far.

        This is normally the `matches` setting, but a format may ask for more to break a tie.
        """
        return self.settings.matches

    def advances_by_byes(self) -> bool:
        """Return whether a bye in the first round lets a bot advance while others are eliminated, as in a
        knockout.
        """
        return False

    def scheduled_matches(self) -> int:
        """Return the number of matches in the stage, not counting any extra ones that are played to break a
        tie.
        """
        pairings = self.count_fixed_pairs() + sum(map(self.pairings_in, range(1, self.rounds + 1)))
        return self.settings.matches * pairings

    def ranked(self, played: Rounds, usual: Merits, never_started: Collection[int]) -> Merits:
        """Return each entrant's sort key for this stage's standings. A higher tuple ranks higher.

        `usual` has the sort keys that a round robin would use, and `never_started` has the numbers of the
        entrants that never began to play.
        """
        return usual

    def scores(self, played: Rounds) -> dict[Entrant, tuple[float, ...]]:
        """Return each bot's score and the sum of its opponents' scores (the Buchholz tie-break).

        Only formats that display such scores, as the Swiss system does, provide them.
        """
        return {}

    def chart(self, played: Rounds) -> list[ShownRound]:
        """The rounds that have been paired, in the form in which the terminal and the pages show them."""
        return []
