"""Disqualifies a bot from a stored tournament.

The stored matches are not altered, but the bot's matches no longer count. It is therefore safe to do this
without the folder's lock, while a referee is running.
"""

from brisca.errors import UsageError
from brisca.records.past_ratings import forget_ratings
from brisca.records.search import count_matches
from brisca.records.store import Store


def disqualify(store: Store, tournament: int, number: int, reason: str, *, undo: bool = False) -> int:
    """Disqualify entrant `number`, or reinstate it with `undo`, and return how many matches it has stored."""
    with store.transaction():
        [entrant] = [one for one in store.entrants(tournament) if one.number == number]
        if undo and entrant.disqualified is None:
            raise UsageError(f"{entrant.name} is not disqualified, so there is nothing to undo")
        if not undo and entrant.disqualified is not None:
            raise UsageError(
                f"{entrant.name} is already disqualified ({entrant.disqualified}). "
                "To give another reason, use --undo first."
            )
        store.update_entrant(tournament, number, "disqualified", None if undo else reason)
        store.add_correction(tournament, "reinstate" if undo else "disqualify", entrant.name, reason)
        forget_ratings(store, tournament)
        return count_matches(store, tournament, bot=number)
