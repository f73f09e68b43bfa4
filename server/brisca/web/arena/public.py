"""Renders the pages of an arena that anyone may read: its front page, its teams, and each team."""

import time
from typing import Any

from starlette.exceptions import HTTPException

from brisca.records import teams
from brisca.records.announcements import announcements
from brisca.records.past_ratings import ratings_of
from brisca.records.tournament_lists import organisers_tournaments, tournaments_before
from brisca.results.privacy import Reader
from brisca.web import charts
from brisca.web.arena.manual import organisers_markdown
from brisca.web.content import Content
from brisca.web.live import Draft

_LATEST_TOURNAMENTS = 5
_LATEST_FINALS = 3


def draft_front(content: Content) -> Draft:
    settings, folder = content.settings, content.folder
    with folder.open() as store:
        boards = content.boards(
            store, [one.id for one in tournaments_before(store, None, _LATEST_TOURNAMENTS)]
        )
        finals = content.boards(store, [one.id for one in organisers_tournaments(store, _LATEST_FINALS)])
        rated, league = content.results.league(store)
        announced = announcements(store, settings.submissions)
    goes_on = settings.every and folder.has_referee() and not content.published
    return content.draft(
        "front.html",
        settings=settings,
        announced=announced,
        about=organisers_markdown(settings.about_text(folder.path)),
        next_start=settings.next_start(time.time()) if goes_on else None,
        boards=[board for board in boards if board.tournament.options.league],
        finals=finals,
        league=league.rows,
        rated=len(rated),
    )


def teams_values(content: Content, reader: Reader) -> dict[str, Any]:
    """Return the template variables for teams.html. Only the organiser sees unapproved or revoked teams."""
    with content.folder.open() as store:
        with_tokens, every = store.token_hashes(), teams.teams(store)
    listed = {
        name: team
        for name, team in every.items()
        if reader.organiser or (team.approved and name in with_tokens)
    }
    return {"teams": listed, "revoked": every.keys() - with_tokens}


def team_values(content: Content, name: str, reader: Reader) -> dict[str, Any]:
    """Return the template variables for team.html, which is one team's public page."""
    with content.folder.open() as store:
        team, ratings = teams.teams(store).get(name), ratings_of(store, name)
        if team is None or not (team.approved or reader.organiser or reader.team == name):
            raise HTTPException(404, "No approved team has that name.")
        league = content.results.league(store)[1]
        versions, rated = teams.versions(store, name), content.results.versions(store, name)
    meetings = {
        row.bot: charts.HeadToHead(league.wins[name, row.bot], league.wins[row.bot, name])
        for row in league.rows
    }
    return {
        "name": name,
        "team": team,
        "league": league.rows,
        "history": charts.History(ratings) if ratings else None,
        "versions": versions,
        "rated": rated,
        "rivals": [(row, meetings[row.bot]) for row in league.rows if any(meetings[row.bot])],
    }
