"""Finding stored matches. Superseded ones are never found; a disqualified bot's are."""

from collections.abc import Iterator

from brisca.errors import BriscaError
from brisca.records.compression import unpack_replay
from brisca.records.packing import Result
from brisca.records.store import RESULT_COLUMNS, SCHEDULE_ORDER, Store
from brisca.v1 import replay_pb2


def find_matches(
    store: Store,
    tournament: int,
    *,
    bot: int | None = None,
    opponent: int | None = None,
    lost: bool = False,
    faults: bool = False,
    limit: int = -1,
    offset: int = 0,
) -> Iterator[Result]:
    """In the schedule's order. `lost` and `faults` are the entrant `bot`'s, or without one anybody's.

    `opponent` counts only with `bot`.
    """
    rows = store.query(
        f"SELECT {RESULT_COLUMNS} {_source(bot, opponent, lost, faults)} "
        f"ORDER BY {SCHEDULE_ORDER} LIMIT :limit OFFSET :offset",
        {"tournament": tournament, "bot": bot, "opponent": opponent, "limit": limit, "offset": offset},
    )
    return map(Result._make, rows)


def count_matches(
    store: Store,
    tournament: int,
    *,
    bot: int | None = None,
    opponent: int | None = None,
    lost: bool = False,
    faults: bool = False,
) -> int:
    sql = f"SELECT count(*) {_source(bot, opponent, lost, faults)}"
    [(number,)] = store.query(sql, {"tournament": tournament, "bot": bot, "opponent": opponent})
    return int(number)


def find_replays(store: Store, tournament: int, *, bot: int | None = None) -> Iterator[replay_pb2.Replay]:
    """In the schedule's order, one at a time."""
    for (data,) in store.query(
        f"SELECT (SELECT data FROM replays WHERE match = id) {_source(bot)} ORDER BY {SCHEDULE_ORDER}",
        {"tournament": tournament, "bot": bot},
    ):
        if data is None:
            raise BriscaError(f"a replay is missing from {store.path}: `brisca verify` says which")
        yield unpack_replay(data)


def _source(bot: int | None, opponent: int | None = None, lost: bool = False, faults: bool = False) -> str:
    where = "WHERE tournament = :tournament AND superseded = 0"
    if bot is None:
        # Faults are rare, and one pass through the table is quicker than a jump for each entry of the index.
        rare = f"NOT INDEXED {where} AND length(faults0) + length(faults1) > 0"
        return f"FROM matches {rare if faults else where}" + " AND winning_side IS NOT NULL" * lost
    pairing = "first = min(:bot, :opponent) AND second = max(:bot, :opponent)"
    return (
        f"FROM matches {where} AND {':bot IN (first, second)' if opponent is None else pairing}"
        + " AND winning_side = (bot0 = :bot)" * lost
        + " AND length(CASE bot0 WHEN :bot THEN faults0 ELSE faults1 END) > 0" * faults
    )
