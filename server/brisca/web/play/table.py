"""Starts the web page on which a human plays against a bot in `brisca play`.

That command runs an ordinary tournament, in which the human is entered as a bot that connects over the
network.
"""

import shlex
import threading
from collections.abc import Sequence

from brisca.client.channel import Endpoint
from brisca.config.files import read_text
from brisca.config.options import Listening
from brisca.match.ids import MatchId
from brisca.records.folder import Folder
from brisca.records.packing import Result
from brisca.safe_text import printable
from brisca.terminal import say
from brisca.tournament.listener import Progress, ProgressListener
from brisca.web.frames import PERSON_STOPPED
from brisca.web.listener import Listener, open_in_browser
from brisca.web.play.chair import Chair
from brisca.web.play.routes import TablePages
from brisca.web.server import PageServer
from brisca.web.site import Site

PERSON = "you"


class BrowserTable(ProgressListener):
    """Watches the tournament that `brisca play` runs, and serves the page on which a human plays once it
    begins.
    """

    def __init__(self, listener: Listener) -> None:
        self.folder: Folder
        self._listener = listener
        self._chair: Chair | None = None

    @property
    def finished(self) -> bool:
        return bool(self._chair and self._chair.finished)

    def invite(self, names: Sequence[str], listening: Listening, folder: Folder) -> None:
        self.folder = folder
        self._endpoint = Endpoint(listening.address, read_text(folder.token_file(PERSON)).strip())

    def begin(self, progress: Progress) -> None:
        site, chair = (
            Site(self.folder, self._listener, show_private=False),
            Chair(self._endpoint, progress.scheduled, self._explain),
        )
        with self.folder.open() as store:
            pages = TablePages(chair, site, store.tournament().settings.rules)
        self._server = PageServer(site, pages.routes)
        self._serving = threading.Thread(target=self._server.run, daemon=True)
        self._serving.start()
        self._chair = chair
        print(self._listener.url + pages.path, flush=True)
        open_in_browser(self._listener.url + pages.path)
        say(f"Your table is ready. Matches go to {self.folder.path}. Ctrl-C leaves.")

    def before_interruption(self) -> None:
        if self._chair and self._chair.keep_finished_rounds():
            command = shlex.join(["brisca", "view", str(self.folder.path)])
            say(f"Your finished rounds are kept, in a match that you gave up. To watch them: {command}")

    def committed(self, results: Sequence[Result]) -> None:
        assert self._chair
        for result in results:
            self._chair.stored.put(str(result.match_id))

    def _explain(self, match_id: str) -> str:
        """Return a description of the opposing bot's errors in a stored match, and print it in the terminal.

        The description also names any bot that was taken out of play for failing. It is empty if nothing went
        wrong.
        """
        with self.folder.open() as store:
            replay = store.replay(MatchId.parse(match_id))
            reasons = (
                [fault.detail for fault in replay.faults if PERSON_STOPPED not in fault.detail]
                if replay
                else []
            )
            reasons += [f"{one.name} is benched: {one.benched}" for one in store.entrants(1) if one.benched]
        if text := printable("\n".join(reasons), keep="\n"):
            say(f"Match {match_id}: {text}")
        return text

    def serve_until_interrupted(self) -> None:
        while self._serving.is_alive():
            self._serving.join(0.2)

    def close(self) -> None:
        if self._chair:
            self._chair.leave()
            self._server.should_exit = True
            self._serving.join()
