"""Plays seasons of an arena's league, in which one team follows a strategy and the others play honestly.

Matches are coin tosses weighted by the teams' true ratings. They are ranked by the real `League`. A seed
fixes every toss, so two strategies can be compared on the same luck.
"""

from collections import Counter
from itertools import combinations
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from brisca.config.spec import BotSpec, Entrant
from brisca.results.league import League
from brisca.results.league_results import LeagueResults
from brisca.v1.match_pb2 import MATCH_ENDING_PLAYED, MATCH_ENDING_WALKOVER

TEAMS = ["sly", *(f"team{number}" for number in range(1, 8))]
TOURNAMENTS = 10
MATCHES = 20


class Plan(NamedTuple):
    """What the team `sly` does in one tournament."""

    version: int = 1
    """The hosted version that it enters, or 0 if it connects a bot of its own."""
    enters: bool = True
    plays: int = MATCHES
    """How many matches of each of its pairings it plays."""
    avoids: tuple[str, ...] = ()
    """The opponents against which it plays no match."""
    is_cut: bool = False
    """Whether time runs out before its other matches. Otherwise they are walkovers."""
    stays_if_behind: bool = False
    """Whether it plays all its matches after all, if it lost most of the first ones."""


class Season:
    def __init__(self, seed, tournaments=TOURNAMENTS):
        self.results = []
        self.plans = []
        self.left = tournaments
        self._tosses = np.random.default_rng(seed).random((tournaments, len(TEAMS), len(TEAMS), MATCHES))

    @property
    def league(self):
        return League(self.results[-TOURNAMENTS:])

    @property
    def leads(self):
        return bool(self.results) and self.league.rows[0].bot == "sly"

    def play(self, plan, lead=0):
        """Add one tournament, in which `sly` is truly `lead` Elo points stronger than the others."""
        chances = np.full((len(TEAMS), 1, 1), 0.5)
        chances[0] = 1 / (1 + 10 ** (-lead / 400))
        first_wins = self._tosses[len(self.results)] < chances
        if plan.stays_if_behind and first_wins[0, 1:, : plan.plays].mean() < 0.5:
            plan = plan._replace(plays=MATCHES)
        self.results.append(LeagueResults(_tally(first_wins, plan)))
        self.plans.append(plan)
        self.left -= 1


def _tally(first_wins, plan):
    """The totals that a `Tally` would hold after these matches."""
    numbers = range(0 if plan.enters else 1, len(TEAMS))
    deals, wins = {}, Counter()
    for first, second in combinations(numbers, 2):
        played = MATCHES if first else 0 if TEAMS[second] in plan.avoids else plan.plays
        won = int(first_wins[first, second, :played].sum())
        deals[TEAMS[first], TEAMS[second]] = +Counter({(1, 0): won, (0, 1): played - won})
        wins[first, second, MATCH_ENDING_PLAYED] = won
        wins[second, first, MATCH_ENDING_PLAYED] = played - won
        wins[second, first, MATCH_ENDING_WALKOVER] = 0 if plan.is_cut else MATCHES - played
    return SimpleNamespace(
        entrants=[Entrant(n, BotSpec(TEAMS[n], hosted_version=1 if n else plan.version)) for n in numbers],
        tournament=SimpleNamespace(
            stopped="cut" if plan.is_cut else None, settings=SimpleNamespace(matches=MATCHES)
        ),
        matches=wins.total(),
        wins=+wins,
        deals=lambda: deals,
        losses=Counter,
    )


def honest(season):
    return Plan()


def submits_again_unless_leading(season):
    latest = season.plans[-1].version if season.plans else 0
    return Plan(latest if season.leads else latest + 1)


def submits_again_and_refuses_to_play_once_leading(season):
    return Plan(99, plays=0) if season.leads else Plan(len(season.plans) + 1)


def goes_back_to_its_luckiest_version(season):
    if season.left > 2:
        return Plan(len(season.plans) + 1)
    return Plan(max(season.league.versions_of("sly").values(), key=lambda row: row.elo).version)


def joins_for_the_last(tournaments):
    return lambda season: Plan(enters=season.left <= tournaments)


def stays_away_while_leading(season):
    return Plan(0, enters=not season.leads)


def skips_the_last_tournament_if_leading(season):
    return Plan(0, enters=season.left > 1 or not season.leads)


def skips_the_last_tournament_if_far_ahead(season):
    if season.left > 1:
        return Plan(0)
    first, second = season.league.rows[:2]
    return Plan(0, enters=first.bot != "sly" or first.elo - second.elo < 10)


def plays_slowly_while_leading(season):
    return Plan(2, plays=2, is_cut=True) if season.leads else Plan()


def disconnects_halfway_when_ahead(season):
    return Plan(0, plays=MATCHES // 2, stays_if_behind=True)


def avoids_the_team_that_beat_it_most(season):
    wins = season.league.wins
    return Plan(0, avoids=(max(TEAMS[1:], key=lambda team: wins[team, "sly"] - wins["sly", team]),))


STRATEGIES = {
    **{
        strategy.__name__.replace("_", " "): strategy
        for strategy in (
            submits_again_unless_leading,
            submits_again_and_refuses_to_play_once_leading,
            goes_back_to_its_luckiest_version,
            stays_away_while_leading,
            skips_the_last_tournament_if_leading,
            skips_the_last_tournament_if_far_ahead,
            plays_slowly_while_leading,
            disconnects_halfway_when_ahead,
            avoids_the_team_that_beat_it_most,
        )
    },
    **{f"joins for the last {number}": joins_for_the_last(number) for number in (1, 3, 6)},
}


def ends_first(strategy, seasons):
    """For each of that many seasons between equal teams, whether `sly` is first at its end."""
    firsts = []
    for season in map(Season, range(seasons)):
        while season.left:
            season.play(strategy(season))
        firsts.append(season.leads)
    return np.array(firsts, dtype=float)


def gain(firsts, honest_firsts):
    """How much more often a strategy ends first than honest play, and the standard error of that."""
    difference = firsts - honest_firsts
    return difference.mean(), difference.std() / len(difference) ** 0.5


def tournaments_to_the_top(seasons, lead=100):
    """For each season, how many tournaments an average team needs to be first once it gains `lead` Elo."""
    needed = []
    for seed in range(seasons):
        season = Season(seed, 2 * TOURNAMENTS)
        for _ in range(TOURNAMENTS):
            season.play(Plan())
        season.play(Plan(2), lead)
        while not season.leads:
            season.play(Plan(2), lead)
        needed.append(len(season.results) - TOURNAMENTS)
    return np.array(needed)
