"""Decides who may see replays and a bot's private data.

The private data are the notes that the bot attached to its moves, the details of its errors, and the reason
why it was taken out of play. The web pages and the API describe the person who is asking as a `Reader`, whose
methods decide what that person is shown.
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
    """A person who asks for results, with their permissions. `Reader()` is an anonymous visitor."""

    everything_private: bool = False
    """Whether the person viewing the results may see every bot's private data, such as the details of its
    errors.

    The organiser may, and the --show-private flag lets anyone.
    """
    team: str | None = None
    """The name of the team whose access token the person viewing the results has given, if any."""
    organiser: bool = False
    """Whether the person viewing the results has signed in as the organiser, or holds an arena's admin token.
    """
    bot: str | None = None
    """The name of the bot, in the tournament being viewed, that belongs to the person viewing it.

    For a signed-in team, the `among` method sets it.
    """

    def among(self, entrants: Sequence[Entrant]) -> "Reader":
        """Return a copy of this object in which `bot` names the visitor's own bot among `entrants`, if there
        is one.

        A bot belongs to the visitor's team only if it connects with the team's access token or runs code that
        the team submitted. A bot that merely has the team's name does not belong to it.
        """
        teams = {entrant.name for entrant in entrants if entrant.spec.remote or entrant.spec.hosted}
        return self._replace(bot=self.team if self.team in teams else None)

    def sees_private(self, bot: str) -> bool:
        """Return whether the person viewing the results may see the private data of `bot`.

        The private data are the notes that the bot attached to its moves, the details and output of its
        errors, and the full reason why it was taken out of play.
        """
        return self.everything_private or bot == self.bot

    def sees_replays_of(self, board: Board, entrants: Sequence[Entrant] | None = None) -> bool:
        """Return whether this visitor may see a tournament's replays, or those between `entrants` if given.

        Replays are withheld for as long as another bot may still be dealt the same cards.
        """
        if board.summary.shared_deals_are_over or self.organiser or board.tournament.never_repeats_deals:
            return True
        return not share_deals(entrants or board.entrants)

    def summary(self, summary: Summary) -> Summary:
        """Return a copy of a tournament's summary, without the private explanations that this visitor may not
        see.

        Examples are why a bot was disqualified, and the full reason why one was taken out of play for
        failing.
        """

        def organisers_words(reason: str, bot: str) -> str:
            # The organiser's reason may contain an accusation or a student's private circumstances, so
            # --show-private is not enough to reveal it.
            return reason if self.organiser or bot == self.bot else ""

        def row(standing: Standing) -> Standing:
            if standing.status == "disqualified":
                return replace(standing, reason=organisers_words(standing.reason, standing.bot))
            if standing.status == "benched" and not self.sees_private(standing.bot):
                return replace(standing, reason=public_reason(standing.reason))
            return standing

        def correction(made: Correction) -> Correction:
            # The reason of a lengthening starts with a description of the change, which is public.
            if made.kind == "lengthen" and not self.organiser:
                return made._replace(reason=public_reason(made.reason))
            return made._replace(reason=organisers_words(made.reason, made.bot))

        return _rewritten(summary, row, correction)

    def sees_tournament(self, store: Store, tournament: Tournament) -> bool:
        """Return whether this visitor may see the tournament.

        If one team started the tournament by challenging another, it is private to those two teams.
        """
        if not tournament.options.challenge:
            return True
        return self.everything_private or self.among(store.entrants(tournament.id)).bot is not None

    def redacted(self, replay: replay_pb2.Replay) -> replay_pb2.Replay:
        """Erase the bots' notes and error details that this visitor may not see from `replay`.

        Return the same replay.
        """
        hidden = {seat for seat, name in enumerate(replay.seats) if not self.sees_private(name)}
        for move in (move for played in replay.rounds for move in played.moves if move.seat in hidden):
            move.note = ""
        for fault in (fault for fault in replay.faults if fault.seat in hidden):
            fault.detail = fault.output = ""
        return replay


def public_reason(reason: str) -> str:
    r"""Return the first clause of the reason why a failing bot was taken out of play, which anyone may see.

    The rest of the reason is dropped, because it may quote the bot's output or contain a path.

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
    """The recipient of an exported file or a report: the entrant named `bot`, or the public if that is None.

    The methods remove other bots' private data and the organiser's file paths from what the recipient gets.
    """

    def __init__(self, store: Store, board: Board, bot: str | None) -> None:
        self._reader, self._over = Reader(bot=bot), board.summary.over
        self.without_paths = path_remover(store.path.parent, board.tournament, board.entrants, bot)
        self.sees_replays = self._reader.sees_replays_of(board)
        self.sees_output = self._over
        """Whether the recipient may see a bot's output, which is allowed only once the tournament is over.

        Before then, the output may show the cards of unfinished matches, which will be dealt again.
        """

    def redacted(self, replay: replay_pb2.Replay) -> replay_pb2.Replay:
        self._reader.redacted(replay)
        for move in (move for played in replay.rounds for move in played.moves if move.note):
            move.note = self.without_paths(move.note)
        for fault in replay.faults:
            # After its first line, the detail of a crash quotes the last lines that the bot printed.
            fault.detail = self.without_paths(fault.detail if self._over else fault.detail.partition("\n")[0])
            fault.output = self.without_paths(fault.output) if self._over else ""
        return replay

    def summary(self, summary: Summary) -> Summary:
        def row(standing: Standing) -> Standing:
            reason = standing.reason
            # The reason quotes the bot's last lines of output. If the bot has played, they may name cards
            # that will be dealt again, so they are hidden until the tournament is over.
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
    """Return a copy of a tournament's summary with two functions applied to its parts.

    `row` is applied to every row of the standings, including those of each stage. `correction` is applied to
    every record of a change that the organiser made to the tournament, such as a disqualification.
    """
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
