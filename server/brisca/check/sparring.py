"""Plays scripted matches (scenes) between the bot and a scripted opponent, and reports the bot's faults."""

import asyncio
import time
from collections.abc import Callable

from brisca.check.candidate import Candidate
from brisca.check.findings import Crashed, Failed, Skipped
from brisca.check.scenes import Scene, partners_choice
from brisca.check.timing import GRACE, Timing
from brisca.match.scoresheet import FinishedMatch
from brisca.match.settings import MatchSettings, ScheduledMatch
from brisca.referee.live_match import Failure, LiveMatch
from brisca.referee.player import Player
from brisca.rules import Rules
from brisca.safe_text import printable
from brisca.text import duration
from brisca.v1 import match_pb2
from brisca.v1.referee_pb2 import Hello, PlayRequest, PlayResponse, Reply, Turn
from brisca.v1.replay_pb2 import Replay

_PARTNER = "sparring partner"
_SCENE_SECONDS = 0.5
"""The seconds from the start of a test match after which the scripted opponent forfeits, to save time.

The opponent first waits until the bot has made the moves that the test needs. A quick bot finishes the whole
match within this time.
"""
_LEGAL = "Answer with one of the turn's legal_actions, as it came."


class Sparring:
    """Plays scripted matches against the bot under test.

    The object acts both as the stream of the scripted opponent (the "partner") and as the listener that the
    referee tells about the matches' results.
    """

    def __init__(self, bot: Candidate, timing: Timing, only_rules: Rules | None) -> None:
        self._only_rules = only_rules
        self.moves = 0
        self._bot = bot
        self._timing = timing
        self._runtime = bot.player.runtime
        hello = Hello(matches_at_once=64, parallel_turns=64)
        self._partner = Player(self._runtime, _PARTNER, timed=False).connect(self, hello)
        self._matches: dict[str, tuple[LiveMatch, Scene, float]] = {}
        """Maps the id of each running match to (the match, its script, the `time.monotonic()` of its start).
        """
        self._fault: match_pb2.Fault | None = None

    def deal(self, scene: Scene, spare_seconds: float = 0) -> LiveMatch:
        scene = scene.under(self._only_rules)
        clock, order = self._bot.clock, -1 if scene.side else 1
        lag = clock.lag if self._bot.spec.remote else 0
        settings = MatchSettings("check", scene.rules, clock.move, clock.bank + spare_seconds, lag)
        first, second = (self._bot.spec.name, _PARTNER)[::order]
        scheduled = ScheduledMatch(f"check-{next(self._runtime.serials)}", (first, second), scene.key)
        seats = [self._bot.connection, self._partner][::order] * (scene.rules.players // 2)
        match = LiveMatch(self._runtime, settings, scheduled, seats, self)
        self._matches[scheduled.match_id] = (match, scene, time.monotonic())
        return match

    def clear(self) -> None:
        """Cancel any matches that the previous check left running, and forget the bot's moves and errors."""
        for match, _, _ in list(self._matches.values()):
            match.call_off()
        self.moves, self._fault = 0, None

    async def play(self, *scenes: Scene) -> None:
        """Start the scripted test matches in `scenes`, and wait until every running match has ended."""
        for scene in scenes:
            self.deal(scene)
        await self.until(lambda: not self._matches)

    async def until(self, holds: Callable[[], object]) -> None:
        """Let the test matches go on until `holds()` is true.

        Raises Failed at the bot's first error, such as an illegal move. If the bot only exceeded the time
        limit for a move, Skipped is raised instead.
        """
        while not self._fault and not holds():
            await self._await_answer(self._timing.patience, lambda: self._fault or holds())
        if not (fault := self._fault):
            return
        if fault.kind == match_pb2.FAULT_KIND_TIMEOUT:
            began = time.monotonic()
            await self._await_answer(GRACE, lambda: not self._bot.call.unanswered)
            self._timing.note_late(
                fault.elapsed_ms / 1000 + time.monotonic() - began, fault.clock.bank_ms / 1000
            )
            raise Skipped("ran out of time: see the clock check")
        what = fault.detail.removeprefix(f"{self._bot.spec.name} ")
        where = f"as seat {fault.seat} in round {fault.round}"
        if fault.kind == match_pb2.FAULT_KIND_BOT_ERROR:
            raise Crashed(f"{where}, reported an error: {printable(what.removeprefix('failed: ')[:500])}")
        raise Failed(f"{where}, {what}", _LEGAL if "its legal actions were" in what else None)

    async def _await_answer(self, seconds: float, or_else: Callable[[], object]) -> None:
        call, before = self._bot.call, self._bot.call.answers.total()
        if not await self._bot.until(lambda: call.answers.total() > before or or_else(), seconds):
            which = "a turn" if len(call.unanswered) < 2 else f"{len(call.unanswered)} turns sent together"
            empty = "; it sent empty requests, as a misspelt field would be" if call.sent_empty else ""
            raise Failed(f"did not answer {which} in {duration(self._timing.patience)}{empty}")

    def send(self, data: bytes) -> None:
        asyncio.get_running_loop().call_soon(self._answer, PlayResponse.FromString(data))

    def close(self, status: str, message: str) -> None:
        """Do nothing, because the scripted opponent has no real stream to close."""

    def _answer(self, response: PlayResponse) -> None:
        self._partner.receive(PlayRequest(replies=map(self._reply, response.turns)).SerializeToString())

    def _reply(self, turn: Turn) -> Reply:
        if running := self._matches.get(turn.match_id):
            _, scene, began = running
            if (
                self._bot.call.answers[turn.match_id] < scene.least
                or time.monotonic() < began + _SCENE_SECONDS
            ):
                return Reply(turn_id=turn.id, action=partners_choice(turn.legal_actions))
        return Reply(turn_id=turn.id, error="it gave up, to save time")

    def finished(self, match: LiveMatch, result: FinishedMatch) -> None:
        side = self._matches.pop(result.match_id)[1].side
        self.moves += len(result.thinking_us[side])
        self._timing.times += [microseconds / 1e6 for microseconds in result.thinking_us[side]]
        for fault in Replay.FromString(result.replay).faults:
            self._fault = self._fault or (fault if fault.seat % 2 == side else None)

    def faulted(self, match: LiveMatch, side: int, failure: Failure) -> None:
        """Ignore the report of a bot's error, such as an illegal move.

        In these test matches any error ends the match, so `finished` handles it.
        """

    def failed(self, error: Exception) -> None:
        self._runtime.fail(error)
