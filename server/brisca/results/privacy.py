"""Who may see a note, a fault's details, a bench reason or a replay.

The pages and the API describe whoever is asking as a `Reader`, and this module decides what they get.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from brisca.config.spec import Entrant
from brisca.formats import share_deals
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
    team: str | None = None
    """The registered team whose token they hold."""
    organiser: bool = False
    """Whether they are the organiser: signed in to the pages as such, or holding an arena's admin token."""
    bot: str | None = None
    """The entrant that is theirs in the tournament that they are reading. `among` finds it for a team."""

    def among(self, entrants: Sequence[Entrant]) -> "Reader":
        """The same reader, in a tournament with these entrants.

        An entrant is the team's only if it plays by the team's token or is one of its submitted versions. A
        house bot that merely has the team's name is not.
        """
        teams = {entrant.name for entrant in entrants if entrant.spec.remote or entrant.spec.hosted}
        return self._replace(bot=self.team if self.team in teams else None)

    def sees_private(self, bot: str) -> bool:
        """A bot's notes, its faults' details and output, and the whole reason why it was benched."""
        return self.everything_private or bot == self.bot

    def sees_replays_of(self, board: Board, entrants: Sequence[Entrant] | None = None) -> bool:
        """Whether the reader may see the replays of a tournament, or only those between some `entrants`.

        They are withheld for as long as another entrant may still have to play the same deals.
        """
        if board.summary.shared_deals_are_over or self.organiser or board.tournament.never_repeats_deals:
            return True
        return not share_deals(entrants or board.entrants)

    def summary(self, summary: Summary) -> Summary:
        """The same summary, without the reasons that this reader may not see."""

        def organisers_words(reason: str, bot: str) -> str:
            # They may be an accusation or a student's private circumstance, so --show-private is not enough.
            return reason if self.organiser or bot == self.bot else ""

        def row(standing: Standing) -> Standing:
            if standing.status == "disqualified":
                return replace(standing, reason=organisers_words(standing.reason, standing.bot))
            if standing.status == "benched" and not self.sees_private(standing.bot):
                return replace(standing, reason=public_reason(standing.reason))
            return standing

        def correction(made: Correction) -> Correction:
            if made.kind == "lengthen" and not self.organiser:  # The change itself comes before any reason.
                return made._replace(reason=public_reason(made.reason))
            return made._replace(reason=organisers_words(made.reason, made.bot))

        return _rewritten(summary, row, correction)

    def sees_tournament(self, store: Store, tournament: Tournament) -> bool:
        """A challenge is between its two teams."""
        if not tournament.options.challenge:
            return True
        return self.everything_private or self.among(store.entrants(tournament.id)).bot is not None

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
        self.sees_replays = self._reader.sees_replays_of(board)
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
            reason = standing.reason
            # Until the end, the last lines of a bot that has played may name cards that will be dealt again.
            if standing.status == "benched" and standing.thinking_ms and not self._over:
                reason = public_reason(reason)
            return replace(
                standing, reason=self.without_paths(reason), version=self.without_paths(standing.version)
            )

        def correction(made: Correction) -> Correction:
            return made._replace(reason=self.without_paths(made.reason))

        return _rewritten(self._reader.summary(summary), row, correction)


def _rewritten(
    summary: Summary, row: Callable[[Standing], Standing], correction: Callable[[Correction], Correction]
) -> Summary:
    """The summary with a function applied to every row, in its stages too, and to every correction."""
    stages = [
        replace(stage, standings=list(map(row, stage.standings)), references=list(map(row, stage.references)))
        for stage in summary.stages
    ]
    return replace(
        summary,
        standings=list(map(row, summary.standings)),
        references=list(map(row, summary.references)),
        corrections=list(map(correction, summary.corrections)),
        stages=stages,
    )
