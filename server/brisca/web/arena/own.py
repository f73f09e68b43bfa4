"""A signed-in team's own pages: its uploads, versions, challenges, logs and replays."""

from collections.abc import Callable, Iterator
from pathlib import PurePath

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response, StreamingResponse

from brisca.arena.client import ArenaClient
from brisca.arena.upload import packed_script
from brisca.bots.output import end_of_log
from brisca.config.naming import NEEDS_A_PROJECT
from brisca.config.spec import HOUSE_BOTS
from brisca.errors import UsageError
from brisca.records import search, teams
from brisca.records.export import replay_line
from brisca.results.paths import remover_for
from brisca.results.privacy import Reader
from brisca.text import alphabetical, mebibytes
from brisca.web.access import read_form
from brisca.web.arena.base import UNSTORED, ArenaPages, redirect
from brisca.web.live import Draft
from brisca.web.site import Site, number_in

_LISTED = 10
_LOG_BYTES = 256 * 2**10


class OwnPages(ArenaPages):
    """The handlers of the pages and forms that only a signed-in team may use."""

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._uploading: set[str] = set()

    def _team(self, request: Request) -> str:
        reader = self.site.access.reader(request)
        if reader.team is None:
            raise HTTPException(303, headers={"Location": "/teams" if reader.organiser else "/sign-in"})
        return reader.team

    async def home(self, request: Request, mistake: str = "") -> Response:
        site, name = self.site, self._team(request)
        with site.folder.open() as store:
            every, with_tokens = teams.teams(store), store.token_hashes()
            challenges, tournaments = (
                site.boards(store, [one.id for one in store.tournaments_of(name, _LISTED, challenges=wanted)])
                for wanted in (True, False)
            )
            rivals = [
                other
                for other, team in every.items()
                if team.approved and team.active and other in with_tokens and other != name
            ]
            return self.page(
                request,
                "own.html",
                mistake=mistake,
                name=name,
                team=every[name],
                settings=site.settings,
                versions=teams.versions(store, name),
                rated=site.results.league(store)[1].versions_of(name),
                submissions=teams.submissions_of(store, name, _LISTED),
                opponents=sorted(rivals, key=alphabetical) * every[name].approved
                + [f"house:{bot}" for bot in HOUSE_BOTS],
                challenges=challenges,
                tournaments=tournaments,
                logs=[label for _, label, _ in site.folder.version_logs(name)],
            )

    async def _act(self, request: Request, work: Callable[[ArenaClient], str]) -> Response:
        """`work` returns where to go next."""
        try:
            return redirect(await self.call(work, self._team(request)))
        except UsageError as mistake:
            return await self.home(request, str(mistake))

    async def upload(self, request: Request) -> Response:
        name, limit = self._team(request), self.site.settings.submissions.size
        if name in self._uploading:
            return await self.home(request, "The team has another upload under way.")
        self._uploading.add(name)
        try:
            form = await read_form(request, limit)
        except HTTPException as error:
            if error.status_code != 413:
                raise
            return await self.home(
                request, f"That file is larger than {mebibytes(limit)}, which is the limit."
            )
        finally:
            self._uploading.remove(name)
        try:
            if not isinstance(file := form.get("file"), UploadFile) or not file.size:
                return await self.home(request, "Choose a file that is not empty.")
            return await self._act(request, lambda arena: f"/team/submissions/{_send(arena, file)}")
        finally:
            await form.close()

    async def activate(self, request: Request) -> Response:
        self._team(request)
        number = number_in(str((await read_form(request)).get("version")))

        def activate(arena: ArenaClient) -> str:
            rebuild = arena.call("ActivateVersion", version=number, return_at_once=True).submission.id
            return f"/team/submissions/{rebuild}" if rebuild else "/team"

        return await self._act(request, activate)

    async def challenge(self, request: Request) -> Response:
        self._team(request)
        opponent = str((await read_form(request)).get("opponent"))
        return await self._act(
            request,
            lambda arena: f"/tournaments/{arena.call('CreateChallenge', opponent=opponent).tournament.id}",
        )

    async def submission(self, request: Request) -> Response:
        number = number_in(request.path_params["submission"])
        return self.site.live(self._draft_submission, self._team(request), number).response(request)

    def _draft_submission(self, team: str, number: int) -> Draft:
        with self.site.folder.open() as store:
            found = teams.find_submission(store, number)
            if found is None or found.team != team:
                raise HTTPException(404, "The team has no such submission.")
            return self.site.draft("submission.html", submission=found)

    async def log(self, request: Request) -> Response:
        folder, name = self.site.folder, self._team(request)
        for _, label, file in folder.version_logs(name):
            if label == request.path_params["label"]:
                with folder.open() as store:
                    own = [str(folder.unpacked / version.digest) for version in teams.versions(store, name)]
                text = end_of_log(file, _LOG_BYTES).decode(errors="replace")
                return PlainTextResponse(remover_for(own, folder.path)(text), headers=UNSTORED)
        raise HTTPException(404, "The team has no such log.")

    async def replays(self, request: Request) -> Response:
        name, number = self._team(request), number_in(request.path_params["tournament"])
        with self.site.folder.open() as store:
            board = self.site.board(store, number, Reader(team=name))
        reader = Reader(team=name).among(board.entrants)
        if reader.bot is None:
            raise HTTPException(404, "The team did not enter that tournament.")
        if not reader.sees_replays_of(board):
            raise HTTPException(403, "Every entrant meets the same deals, so replays wait for the end.")

        def lines() -> Iterator[str]:
            with self.site.folder.open() as store:
                for replay in search.find_replays(store, number, bot=board.numbers[name]):
                    yield replay_line(reader.redacted(replay)) + "\n"

        saved_as = {"Content-Disposition": f'attachment; filename="tournament-{number}.jsonl"'}
        return StreamingResponse(lines(), headers=UNSTORED | saved_as, media_type="application/jsonl")


def _send(arena: ArenaClient, file: UploadFile) -> int:
    """Returns the submission's id."""
    suffix = PurePath(file.filename or "").suffix.lower()
    if suffix not in (".py", *NEEDS_A_PROJECT):
        return arena.submit(file.file).id
    with packed_script(file.file, suffix) as archive:
        return arena.submit(archive).id
