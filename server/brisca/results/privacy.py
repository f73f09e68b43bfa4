"""Who may see a note, a fault's details, a bench reason or a replay.

The pages (`web/site.py`, `web/report.py`) and the API (`arena/authorisation.py`) each say who is asking, as
a `Reader`, and ask here.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from brisca.config.spec import Entrant
from brisca.formats.gauntlet import share_deals
from brisca.records.store import Correction, Store, Tournament
from brisca.results.cache import Board
from brisca.results.paths import path_remover
from brisca.results.standings import Standing
from brisca.results.summary import Summary
from brisca.v1 import replay_pb2


class Reader(NamedTuple):
    """Someone who asks for results. With no argument, a stranger."""

    everything_private: bool = False
    """As for the organiser, or with --show-private."""
    bot: str | None = None
    """The bot whose token they hold."""
    organiser: bool = False
    """Whether they have signed in to the pages as the organiser."""

    def sees_private(self, bot: str) -> bool:
        """A bot's notes, its faults' details and output, and the whole reason why it was benched."""
        return self.everything_private or bot == self.bot

    def sees_replays(self, entrants: Sequence[Entrant], *, over: bool) -> bool:
        """Those between these entrants. In a gauntlet, one replay may show cards still to be played."""
        return over or not share_deals(entrants) or self.organiser

    def sees_tournament(self, store: Store, tournament: Tournament) -> bool:
        """A challenge is between its two teams."""
        if not tournament.options.challenge:
            return True
        return any(self.sees_private(entrant.name) for entrant in store.entrants(tournament.id))

    def redacted(self, replay: replay_pb2.Replay) -> replay_pb2.Replay:
        """The same message, with what this reader may not see taken out."""
        hidden = {seat for seat, name in enumerate(replay.seats) if not self.sees_private(name)}
        for move in (move for played in replay.rounds for move in played.moves if move.seat in hidden):
            move.note = ""
        for fault in (fault for fault in replay.faults if fault.seat in hidden):
            fault.detail = fault.output = ""
        return replay


def public_reason(reason: str) -> str:
    r"""Why a bot was benched, without the detail that follows, which may quote its output or name a path.

    >>> public_reason("the build exited with status 1 (see logs/ana.log):\nsecret.c: error")
    'the build exited with status 1'
    >>> public_reason("/home/teacher/class of 26/ana/bot.toml: it has no `run`")
    'it could not be built or started'
    """
    clause = re.split(r"[:;,.](?:\s|$)|[(\n]", reason, maxsplit=1)[0].strip()
    # Only a failure to start has a file in its first clause.
    names_a_file = re.search(r"[/\\]|^\S*$", clause)
    return "it could not be built or started" if reason and names_a_file else clause


class Recipient:
    """An entrant, or with no `bot` anyone, who is handed a file. It holds no path of the organiser's."""

    def __init__(self, store: Store, board: Board, bot: str | None) -> None:
        self._reader, self._over = Reader(bot=bot), board.summary.over
        self.without_paths = path_remover(store.path.parent, board.tournament, board.entrants, bot)
        self.sees_replays = self._reader.sees_replays(
            board.entrants, over=board.summary.shared_deals_are_over
        )
        self.sees_output = self._over
        """A bot may print the cards of matches that are unfinished, and will be dealt again."""

    def redacted(self, replay: replay_pb2.Replay) -> replay_pb2.Replay:
        self._reader.redacted(replay)
        for move in (move for played in replay.rounds for move in played.moves if move.note):
            move.note = self.without_paths(move.note)
        for fault in replay.faults:
            # A crash's detail goes on with the bot's last lines.
            fault.detail = self.without_paths(fault.detail if self._over else fault.detail.partition("\n")[0])
            fault.output = self.without_paths(fault.output) if self._over else ""
        return replay

    def summary(self, summary: Summary) -> Summary:
        def row(standing: Standing) -> Standing:
            reason, own = standing.reason, self._reader.sees_private(standing.bot)
            if standing.status == "benched" and not (own and (self._over or not standing.thinking_ms)):
                reason = public_reason(reason)
            elif standing.status == "disqualified" and not own:
                reason = ""
            return replace(
                standing, reason=self.without_paths(reason), version=self.without_paths(standing.version)
            )

        def correction(made: Correction) -> Correction:
            """The organiser's reason may be an accusation, or a student's private circumstance."""
            if made.kind == "lengthen":  # The change itself comes before any reason.
                return made._replace(reason=public_reason(made.reason))
            return made._replace(reason=self.without_paths(made.reason) * self._reader.sees_private(made.bot))

        return replace(
            summary,
            standings=list(map(row, summary.standings)),
            references=list(map(row, summary.references)),
            corrections=list(map(correction, summary.corrections)),
        )
