"""Serves the pages that help a team to get started: setup commands, downloads, the rules and the manual."""

import asyncio
import socket
from urllib.parse import urlsplit

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from brisca.address import split_address
from brisca.new_bot import TEMPLATES
from brisca.records.announcements import announcements
from brisca.web.arena import downloads, manual
from brisca.web.arena.base import ArenaPages, saved_as
from brisca.web.live import Page
from brisca.web.proxy import public_address


class StartingPages(ArenaPages):
    """The handlers of the pages for getting started. Anyone may read these pages without signing in."""

    def _languages(self) -> list[str]:
        """Return the programming languages in which to offer an example bot project for download.

        If teams run their bots on their own machines, every language is offered.
        """
        return list(TEMPLATES) if self.site.settings.rates_remote_bots else self.site.folder.languages()

    async def start(self, request: Request) -> Response:
        settings, root = self.site.settings, public_address(request)
        with self.site.folder.open() as store:
            announced = announcements(store, settings.submissions)
        html = self.site.render(
            "start.html",
            settings=settings,
            announced=announced,
            root=root,
            wheel=downloads.WHEEL_NAME,
            variables=self._variables(root),
            starters={downloads.starter_name(name): TEMPLATES[name] for name in self._languages()},
        )
        return Page(html).response(request)

    def _variables(self, root: str) -> dict[str, str]:
        """Return the environment variables that a team's commands and bots need to connect to the arena."""
        listening = self.site.folder.last_listening()
        address, (host, port) = listening.address, split_address(listening.address)
        if host in ("0.0.0.0", "::"):
            # The host name in the reader's URL is more likely to work for them than this machine's own name.
            name = urlsplit(root).hostname or "localhost"
            is_of_use = ":" not in name and name not in ("localhost", "127.0.0.1")
            address = f"{name if is_of_use else socket.gethostname()}:{port}"
        tls = {"BRISCA_TLS": "1"} if listening.tls_cert else {}
        return {"BRISCA_ADDRESS": self.site.settings.address or address, **tls, "BRISCA_TOKEN": "your-token"}

    async def download(self, request: Request) -> Response:
        name = request.path_params["file"]
        starters = {downloads.starter_name(language): language for language in self._languages()}
        if name == downloads.WHEEL_NAME:
            data = await asyncio.to_thread(downloads.wheel)
        elif name in starters:
            data = await asyncio.to_thread(downloads.starter, starters[name])
        else:
            raise HTTPException(404, 'The arena has no such file. The page "Get started" has its downloads.')
        return Response(data, headers=saved_as(name), media_type="application/zip")

    async def rules(self, request: Request) -> Response:
        settings = self.site.settings
        html = self.site.render("rules.html", settings=settings, game=manual.rules_as_played(settings.rules))
        return Page(html).response(request)

    async def manual(self, request: Request) -> Response:
        address = request.path_params["page"]
        if manual.served_files().get(address, "").endswith(".md"):
            title, body = manual.manual_page(address)
            html = self.site.render("manual.html", title=title, body=body, files=[])
        elif address in manual.served_files():
            return PlainTextResponse(manual.manual_text(address))
        elif files := manual.files_in(address):
            html = self.site.render("manual.html", title=address, body="", files=files)
        else:
            raise HTTPException(404, "The manual has no such page.")
        return Page(html).response(request)
