"""Lists an arena's tournaments by kind.

The kinds are the league tournaments that the arena starts automatically, those that the organiser starts, and
challenges, which are unrated matches that a team asks for.
"""

from brisca.records.store import Store, Tournament

_IS_CHALLENGE = "json_extract(options, '$.challenge') IS 1"


def tournaments_before(store: Store, before: int | None, most: int, skipping: int = 0) -> list[Tournament]:
    """Return up to `most` tournaments with ids below `before`, newest first.

    Challenges, which are unrated matches that a team asked for, are left out.
    """
    where = f"WHERE (?1 IS NULL OR id < ?1) AND NOT {_IS_CHALLENGE}"
    return store.select_tournaments(f"{where} ORDER BY id DESC LIMIT ?2 OFFSET ?3", before, most, skipping)


def count_tournaments(store: Store) -> int:
    """Return the number of tournaments, leaving out the unrated matches that teams asked for (challenges)."""
    [(number,)] = store.query(f"SELECT count(*) FROM tournaments WHERE NOT {_IS_CHALLENGE}")
    return int(number)


def league_tournaments(store: Store, most: int = -1, until: int | None = None) -> list[Tournament]:
    """Return the latest `most` tournaments that the arena started by itself, with ids up to `until`, oldest
    first.
    """
    where = "WHERE json_extract(options, '$.league') AND (?2 IS NULL OR id <= ?2)"
    return store.select_tournaments(f"{where} ORDER BY id DESC LIMIT ?1", most, until)[::-1]


def organisers_tournaments(store: Store, most: int) -> list[Tournament]:
    """Return the latest `most` tournaments that the organiser started, newest first."""
    where = f"WHERE json_extract(options, '$.league') IS NOT 1 AND NOT {_IS_CHALLENGE}"
    return store.select_tournaments(f"{where} ORDER BY id DESC LIMIT ?", most)


def tournaments_of(store: Store, team: str, most: int, *, challenges: bool) -> list[Tournament]:
    """Return up to `most` tournaments that the team entered, newest first.

    With `challenges`, only the unrated challenges that it made or received are returned, and otherwise only
    its other tournaments. A built-in bot that happens to have the team's name is not treated as the team.
    """
    is_team = "entrants.name = ?1 AND json_extract(spec, '$.kind') != 'house'"
    entered = f"EXISTS (SELECT 1 FROM entrants WHERE tournament = id AND {is_team})"
    where = f"WHERE ({_IS_CHALLENGE}) = ?2 AND {entered}"
    return store.select_tournaments(f"{where} ORDER BY id DESC LIMIT ?3", team, challenges, most)


def challenge_times(store: Store, bot: str, since: float) -> list[float]:
    """Return the times after `since` at which the team `bot` asked for unrated matches (challenges), oldest
    first.
    """
    made = "EXISTS (SELECT 1 FROM entrants WHERE tournament = id AND number = 1 AND entrants.name = ?1)"
    found = store.select_tournaments(
        f"WHERE created > ?2 AND {_IS_CHALLENGE} AND {made} ORDER BY id", bot, since
    )
    return [tournament.created for tournament in found]
