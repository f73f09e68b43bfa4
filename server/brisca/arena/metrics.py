"""The arena's Prometheus metrics. No label names a bot, a match or a card."""

import contextlib
import socket
from collections import Counter
from collections.abc import Callable, Iterator, Sequence, Sized

import prometheus_client as prometheus
from prometheus_client.core import CounterMetricFamily
from prometheus_client.registry import Collector

from brisca.address import split_address
from brisca.errors import UsageError
from brisca.match.outcomes import ENDING_NAMES, FAULT_NAMES
from brisca.records.packing import Result
from brisca.records.recorder import Answer, Recorder
from brisca.records.store import Store
from brisca.referee.clock import RefereeClock
from brisca.scheduler.play.local_referee import LocalReferee

_COMMIT_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)


class _Stalls(Collector):
    """A Prometheus collector that reports the total time for which the referee's event loop has stalled."""

    def __init__(self, clock: RefereeClock) -> None:
        self._clock = clock
        self._most = 0.0

    def collect(self) -> Iterator[CounterMetricFamily]:
        # This runs on another thread, so it may read the clock in the middle of an update. The maximum is
        # kept because a Prometheus counter must never go down.
        self._most = max(self._most, self._clock.stalled())
        yield CounterMetricFamily(
            "brisca_loop_stall_seconds", "The referee's own delay, which no bot was charged.", self._most
        )


class Metrics:
    """The counters and gauges of one arena, and the HTTP server that exposes them."""

    def __init__(self) -> None:
        prometheus.disable_created_metrics()  # type: ignore[no-untyped-call]
        self._registry = prometheus.CollectorRegistry()
        prometheus.ProcessCollector(registry=self._registry)
        matches = self._counter("matches", "Tournament matches stored.", "ending")
        faults = self._counter("faults", "Faults in those matches.", "kind")
        self._matches = {ending: matches.labels(name) for ending, name in ENDING_NAMES.items()}
        self._faults = {kind: faults.labels(name) for kind, name in FAULT_NAMES.items()}
        self._moves = self._counter("moves", "Moves in those matches.")
        self.practice_matches = self._counter("practice_matches", "Practice matches played.")
        self.commits = prometheus.Histogram(
            "brisca_commit_seconds",
            "Time to pack a batch of changes and have it on disk.",
            buckets=_COMMIT_BUCKETS,
            registry=self._registry,
        )

    def _counter(self, name: str, meaning: str, *labels: str) -> prometheus.Counter:
        return prometheus.Counter(f"brisca_{name}", meaning, labels, registry=self._registry)

    def follow(
        self, referee: LocalReferee, tournaments: Sized, practices: Sized, pending: Callable[[], int]
    ) -> None:
        """Register the gauges that show the arena's current activity. They are read on another thread."""
        players = referee.seating.remotes.values()
        for name, meaning, read in (
            ("connections", "Open Play streams of the arena's own process.", lambda: referee.runtime.streams),
            (
                "bots_connected",
                "Registered bots with a connection.",
                lambda: sum(one.connected for one in [*players]),
            ),
            ("tournaments_running", "Tournaments being played.", tournaments.__len__),
            ("practices_running", "Requests for practice being served.", practices.__len__),
            ("submissions_pending", "Submissions that are queued, or being built or checked.", pending),
        ):
            prometheus.Gauge(f"brisca_{name}", meaning, registry=self._registry).set_function(read)
        self._registry.register(_Stalls(referee.runtime.clock))

    def stored(self, results: Sequence[Result]) -> None:
        self._moves.inc(sum(result.moves for result in results))
        for ending, number in Counter(result.ending for result in results).items():
            self._matches[ending].inc(number)
        for kind, number in Counter(b"".join(each.faults0 + each.faults1 for each in results)).items():
            self._faults[kind].inc(number)

    @contextlib.contextmanager
    def served(self, address: str) -> Iterator[str]:
        """Serve the metrics over HTTP at `address` during the block, and yield their URL."""
        host, port = split_address(address)
        try:
            server, _ = prometheus.start_http_server(port, host, self._registry)
        except (OSError, UnicodeError) as error:
            why = "no such host" if isinstance(error, socket.gaierror | UnicodeError) else error.strerror
            raise UsageError(f"cannot serve metrics on {address}: {why}") from None
        try:
            yield f"http://{address.rpartition(':')[0]}:{server.server_port}/metrics"
        finally:
            server.shutdown()
            server.server_close()


class TimedRecorder(Recorder):
    """A `Recorder` (the thread that runs database work) that reports how long each piece of work takes.

    The durations go to the Prometheus histogram `Metrics.commits`.
    """

    def __init__(self, store: Store, metrics: Metrics) -> None:
        super().__init__(store)
        self._metrics = metrics

    async def call(self, job: Callable[[Store], Answer]) -> Answer:
        def timed(store: Store) -> Answer:
            with self._metrics.commits.time():
                return job(store)

        return await super().call(timed)
