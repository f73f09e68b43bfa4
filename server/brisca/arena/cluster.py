"""An arena's tournament with its hosted pairings on a cluster."""

import contextlib
from collections.abc import Callable, Iterator

from brisca.errors import BriscaError
from brisca.executors.base import Executor
from brisca.tasks import gather
from brisca.tournament.pairing_queue import PairingQueue
from brisca.tournament.runner import Runner
from brisca.tournament.schedule import Pairing, Phase

OpenCluster = Callable[[Runner], contextlib.AbstractAsyncContextManager[Executor]]


class ClusterFailed(Exception):
    """Unlike a BriscaError, it ends one tournament and not the arena."""


class SplitExecutor:
    """Pairings with a remote bot stay here, where that is connected."""

    def __init__(self, here: PairingQueue, open_cluster: OpenCluster, runner: Runner) -> None:
        self._here = here
        self._open_cluster = open_cluster
        self._runner = runner
        self._cluster: Executor | None = None
        self._finishing = False

    def finish_begun(self) -> None:
        self._finishing = True
        self._here.finish_begun()
        if self._cluster:
            self._cluster.finish_begun()

    async def run(self) -> None:
        runner = self._runner
        async with self._open_cluster(runner) as self._cluster:
            if self._finishing:
                self.finish_begun()
            launched = [
                one for one in runner.schedule.entrants if not (one.spec.remote or one in runner.bench)
            ]
            with _blaming_the_cluster():
                runner.admit(await self._cluster.preflight(launched))
            await runner.run(self._play_phase, warm=False)

    async def _play_phase(self, phase: Phase) -> None:
        near: list[Pairing] = []
        far: list[Pairing] = []
        for pairing in phase.pairings:
            (near if any(side.spec.remote for side in pairing.sides) else far).append(pairing)

        async def on_cluster() -> None:
            assert self._cluster
            with _blaming_the_cluster():
                matches = sum(pairing.matches for pairing in far)
                await self._cluster.play_phase(phase._replace(pairings=iter(far), matches=matches))

        await gather([self._here.play_phase(phase._replace(pairings=iter(near))), on_cluster()])


@contextlib.contextmanager
def _blaming_the_cluster() -> Iterator[None]:
    try:
        yield
    except BriscaError as error:
        raise ClusterFailed(str(error)) from error
