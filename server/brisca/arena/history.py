"""Stores each team's rating after each scheduled tournament, for the charts on the teams' web pages."""

import asyncio
import time
from dataclasses import asdict
from functools import partial

from brisca.arena.authorisation import Caller
from brisca.arena.queries import QueryThread, is_over
from brisca.records import past_ratings
from brisca.records.past_ratings import PastRating, VersionRecord
from brisca.records.recorder import Recorder
from brisca.records.store import Correction, Store
from brisca.results.cache import ResultsCache

_Corrections = dict[int, list[Correction]]
"""Maps a tournament's id to the organiser's corrections to it, such as disqualifications.

It is recorded when ratings are computed, so that ratings which a later correction made stale are not stored.
"""


class RatingHistory:
    """A background task that stores the teams' ratings after each of the arena's scheduled tournaments.

    A tournament lacks stored ratings when it has just ended, or when a disqualification has deleted them. The
    statistics of each bot version that played are stored too, so that they remain available once the
    tournament is too old to affect the current ratings.
    """

    def __init__(self, queries: QueryThread, recorder: Recorder) -> None:
        self._queries = queries
        self._recorder = recorder
        self._results = ResultsCache(1)
        self._outdated = asyncio.Event()

    def refresh(self) -> None:
        """Ask the background task to compute and store the missing ratings soon."""
        self._outdated.set()

    async def run(self) -> None:
        """Store the missing ratings now and after each `refresh`, until this task is cancelled."""
        while True:
            self._outdated.clear()
            for tournament in await self._queries.read(Caller(None), past_ratings.tournaments_to_rate):
                began = time.monotonic()
                rate = partial(self._ratings_after, tournament)
                await self._recorder.call(partial(_keep, *await self._queries.read(Caller(None), rate)))
                # Striking a team from the league can invalidate months of ratings. The pause keeps that work
                # from delaying matches.
                await asyncio.sleep(time.monotonic() - began)
            await self._outdated.wait()

    def _ratings_after(
        self, tournament: int, store: Store
    ) -> tuple[list[PastRating], list[VersionRecord], _Corrections]:
        if not is_over(store, store.tournament(tournament)):
            return [], [], {}
        (rated, league), ratings, records = self._results.league(store, tournament), [], []
        for entrant in (each for each in store.entrants(tournament) if each.disqualified is None):
            team, rating, version = entrant.name, league.ratings[entrant.name], entrant.spec.hosted_version
            if rating.elo is not None and rating.low is not None and rating.high is not None:
                ratings.append(PastRating(team, tournament, version, rating.elo, rating.low, rating.high))
            if version:
                records.append(
                    VersionRecord(team, version, tournament, asdict(league.versions_of(team)[version]))
                )
        return ratings, records, {number: store.corrections(number) for number in rated}


def _keep(
    ratings: list[PastRating], records: list[VersionRecord], corrections: _Corrections, store: Store
) -> None:
    """Store the teams' ratings and their bots' statistics, unless they have become stale.

    They are stale if the organiser has changed a tournament's results, for example by disqualifying a team,
    since they were computed.
    """
    if ratings:
        with store.transaction():
            if all(store.corrections(number) == made for number, made in corrections.items()):
                past_ratings.add_ratings(store, ratings, records)
