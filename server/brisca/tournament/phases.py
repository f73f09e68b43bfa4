"""Decides what a tournament plays next, and makes and stores the pairings of rounds and later stages."""

from collections.abc import Iterator
from dataclasses import replace

from brisca.errors import UsageError
from brisca.records import pairings, search
from brisca.records.store import Store
from brisca.results.stage import BegunStage
from brisca.results.stages import Stages
from brisca.results.tally import Tally
from brisca.text import count
from brisca.tournament.schedule import Phase, Schedule, runs_of


def phases(store: Store, schedule: Schedule) -> Iterator[Phase]:
    """Yield the tournament's matches in groups (phases), such as a whole round robin or one knockout round.

    The results of one group may decide who meets in the next, so the caller must play and store each group
    before asking for another.
    """
    tally, played = Tally(schedule.tournament), set[int]()
    stages = Stages(store, store.tournament(schedule.tournament), tally)
    if awaited := stages.current.awaited_before_pairing():
        yield Phase(stages.current.settings, iter(()), iter(()), 0, "", stages.matches_left, awaited)
    while not (stages := _pair_on(store, schedule.tournament, tally)).finished:
        stage = stages.current
        if not stage.fixed_matches_left:
            phase = _round(stage, _schedule_of(store, stage, schedule))
        elif stage.index in played:
            return  # The stage was cut short, or a bot that this run has not built was reinstated in it.
        else:
            played.add(stage.index)
            own = _schedule_of(store, stage, schedule)
            launched, remote = own.pairings(remote=False), own.pairings(remote=True)
            title = stage.name if schedule.settings.stage else ""
            phase = Phase(stage.settings, launched, remote, stage.fixed_matches_left, title)
        yield phase._replace(later_matches=stages.matches_left - phase.matches)


def _schedule_of(store: Store, stage: BegunStage, whole: Schedule) -> Schedule:
    ready = {entrant.number: entrant for entrant in whole.entrants}
    return replace(
        whole,
        settings=stage.settings,
        entrants=[ready.get(entrant.number, entrant) for entrant in stage.format.entrants],
        stored=runs_of(search.stored_deals(store, whole.tournament, stage.deals)),
        first_deal=stage.deals.start,
        attempt=stage.attempt,
    )


def _round(stage: BegunStage, schedule: Schedule) -> Phase:
    ready, format = {entrant.number: entrant for entrant in schedule.entrants}, stage.format
    wanting = [meeting for meeting in stage.rounds[-1] if stage.matches_missing(meeting)]
    left = [
        schedule.pairing((ready[one.first.number], ready[one.sides[1].number]), format.matches_wanted(one))
        for one in wanting
    ]
    extra = all(meeting.matches >= stage.settings.matches for meeting in wanting)
    title = "" if extra else f"{stage.name}: {format.title(len(stage.rounds))}"
    launched, remote = (iter([one for one in left if one.has_remote == kind]) for kind in (False, True))
    return Phase(stage.settings, launched, remote, sum(pairing.matches for pairing in left), title)


def _pair_on(store: Store, tournament: int, tally: Tally) -> Stages:
    """Work out from the results so far which bots meet next, and store those pairings.

    This repeats until there are matches to play or the tournament is finished. Return the resulting state of
    the tournament's stages.
    """
    with store.transaction():
        while True:
            stages = Stages(store, store.tournament(tournament), tally)
            if not _close(store, tournament, stages.current):
                if not (due := stages.due()):
                    return stages
                pairings.add_pairings(store, tournament, due)


def _close(store: Store, tournament: int, stage: BegunStage) -> bool:
    """Store which bots were out of play when they finished their matches of the stage's latest round.

    A bot that was taken out of play ("benched") may return later, and that must not change who won the round.
    Return whether anything in the database changed.
    """
    changed = False
    for row, meeting in zip(stage.rows[-1], stage.rounds[-1], strict=True) if stage.rows else ():
        benched = None if stage.matches_missing(meeting) else meeting.benched[0] + 2 * meeting.benched[1]
        if meeting.second and benched != row.benched:
            pairings.set_benched(store, tournament, row, benched)
            changed = True
    return changed


def settle_later_pairings(store: Store, number: int, *, redo_later: bool) -> list[str]:
    """Handle later rounds whose pairings became wrong when the organiser changed earlier results.

    With `redo_later`, the pairings and matches of those rounds are set aside, and messages for the user are
    returned. Without it UsageError is raised, so that the caller's transaction undoes the organiser's
    changes.
    """
    if not (wrong := Stages(store, store.tournament(number)).discrepancy()):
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
