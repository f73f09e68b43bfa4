"""Connects one tournament to the scheduler, which gets the tournament's matches played."""

import asyncio

from brisca.config.settings import Settings
from brisca.match.settings import MatchSettings
from brisca.scheduler.backlog import Backlog, Customer
from brisca.scheduler.play.pairing_progress import PairingProgress
from brisca.scheduler.play.remote_pairings import RemotePairings
from brisca.scheduler.play.seating import Seating
from brisca.scheduler.queue import JobQueue
from brisca.tasks import gather
from brisca.tournament.schedule import Phase

_WALKOVERS_AT_ONCE = 200
_PAUSE_SECONDS = 0.05


class Booking:
    """Gets the matches of one tournament played.

    Matches between bots that the referee starts itself are queued for the workers. Matches with a remote bot,
    which connects over the network, are played in this process.
    """

    def __init__(self, queue: JobQueue, seating: Seating | None, customer: Customer) -> None:
        """Prepare to play the pairings of the tournament that `customer` describes, using the workers of
        `queue`.

        `seating` starts the matches of bots that connect over the network. It is None if no such bot can
        connect.
        """
        self.queue = queue
        self._customer = customer
        self._remote = seating and RemotePairings(seating, customer.sink)
        self._backlog: Backlog | None = None
        self._finishing = False

    async def play_phase(self, phase: Phase) -> None:
        """Play a group of pairings that depend on no further result, such as one round of a knockout.

        The coroutine returns once every match has been reported. Cancelling it abandons the running matches.
        """
        remote = self._remote
        if remote:
            await remote.await_arrivals(phase.awaited, phase.settings)
        backlog = self._backlog = Backlog(self._customer, phase.settings, phase.launched)
        if self._finishing:
            backlog.close()
        launched = asyncio.ensure_future(self.queue.play(backlog))
        try:
            await gather(
                [launched, *([remote.play(phase.remote, phase.settings, launched)] if remote else [])]
            )
        finally:
            await asyncio.wait([launched])
        await self._give_walkovers(backlog, phase.settings)

    def finish_begun(self) -> None:
        """Start no more of the tournament's deals, but let the deals that have already begun finish."""
        self._finishing = True
        if self._remote:
            self._remote.finish_begun()
        if self._backlog:
            self.queue.finish_begun(self._backlog)

    async def _give_walkovers(self, backlog: Backlog, settings: Settings) -> None:
        """Record the remaining matches of bots that were taken out of play as losses without play
        (walkovers).

        This is done after all the other waiting matches have been played, because a match has no winner if
        its other bot has also been taken out of play by then.
        """
        sink, each_match, given = self._customer.sink, MatchSettings.of(settings), 0
        for pairing in sorted(backlog.walkovers, key=lambda pairing: pairing.deals[0].start):
            progress = PairingProgress(pairing, sink)
            while progress.left:
                progress.give_walkover(each_match, [side for side in pairing.sides if side in sink.bench])
                if (given := given + 1) % _WALKOVERS_AT_ONCE == 0:
                    await asyncio.sleep(0)
                    while sink.behind:
                        await asyncio.sleep(_PAUSE_SECONDS)
                    if self._finishing:
                        progress.keep_only_begun()
            if self._finishing:
                return
