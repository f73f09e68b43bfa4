"""The organiser's pages that preview a tournament, start it and cancel it."""

import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

from google.protobuf import json_format
from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request
from starlette.responses import Response

from brisca.arena.messages import settings_message, settings_values
from brisca.arena.tournament_file import ArenaRequest, read_for_arena
from brisca.config.files import MOST_BYTES
from brisca.config.settings import settings_from
from brisca.errors import UsageError
from brisca.records import teams
from brisca.records.announcements import announcements
from brisca.results.privacy import Reader
from brisca.v1 import arena_pb2
from brisca.web.arena.base import ArenaPages
from brisca.web.content import number_in
from brisca.web.forms import text_of

_TWO_STAGES = "qualifier"
_FORMATS = {
    _TWO_STAGES: "A round robin, and then a knockout of the best",
    "round-robin": "A round robin",
    "knockout": "A knockout, seeded by a draw",
    "swiss": "A Swiss",
}


class FinalPages(ArenaPages):
    """The handlers that preview, start and cancel a tournament. Only the organiser can reach them."""

    async def form(self, request: Request, mistake: str = "", sent: FormData | None = None) -> Response:
        with self.site.folder.open() as store:
            entering = sum(team.approved and bool(team.active) for team in teams.teams(store).values())
        # By default, 8, 4 or 2 teams advance to the knockout: at most half of the teams, but never fewer than
        # 2.
        advance = next(size for size in (8, 4, 2) if 2 * size <= max(entering, 4))
        first = {"name": "Final", "format": _TWO_STAGES, "matches": "100", "advance": str(advance)}
        typed = {key: (sent and text_of(sent, key)) or value for key, value in first.items()}
        return self.page(request, "final.html", mistake=mistake, typed=typed, formats=_FORMATS)

    async def preview(self, request: Request) -> Response:
        if request.method != "POST":
            return await self.form(request)
        async with self.site.forms.read(request, MOST_BYTES) as form:
            try:
                file = form.get("file")
                asked = _from_file(file) if isinstance(file, UploadFile) else _from_fields(form)
                message = arena_pb2.CreateTournamentRequest(
                    bots=asked.bots, references=asked.references, settings=settings_message(asked.values)
                )
                answer = await self._create(message, validate_only=True)
            except UsageError as mistake:
                return await self.form(request, str(mistake), form)
        # The tournament is started with the bots that were shown, even if another team is approved meanwhile.
        message.bots[:] = asked.bots or answer.tournament.bots
        with self.site.folder.open() as store:
            announced = announcements(store, self.site.settings.submissions)
        return self.page(
            request,
            "preview.html",
            tournament=answer.tournament,
            preview=answer.preview,
            planned=settings_from(settings_values(answer.tournament.settings)),
            league_goes_on=bool(self.site.settings.every),
            left_out=asked.left_out,
            is_open=self.site.settings.submissions.enabled and not announced.closed,
            plan=json_format.MessageToJson(message, indent=None),
        )

    async def _create(self, message: arena_pb2.CreateTournamentRequest, *, validate_only: bool) -> Any:
        fields = {"bots": message.bots, "references": message.references, "settings": message.settings}
        return await self.call(
            lambda arena: arena.call("CreateTournament", **fields, validate_only=validate_only)
        )

    async def start(self, request: Request) -> Response:
        async def start(form: FormData) -> str:
            try:
                message = json_format.Parse(text_of(form, "plan"), arena_pb2.CreateTournamentRequest())
            except json_format.ParseError:
                raise UsageError("Nothing was started. Preview the tournament first.") from None
            return f"/tournaments/{(await self._create(message, validate_only=False)).tournament.id}"

        return await self.act(request, start, self.form, MOST_BYTES)

    async def cancel(self, request: Request) -> Response:
        async def cancel(form: FormData) -> str:
            number = number_in(text_of(form, "tournament"))
            await self.call(lambda arena: arena.call("CancelTournament", tournament=str(number)))
            return "/organiser#tournaments"

        async def ask(_: Request, mistake: str, sent: FormData) -> Response:
            with self.site.folder.open() as store:
                number = number_in(text_of(sent, "tournament"))
                board = self.site.board(store, number, Reader(everything_private=True, organiser=True))
            return self.page(request, "confirm_cancel.html", board=board, mistake=mistake)

        if request.method == "POST":
            return await self.act(request, cancel, ask)
        return await ask(request, "", FormData(tournament=request.query_params.get("tournament", "")))


def _from_file(upload: UploadFile) -> ArenaRequest:
    if not upload.size:
        raise UsageError("Choose a tournament file that is not empty.")
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "Final.toml")  # A tournament that has no name is named after its file.
        with file.open("wb") as copy:
            shutil.copyfileobj(upload.file, copy)
        try:
            return read_for_arena(file, {})
        except UsageError as mistake:
            raise UsageError(str(mistake).replace(str(file), "the file")) from None


def _from_fields(form: FormData) -> ArenaRequest:
    schedule = text_of(form, "format")
    values: dict[str, Any] = {"name": text_of(form, "name"), "matches": text_of(form, "matches")}
    if schedule != _TWO_STAGES:
        values["schedule"] = schedule
    elif not re.fullmatch(r"[0-9]{1,6}", text_of(form, "advance").strip()):
        raise UsageError("Say how many teams go on to the knockout, as a whole number.")
    else:
        qualifier = {"name": "Qualifying", "advance": text_of(form, "advance")}
        values["stage"] = [qualifier, {"name": "Knockout", "schedule": "knockout"}]
    checked = settings_from(values)
    values |= {"name": checked.name, "matches": checked.matches}
    if schedule == _TWO_STAGES:
        advance = checked.stage[0].advance or 0
        values["stage"][0]["advance"], values["stage"][1]["third_place"] = advance, advance >= 4
    return ArenaRequest(values, [], [], [])
