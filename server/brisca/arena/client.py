"""The client of an arena's API, which the commands and the web pages use."""

import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, Self

import grpc

from brisca.arena.folder import ArenaFolder
from brisca.client.channel import Endpoint, open_channel
from brisca.client.reconnection import LOST, Reconnection, cause_of, tls_mistake
from brisca.errors import BriscaError, UsageError
from brisca.v1 import arena_pb2, arena_pb2_grpc

ON_BEHALF = "brisca-team-bin"
"""The metadata key with which the admin makes a call as a team. Its value is the hash of the team's token."""

_CALL_SECONDS = 120
_CHUNK = 256 * 2**10
_POLL_SECONDS = 0.3
_MISTAKES = ("INVALID_ARGUMENT", "NOT_FOUND", "ALREADY_EXISTS", "FAILED_PRECONDITION", "OUT_OF_RANGE")


class Declined(BriscaError):
    """The arena refused a valid request because the request would exceed one of its limits."""


class ArenaClient:
    """A connection to an arena's API, which turns gRPC's errors into messages for the user."""

    def __init__(self, folder: Path | None, on_behalf: bytes = b"") -> None:
        """Connect as the admin to the arena that runs in `folder`.

        If `folder` is None, the address and the token come from the environment. If `on_behalf` is the hash
        of a team's token, the admin's calls are treated as that team's.
        """
        self._folder = folder
        self._on_behalf = [(ON_BEHALF, on_behalf)] if on_behalf else []
        self._connect()

    def _connect(self) -> None:
        if self._folder is not None:
            folder = ArenaFolder(self._folder)
            self._endpoint = Endpoint(folder.local_address(), folder.read_admin_token())
        elif os.environ.get("BRISCA_ADDRESS") and os.environ.get("BRISCA_TOKEN"):
            self._endpoint = Endpoint.from_environment()
        else:
            raise UsageError(
                "which arena? On its machine, add --dir with its folder. "
                "From another, set BRISCA_ADDRESS and BRISCA_TOKEN, and for TLS BRISCA_TLS=1."
            )
        self._channel = open_channel(self._endpoint)
        self._stub: Any = arena_pb2_grpc.ArenaServiceStub(self._channel)  # type: ignore[no-untyped-call]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._channel.close()

    def call(self, method: str, **fields: Any) -> Any:
        try:
            return self._start(method, fields, _CALL_SECONDS)
        except grpc.RpcError as error:
            raise self._explained(error) from None

    def pages(self, method: str, **fields: Any) -> Iterator[Any]:
        page = self.call(method, **fields)
        yield page
        while page.next_page_token:
            yield (page := self.call(method, **fields, page_token=page.next_page_token))

    def submit(self, archive: IO[bytes], bot: str = "") -> arena_pb2.Submission:
        def requests() -> Iterator[arena_pb2.SubmitBotRequest]:
            yield arena_pb2.SubmitBotRequest(bot=bot, size=archive.seek(0, os.SEEK_END))
            archive.seek(0)
            while data := archive.read(_CHUNK):
                yield arena_pb2.SubmitBotRequest(data=data)

        try:
            submission: arena_pb2.Submission = self._stub.SubmitBot(
                requests(), metadata=self._metadata
            ).submission
        except grpc.RpcError as error:
            if error.code() is grpc.StatusCode.FAILED_PRECONDITION:
                raise Declined(error.details()) from None
            raise self._explained(error) from None
        return submission

    def save_source(self, team: str, version: int, file: IO[bytes]) -> None:
        """Download the source archive of one version of a team's bot, and write it to `file`."""
        try:
            for part in self._start("GetSource", {"bot": team, "version": version}):
                file.write(part.data)
        except grpc.RpcError as error:
            raise self._explained(error) from None

    def bots(self) -> list[arena_pb2.Bot]:
        return [bot for page in self.pages("ListBots", page_size=1000) for bot in page.bots]

    def follow(self, submission: int, report: Callable[[str], None]) -> Iterator[arena_pb2.Submission]:
        """Poll the arena endlessly for the build status of a submitted bot, and yield each answer.

        The client reconnects if the arena restarts.
        """

        def look() -> Iterator[arena_pb2.Submission]:
            while True:
                yield self._start("GetSubmission", {"id": submission}, _CALL_SECONDS).submission
                time.sleep(_POLL_SECONDS)

        return self._patiently(look, report)

    def watch(self, tournament: int, report: Callable[[str], None]) -> Iterator[arena_pb2.Match]:
        """Yield each finished match of a tournament once, reconnecting if the arena restarts."""
        asked = {"tournament": str(tournament), "cursor": ""}
        for news in self._patiently(lambda: self._start("WatchTournament", asked), report):
            asked["cursor"] = news.cursor
            yield from news.matches

    def _patiently(
        self, answers: Callable[[], Iterator[Any]], report: Callable[[str], None]
    ) -> Iterator[Any]:
        again = Reconnection(report)
        while True:
            try:
                if again.lost_at is not None:
                    self._channel.close()
                    self._connect()
                for answer in answers():
                    again.heard()
                    yield answer
                return
            except grpc.RpcError as error:
                if error.code() not in LOST:
                    raise self._explained(error) from None
            except UsageError:
                # The folder has no arena running yet, so the loop tries again.
                pass
            again.pause("Lost the arena")

    @property
    def _metadata(self) -> list[tuple[str, str | bytes]]:
        return [*self._endpoint.metadata, *self._on_behalf]

    def _start(self, method: str, fields: dict[str, Any], timeout: float | None = None) -> Any:
        request = getattr(arena_pb2, f"{method}Request")(**fields)
        return getattr(self._stub, method)(request, metadata=self._metadata, timeout=timeout)

    def _explained(self, error: grpc.RpcError) -> BriscaError:
        status, details, address = error.code().name, error.details() or "", self._endpoint.address
        if status in _MISTAKES:
            return UsageError(details)
        if status == "RESOURCE_EXHAUSTED":
            return Declined(details)
        if status in ("UNAUTHENTICATED", "PERMISSION_DENIED"):
            source = ArenaFolder(self._folder).admin_token if self._folder else "BRISCA_TOKEN"
            return UsageError(f"the arena refused {source}: {details}")
        if status == "UNIMPLEMENTED":
            return UsageError(f"the server at {address} is not an arena: only `brisca serve` is one")
        if status != "UNAVAILABLE":
            return BriscaError(f"the arena at {address} answered {status}: {details}")
        if cure := tls_mistake(details):
            return UsageError(f"cannot connect to the arena at {address}, because {cure}")
        return BriscaError(f"cannot reach the arena at {address} ({cause_of(details, self._endpoint)})")
