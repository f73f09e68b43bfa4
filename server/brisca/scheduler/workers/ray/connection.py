"""Connects the tournament's main process, which schedules matches and stores results, to a Ray cluster."""

import asyncio
import contextlib
import importlib.metadata
import importlib.util
import logging
import os
import secrets
import socket
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from brisca.address import is_loopback, split_address
from brisca.errors import BriscaError, UsageError
from brisca.scheduler.workers.ray.needs import Need, Node
from brisca.scheduler.workers.ray.tasks import Unfit
from brisca.version import __version__

Answer = TypeVar("Answer")

_ATTEMPTS = 10
_CONNECT_SECONDS = 10
_PARTING_SECONDS = 15
_DEFAULTS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Under `uv run`, Ray would send every node the working directory, tournaments' folders and all.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
}


class Cluster:
    """A Ray cluster that this process has joined."""

    def __init__(self, threads: ThreadPoolExecutor) -> None:
        import ray

        self._threads = threads
        self._ray: Any = ray
        self._functions: dict[Callable[..., Any], Any] = {}
        self._cancelled: list[Any] = []

    def nodes(self) -> list[Node]:
        """Return the nodes that are alive and offer a CPU."""
        offers = [(node, node["Resources"]) for node in self._ray.nodes() if node["Alive"]]
        return [
            Node(node["NodeID"], node["NodeManagerHostname"], offer["CPU"], offer.get("GPU", 0))
            for node, offer in offers
            if offer.get("CPU")
        ]

    def put(self, data: bytes) -> Any:
        """Put `data` in Ray's object store, and return a reference to pass to tasks as an argument.

        Ray copies the data to each node once, and tasks get a buffer in the node's shared memory.
        """
        import numpy

        return self._ray.put(numpy.frombuffer(data, numpy.uint8))

    async def in_thread(self, function: Callable[..., Answer], *arguments: Any) -> Answer:
        """Run a blocking function that uses Ray, on a thread that ends before the connection is closed."""
        return await asyncio.wrap_future(self._threads.submit(function, *arguments))

    async def call(
        self,
        function: Callable[..., Answer],
        *arguments: Any,
        need: Need,
        near: Node | None,
        on_loss: Callable[[str], object],
    ) -> Answer:
        """Run `function` as a Ray task, on the node `near` if that node is alive, and return its result.

        Cancelling this coroutine cancels the task. If the task's process or node is lost, `on_loss` is called
        with the reason, and the task is run again.
        """
        errors = self._ray.exceptions
        for _ in range(_ATTEMPTS):
            task = self._submit(function, arguments, need, near, max_retries=0)
            try:
                answer: Answer = await task
            except asyncio.CancelledError:
                self._ray.cancel(task)
                self._cancelled.append(task)
                raise
            except Unfit as error:
                failure: BriscaError = Unfit(str(getattr(error, "cause", error)))
            except errors.RayError as error:
                failure = BriscaError(f"Ray could not finish a task: {_gist(error)}")
                # The task's own code raised this error, and would raise it again.
                if isinstance(error, errors.RayTaskError):
                    break
                on_loss(_gist(error))
            else:
                return answer
        raise failure from None

    def _submit(
        self, function: Callable[..., Any], arguments: Any, need: Need, near: Node | None, **options: Any
    ) -> Any:
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

        if function not in self._functions:
            # Ray would otherwise start a new worker after each task that has a GPU.
            self._functions[function] = self._ray.remote(max_calls=0)(function)
        if near:
            options["scheduling_strategy"] = NodeAffinitySchedulingStrategy(near.id, soft=True)
        task = self._functions[function].options(num_cpus=need.cpus, num_gpus=need.gpus, **options)
        return task.remote(*arguments)

    def refuse_other_versions(self) -> None:
        # The task is a function of the standard library, so that a node without this package can run it too.
        asked = {
            node: self._submit(importlib.metadata.version, ["brisca-referee"], Need(0, 0), node)
            for node in self.nodes()
        }
        for node, task in asked.items():
            try:
                version = self._ray.get(task)
            except self._ray.exceptions.RayError as error:
                if not isinstance(getattr(error, "cause", None), ImportError):
                    raise BriscaError(f"Ray cannot run a task on node {node.name}: {_gist(error)}") from None
                version = None
            if version != __version__:
                found = f"brisca-referee {version}" if version else "no brisca-referee"
                raise UsageError(
                    f"Node {node.name} has {found}. Install version {__version__} on every node, "
                    "in the Python that runs Ray."
                )

    def take_leave(self, function: Callable[[str, str], None], key: str) -> None:
        """Give cancelled tasks a moment to end, then call `function(key, node_id)` on each node."""
        with contextlib.suppress(self._ray.exceptions.RayError):
            self._await_briefly(self._cancelled)
            tasks = [self._submit(function, [key, node.id], Need(0, 0), node) for node in self.nodes()]
            self._await_briefly(tasks)

    def _await_briefly(self, tasks: list[Any]) -> None:
        if tasks:
            self._ray.wait(tasks, num_returns=len(tasks), timeout=_PARTING_SECONDS)


@contextlib.contextmanager
def connect(address: str) -> Iterator[Cluster]:
    """Join a Ray cluster for the duration of the block, and yield it.

    `address` is the head node's HOST:PORT, `auto` for the cluster that this machine belongs to, or `local` to
    start a cluster on this machine.
    """
    if importlib.util.find_spec("ray") is None:
        raise UsageError(
            "--cluster needs Ray. Install the referee again from its folder, with the same tool as before, "
            "as in: pip install '.[cluster]'"
        )
    settings = dict(_DEFAULTS)
    if address == "local":
        # Anyone who can reach Ray can run any code. A local cluster therefore listens only on loopback, and
        # requires a token even there.
        settings |= {
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
        }
    else:
        os.environ.setdefault("RAY_NUM_REDIS_GET_RETRIES", "3")
        if address == "auto":
            _require_token(address)
        else:
            _reach(address)
    os.environ.update(settings)
    import ray

    with contextlib.ExitStack() as afterwards:
        # Ray prints its own notices and tracebacks to standard output, where they would mix with the results.
        # The coordinator reports the events that matter.
        nowhere = afterwards.enter_context(open(os.devnull, "w", errors="replace"))
        afterwards.enter_context(contextlib.redirect_stdout(nowhere))
        afterwards.callback(ray.shutdown)
        warnings.filterwarnings("ignore", category=FutureWarning, module=r"ray\.")
        try:
            # Ray puts the working directory on its workers' module path, and strangers' files may lie here.
            with contextlib.chdir(os.path.abspath(os.sep)):
                # With a `runtime_env`, Ray could not use the workers that each node has started already.
                ray.init(address, include_dashboard=False, log_to_driver=False, logging_level=logging.ERROR)
        except Exception as error:
            raise _refusal(address, error) from None
        # Ray ends the whole process if a thread calls it after `shutdown`, so the threads must finish first.
        yield Cluster(afterwards.enter_context(ThreadPoolExecutor()))


def _require_token(address: str) -> None:
    """Raise UsageError unless Ray's token authentication is on, or the user has turned it off on purpose."""
    if os.environ.get("RAY_AUTH_MODE", "").lower() not in ("token", "disabled"):
        raise UsageError(
            f"--cluster {address} needs Ray's token authentication. Without it, anyone who can reach the "
            "cluster can run code on it and read the deals. Set RAY_AUTH_MODE=token and RAY_AUTH_TOKEN "
            "here and on every node, as docs/cluster.md shows. If you trust everyone on the cluster's "
            "network, set RAY_AUTH_MODE=disabled instead."
        )


def _reach(address: str) -> None:
    """Raise UsageError if `address` is malformed, needs a token that is not in use, or does not answer.

    Ray itself would keep trying an address that does not answer for minutes.
    """
    try:
        if "://" in address:
            raise UsageError(address)
        place = split_address(address)
    except UsageError:
        raise UsageError(
            f"--cluster takes local, auto, or the HOST:PORT that `ray start --head` printed, not {address!r}."
        ) from None
    if not is_loopback(place.host):
        _require_token(address)
    try:
        socket.create_connection(place, _CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as error:
        raise UsageError(
            f"No Ray cluster answers at {address} ({getattr(error, 'strerror', None) or error}). "
            "Check the address, or start one as docs/cluster.md shows."
        ) from None


def _refusal(address: str, error: Exception) -> BriscaError:
    why = _gist(error.__cause__ or error)
    if address == "local":
        return BriscaError(f"Ray did not start on this machine: {why}")
    return UsageError(
        f"Cannot join the Ray cluster at {address}: {why}\n"
        "Run this on one of its nodes, with the same versions of Python and Ray, and its token if it has one."
    )


def _gist(error: BaseException) -> str:
    cause = getattr(error, "cause", None)
    text = f"{type(cause).__name__}: {cause}" if cause else str(error)
    return " ".join(text.split())[:500] or type(error).__name__
