"""What a tournament plays next. A contest's pairings are made, stored and closed here."""

from collections.abc import Iterator
from dataclasses import replace

from brisca.config.spec import Entrant
from brisca.errors import UsageError
from brisca.formats import is_contest
from brisca.formats.base import RoundsFormat
from brisca.records import pairings, search, totals
from brisca.records.store import Store
from brisca.results.contest import Contest
from brisca.results.stage import BegunStage
from brisca.results.tally import Tally
from brisca.text import count
from brisca.tournament.schedule import Phase, Schedule, runs_of


def phases(store: Store, schedule: Schedule, *, warm: bool) -> Iterator[Phase]:
    """Each must be played and stored before the next is asked for. `warm` is as for `Schedule.in_passes`."""
    if not is_contest(schedule.settings):
        left = schedule.matches - totals.counted_matches(store, schedule.tournament)
        yield Phase(schedule.settings, schedule.in_passes(warm=warm), left)
        return
    tallies: dict[int, Tally] = {}
    contest = Contest(store, store.tournament(schedule.tournament), tallies)
    if awaited := contest.current.awaited_before_pairing():
        yield Phase(
            contest.current.settings, iter(()), 0, later_matches=contest.matches_left, awaited=awaited
        )
    while not (contest := _pair_on(store, schedule.tournament, tallies)).finished:
        stage = contest.current
        ready = {entrant.number: entrant for entrant in schedule.entrants}
        own = replace(
            schedule,
            settings=stage.settings,
            entrants=[ready.get(entrant.number, entrant) for entrant in stage.format.entrants],
            stored=runs_of(search.stored_deals(store, schedule.tournament, stage.deals)),
            first_deal=stage.deals.start,
            attempt=stage.attempt,
        )
        if isinstance(stage.format, RoundsFormat):
            phase = _round(stage, stage.format, own)
        else:
            phase = Phase(stage.settings, own.in_passes(warm=warm), stage.matches_left, stage.name)
        yield phase._replace(later_matches=contest.matches_left - phase.matches)


def _round(stage: BegunStage, format: RoundsFormat, schedule: Schedule) -> Phase:
    ready: dict[int, Entrant] = {entrant.number: entrant for entrant in schedule.entrants}
    wanting = [meeting for meeting in stage.rounds[-1] if stage.matches_missing(meeting)]
    left = [
        schedule.pairing((ready[one.first.number], ready[one.sides[1].number]), format.matches_wanted(one))
        for one in wanting
    ]
    extra = all(meeting.matches >= stage.settings.matches for meeting in wanting)
    title = "" if extra else f"{stage.name}: {format.title(len(stage.rounds))}"
    return Phase(stage.settings, iter(left), sum(pairing.matches for pairing in left), title)


def _pair_on(store: Store, tournament: int, tallies: dict[int, Tally]) -> Contest:
    """Close the pairings that are played out, and store those that follow, until there is play to do."""
    with store.transaction():
        while True:
            contest = Contest(store, store.tournament(tournament), tallies)
            if not _close(store, tournament, contest.current):
                if not (due := contest.due()):
                    return contest
                pairings.add_pairings(store, tournament, due)


def _close(store: Store, tournament: int, stage: BegunStage) -> bool:
    """Who was benched at a pairing's end is stored, since the bench may change. Says if a row changed."""
    changed = False
    for row, meeting in zip(stage.rows[-1], stage.rounds[-1], strict=True) if stage.rows else ():
        benched = None if stage.matches_missing(meeting) else meeting.benched[0] + 2 * meeting.benched[1]
        if meeting.second and benched != row.benched:
            pairings.set_benched(store, tournament, row, benched)
            changed = True
    return changed


def settle_later_pairings(store: Store, number: int, *, redo_later: bool) -> list[str]:
    """If stored pairings no longer follow after corrections, refuse those, or set the pairings aside.

    The caller's transaction undoes the corrections on a refusal. Returns what to tell the user.
    """
    tournament = store.tournament(number)
    if not is_contest(tournament.settings) or not (wrong := Contest(store, tournament).discrepancy()):
        return []
    stage, round = wrong.stage, wrong.round
    start = f"round {round} of {stage.name}" if round else stage.name
    if not redo_later:
        raise UsageError(
            f"After that correction {wrong.reason}. Nothing has been changed. "
            f"To play the tournament again from {start}, add --redo-later."
        )
    correction = store.corrections(number)[-1].id
    matches = pairings.supersede_from(store, number, stage.index, round, stage.deals, correction)
    return [f"From {start} on, {count(matches, 'match')} set aside, to be paired and played again."]
