"""Serves the pages that only a signed-in team can see.

They show the team's rank, its access token, the code that it submitted, test runs of its code, logs and
replays.
"""

from collections.abc import Iterator
from typing import Any

from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response, StreamingResponse

from brisca.arena.challenges import challenges_left
from brisca.house_bots import HOUSE_BOTS
from brisca.launching.output import end_of_log
from brisca.records import search, teams
from brisca.records.announcements import announcements
from brisca.records.export import replay_line
from brisca.records.store import Store
from brisca.records.tournament_lists import tournaments_of
from brisca.results.cache import Board
from brisca.results.paths import remover_for
from brisca.results.privacy import Reader
from brisca.text import alphabetical
from brisca.web.arena.base import UNSTORED, ArenaPages, saved_as
from brisca.web.arena.bot_errors import bot_errors, output_cleaner
from brisca.web.arena.editor import latest_file, starter_file
from brisca.web.content import Content, number_in
from brisca.web.forms import text_of
from brisca.web.live import Draft

_LISTED = 10
_LOG_BYTES = 256 * 2**10
_TRIAL_OUTPUT_BYTES = 8 * 2**10
_LISTED_MATCHES = 20
_NOT_THE_DRAFTS = ("[brisca] ", "brisca-bot: connected")
"""The prefixes of log lines that the referee or the `brisca_bot` library wrote, and not the team's own code.
"""


class OwnPages(ArenaPages):
    """The handlers of the pages that only a signed-in team may read. Its forms are in `team_forms.py`."""

    async def home(self, request: Request, mistake: str = "", sent: FormData | None = None) -> Response:
        site, (name, _) = self.site, self.signed_in_team(request)
        with site.folder.open() as store:
            every, with_tokens = teams.teams(store), store.token_hashes()
            team, versions = every[name], teams.versions(store, name)
            challenges, tournaments = (
                site.boards(
                    store, [one.id for one in tournaments_of(store, name, _LISTED, challenges=wanted)]
                )
                for wanted in (True, False)
            )
            rivals = [
                other
                for other, rival in every.items()
                if team.approved
                and rival.approved
                and rival.active
                and other in with_tokens
                and other != name
            ]
            played = next((board for board in tournaments if _has_played(board, name)), None)
            trial = next((board for board in challenges if board.entrants[0].spec.draft), None)
            return self.page(
                request,
                "own.html",
                mistake=mistake,
                name=name,
                team=team,
                token=self.tokens.shown_to(request, name),
                settings=site.settings,
                announced=announcements(store, site.settings.submissions),
                league=site.results.league(store)[1].rows,
                played=played,
                errors=bot_errors(site.folder, store, played, name) if played else [],
                versions=versions,
                rated=site.results.versions(store, name),
                submissions=teams.submissions_of(store, name, _LISTED),
                opponents=sorted(rivals, key=alphabetical) + [f"house:{bot}" for bot in HOUSE_BOTS],
                house_bots=HOUSE_BOTS,
                latest=latest_file(site.folder, versions[team.active - 1] if team.active else None),
                starter=starter_file(),
                typed=text_of(sent, "source") if sent else "",
                trial=self._trial_values(store, trial, name) if trial else None,
                left=challenges_left(store, name, site.settings.challenges)[0],
                challenges=challenges,
                tournaments=tournaments,
                logs=[label for _, label, _ in site.folder.version_logs(name)],
            )

    async def trial(self, request: Request) -> Response:
        site, (name, _) = self.site, self.signed_in_team(request)
        with site.folder.open() as store:
            board = site.board(store, number_in(request.path_params["tournament"]), Reader(team=name))
            if not (board.entrants[0].spec.draft and board.entrants[0].name == name):
                raise HTTPException(404, "The team has no such trial.")
            left = challenges_left(store, name, site.settings.challenges)[0]
            trial = self._trial_values(store, board, name)
        return self.page(request, "trial.html", trial=trial, left=left, settings=site.settings)

    def _trial_values(self, store: Store, board: Board, team: str) -> dict[str, Any]:
        folder = self.site.folder
        cleaned = output_cleaner(folder, board, team)
        logs = folder.draft_logs(team, board.entrants[0].spec.draft)[:1]
        printed = "".join(end_of_log(file, _TRIAL_OUTPUT_BYTES).decode(errors="replace") for file in logs)
        own_lines = [line for line in cleaned(printed).splitlines() if not line.startswith(_NOT_THE_DRAFTS)]
        return {
            "board": board,
            "row": next(row for row in board.rows if row.bot == team),
            "errors": bot_errors(folder, store, board, team),
            "results": list(search.find_matches(store, board.tournament.id, limit=_LISTED_MATCHES)),
            "printed": "\n".join(own_lines),
        }

    async def submission(self, request: Request) -> Response:
        number, (name, _) = number_in(request.path_params["submission"]), self.signed_in_team(request)
        return self.site.live(draft_submission, name, number).response(request)

    async def log(self, request: Request) -> Response:
        folder, (name, _) = self.site.folder, self.signed_in_team(request)
        for _, label, file in folder.version_logs(name):
            if label == request.path_params["label"]:
                with folder.open() as store:
                    own = [str(folder.unpacked / version.digest) for version in teams.versions(store, name)]
                text = end_of_log(file, _LOG_BYTES).decode(errors="replace")
                return PlainTextResponse(remover_for(own, folder.path)(text), headers=UNSTORED)
        raise HTTPException(404, "The team has no such log.")

    async def replays(self, request: Request) -> Response:
        (name, _), number = self.signed_in_team(request), number_in(request.path_params["tournament"])
        with self.site.folder.open() as store:
            board = self.site.board(store, number, Reader(team=name))
        reader = Reader(team=name).among(board.entrants)
        if reader.bot is None:
            raise HTTPException(404, "The team did not enter that tournament.")
        if not reader.sees_replays_of(board):
            raise HTTPException(
                403, "Every entrant gets the same deals, so replays are hidden until the tournament ends."
            )

        def lines() -> Iterator[str]:
            with self.site.folder.open() as store:
                for replay in search.find_replays(store, number, bot=board.numbers[name]):
                    yield replay_line(reader.redacted(replay)) + "\n"

        headers = UNSTORED | saved_as(f"tournament-{number}.jsonl")
        return StreamingResponse(lines(), headers=headers, media_type="application/jsonl")


def draft_submission(content: Content, team: str | None, number: int) -> Draft:
    """Return (a hash of the page's content, a function that renders it) for the page that shows a submission.

    The page updates itself in the browser when the hash changes. `team` is the team that is reading the page,
    or None for the organiser. A team sees only its own submissions.
    """
    with content.folder.open() as store:
        found = teams.find_submission(store, number)
    if found is None or team not in (None, found.team):
        raise HTTPException(
            404, "There is no such submission." if team is None else "The team has no such submission."
        )
    return content.draft(
        "submission.html", submission=found, for_organiser=team is None, reader=Reader(organiser=team is None)
    )


def _has_played(board: Board, team: str) -> bool:
    return any(row.bot == team and (row.played or row.status == "benched") for row in board.rows)
