"""Disqualifies ("strikes") a team from an arena's tournaments, and undoes such a disqualification."""

from brisca.records.disqualification import disqualify
from brisca.records.store import Store
from brisca.records.tournament_lists import league_tournaments, organisers_tournaments

_STRUCK = "struck from the league"


def strike(store: Store, name: str, reason: str, *, undo: bool, everywhere: bool) -> list[int]:
    """Disqualify the team `name` from all the arena's scheduled tournaments, or reverse that if `undo` is
    set.

    With `everywhere`, the tournaments that the organiser started by hand are included. Disqualifications that
    this function did not make are left as they are. The result has the number of the team's matches in each
    tournament that was changed.
    """
    why, matches = "" if undo else f"{_STRUCK}: {reason}" if reason else _STRUCK, []
    organisers = organisers_tournaments(store, -1) if everywhere or undo else []
    for tournament in league_tournaments(store) + organisers:
        for entrant in store.entrants(tournament.id):
            if entrant.name != name or entrant.spec.kind == "house":
                continue
            if (entrant.disqualified or "").startswith(_STRUCK) if undo else entrant.disqualified is None:
                matches.append(disqualify(store, tournament.id, entrant.number, why, undo=undo))
    return matches
