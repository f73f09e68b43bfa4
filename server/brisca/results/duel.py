"""Scores a duel, which measures whether one bot (called NEW) is stronger than another (called OLD)."""

from collections import Counter
from collections.abc import Sequence
from statistics import NormalDist
from typing import Any

from brisca.config.options import DuelOptions
from brisca.config.spec import Entrant
from brisca.figures import percent, probability, rounded, signed
from brisca.match.ids import MatchId
from brisca.match.outcomes import CONTESTED
from brisca.records.packing import Result
from brisca.stats.lead import Estimate, estimate, lead_from
from brisca.stats.ratings import FEW_DEALS
from brisca.stats.scores import Scores
from brisca.stats.sprt import Sprt, Verdict, elo_of
from brisca.text import count
from brisca.v1 import match_pb2

NEW = 1
_MOST_FORFEITS = 1 / 20
"""The largest share of a duel's matches that the baseline bot, OLD, may forfeit.

If it forfeits more, the duel's statistical test cannot declare that the bot under test, NEW, is stronger.
"""


def pair_number(result: Result) -> int:
    """Return the number, from 1, of the pair of matches that this result belongs to.

    A duel, which tests whether one bot is stronger than another, is scored in pairs of matches. A pair is
    either one deal that is played twice with the sides swapped, or two consecutive matches with different
    cards.
    """
    return result.deal if result.leg else (result.deal + 1) // 2


class Duel:
    """The running score of a duel, which tests whether one bot (NEW) is stronger than another (OLD).

    All figures are from the point of view of NEW, which is entrant 1.
    """

    def __init__(self, new: str, old: str, options: DuelOptions) -> None:
        self.new, self.old = new, old
        self.test = Sprt(*options.sprt, options.alpha, options.beta) if options.sprt else None
        self.pairs = [0, 0, 0]
        """Three counts of pairs of matches: those in which the bot under test lost both, won one, and won
        both.
        """
        self.corrected = Scores() if options.correct_luck else None
        """The scores of the bot under test, with the estimated luck of the cards subtracted from each match.

        It is None if the duel does not correct for luck.
        """
        self.luck: dict[MatchId, float] = {}
        """How much the luck of the cards added to side 0's chance of winning each match, keyed by the match's
        id.

        If the duel corrects for luck, the caller must fill this in before calling `add`.
        """
        self.forfeits = {new: 0, old: 0}
        self._points = self._rounds = self._matches = 0
        self._benched: list[str] = []

    def note_conduct(self, losses: Counter[tuple[str, int]], entrants: Sequence[Entrant]) -> None:
        """Record how many matches each bot has forfeited, and which bots were benched (taken out of play for
        failing).

        `losses` counts the lost matches, keyed by the loser's name and the MatchEnding.
        """
        self.forfeits = {name: losses[name, match_pb2.MATCH_ENDING_FORFEIT] for name in self.forfeits}
        self._matches = sum(number for (_, ending), number in losses.items() if ending in CONTESTED)
        self._benched = [entrant.name for entrant in entrants if entrant.benched is not None]

    def add(self, pair: Sequence[Result]) -> None:
        """Add two matches between the compared bots to their score.

        Both are ignored if either is missing, was won because a bot did not turn up, or has no winner.
        """
        lucks = [
            self.luck.pop(one.match_id) * (1 if one.bot0 == NEW else -1) for one in pair if self.corrected
        ]
        if len(pair) != 2 or any(result.ending not in CONTESTED for result in pair):
            return
        if self.corrected:
            self.corrected.add([(one.winner == NEW) - luck for one, luck in zip(pair, lucks, strict=True)])
        self.pairs[sum(result.winner == NEW for result in pair)] += 1
        self._points += sum((one.points0 - one.points1) * (1 if one.bot0 == NEW else -1) for one in pair)
        self._rounds += sum(result.rounds0 + result.rounds1 for result in pair)

    @property
    def llr(self) -> float | None:
        if self.test and self.corrected and self.corrected.groups:
            return self.test.normal_llr(self.corrected.groups, self.corrected.mean, self.corrected.scatter)
        return self.test.llr(self.pairs) if self.test else None

    @property
    def by_score(self) -> Verdict:
        """The verdict of the sequential probability ratio test on the score alone, even if a bot forfeited or
        failed.

        It is "undecided" if the duel has no such test.
        """
        return self.test.verdict(self.llr or 0) if self.test else "undecided"

    @property
    def reason(self) -> str | None:
        """The reason why the duel's statistical test cannot give a verdict, or None if nothing prevents one.

        The score cannot be trusted if a bot was benched (taken out of play for failing), or if the baseline
        bot, OLD, has forfeited too many matches.
        """
        if self.test and self._benched:
            return f"{' and '.join(self._benched)} {'is' if len(self._benched) == 1 else 'are'} benched"
        if self.test and self.by_score != "H0" and self.forfeits[self.old] > _MOST_FORFEITS * self._matches:
            return f"{self.old} forfeited more than a twentieth of the matches"
        return None

    @property
    def verdict(self) -> Verdict:
        return "undecided" if self.reason else self.by_score

    @property
    def points_per_round(self) -> float | None:
        return self._points / self._rounds if self._rounds else None

    @property
    def approximate(self) -> bool:
        return sum(self.pairs) < FEW_DEALS or estimate(self.pairs) is None

    def lead(self) -> Estimate | None:
        """Return how many Elo points the bot under test leads its opponent by, or None before any result
        counts.
        """
        if (scores := self.corrected) and scores.groups:
            mean, low, high = scores.interval()
            if low > 0 and high < 1:
                return Estimate(
                    elo_of(mean), elo_of(low), elo_of(high), NormalDist().cdf((mean - 0.5) / scores.error)
                )
        return lead_from(self.pairs)

    def to_json(self) -> dict[str, Any]:
        elo, low, high, los = self.lead() or (None, None, None, None)
        return {
            "new": self.new,
            "old": self.old,
            "pairs": list(self.pairs),
            "elo": rounded(elo),
            "elo_low": rounded(low),
            "elo_high": rounded(high),
            "approximate": self.approximate,
            "luck_corrected": self.corrected is not None,
            "los": probability(los),
            "points_per_round": rounded(self.points_per_round, 2),
            "llr": rounded(self.llr, 3),
            "verdict": self.verdict,
            "reason": self.reason,
            "new_forfeits": self.forfeits[self.new],
            "old_forfeits": self.forfeits[self.old],
        }

    def score_line(self) -> str:
        """Return the score as one line of text.

        An example is `+30 =52 -18  Elo +42 (-5 to +90)  LOS 95.9%  +1.8 pts/round  LLR 1.20/2.94`.
        """
        lost, split, won = self.pairs
        parts = [f"+{won} ={split} -{lost}"]
        if lead := self.lead():
            tilde = "~" if self.approximate else ""
            parts += [
                f"Elo {tilde}{signed(lead.elo)} ({signed(lead.low)} to {signed(lead.high)})",
                f"LOS {percent(lead.los)}",
            ]
        if self.points_per_round is not None:
            parts.append(f"{self.points_per_round:+z.1f} pts/round")
        if self.test:
            llr = self.llr or 0
            parts.append(f"LLR {llr:z.2f}/{self.test.bounds[llr >= 0]:.2f}")
        return "  ".join(parts)

    def sentence(self) -> str:
        new, old = self.forfeits.values()
        forfeits = f" {self.new} forfeited {count(new, 'match')}, and {self.old} {old:,}."
        return self._conclusion() + (forfeits if new or old else "")

    def _conclusion(self) -> str:
        if self.reason:
            return f"Undecided, because {self.reason}: fix that, and run the duel again."
        lead = self.lead()
        if lead is None:
            return f"Nothing can be said of {self.new} and {self.old}: no pair of matches was played."
        roughly = "roughly " if self.approximate else ""
        correction = ", with luck taken out" if self.corrected else ""
        return (
            f"{self._finding(lead)}: {roughly}{signed(lead.elo)} Elo "
            f"(95% interval {signed(lead.low)} to {signed(lead.high)}) "
            f"after {count(2 * sum(self.pairs), 'match')}{correction}."
        )

    def _finding(self, lead: Estimate) -> str:
        new, old = self.new, self.old
        if self.test is None:
            if lead.low > 0 or lead.high < 0:
                return f"{new} is {'stronger' if lead.low > 0 else 'weaker'} than {old}"
            return f"These matches cannot tell {new} from {old}"
        elo0, elo1 = self.test.elo0, self.test.elo1
        if self.verdict == "H1":
            claim = "is stronger than" if elo0 >= 0 else f"is less than {-elo0:g} Elo weaker than"
            return f"H1 accepted, so {new} {claim} {old}"
        if self.verdict == "H0":
            claim = f"is not {elo1:g} Elo stronger than" if elo1 > 0 else "is weaker than"
            return f"H0 accepted, so {new} {claim} {old}"
        return f"The test needs more matches to tell whether {new} leads {old} by {elo0:g} or by {elo1:g} Elo"
