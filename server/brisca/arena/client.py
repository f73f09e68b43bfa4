"""Calling an arena, for `brisca arena`."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Self

import grpc

from brisca.arena.folder import ArenaFolder
from brisca.client.channel import Endpoint, open_channel
from brisca.client.reconnection import LOST, Reconnection, cause_of, tls_mistake
from brisca.errors import BriscaError, UsageError
from brisca.v1 import arena_pb2, arena_pb2_grpc

_CALL_SECONDS = 120
_MISTAKES = ("INVALID_ARGUMENT", "NOT_FOUND", "ALREADY_EXISTS", "FAILED_PRECONDITION", "OUT_OF_RANGE")


class ArenaClient:
    def __init__(self, folder: Path | None) -> None:
        """The arena that runs in `folder`, as its admin, or else the one that the environment names."""
        self._folder = folder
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

    def watch(self, tournament: int, report: Callable[[str], None]) -> Iterator[arena_pb2.Match]:
        """Every match once, through any restarts of the arena."""
        cursor, again = "", Reconnection(report)
        while True:
            try:
                if again.lost_at is not None:
                    self._channel.close()
                    self._connect()
                for news in self._start("WatchTournament", {"tournament": str(tournament), "cursor": cursor}):
                    cursor = news.cursor
                    again.heard()
                    yield from news.matches
                return
            except grpc.RpcError as error:
                if error.code() not in LOST:
                    raise self._explained(error) from None
            except UsageError:
                pass  # Its folder has no arena running yet.
            again.pause("Lost the arena")

    def _start(self, method: str, fields: dict[str, Any], timeout: float | None = None) -> Any:
        request = getattr(arena_pb2, f"{method}Request")(**fields)
        return getattr(self._stub, method)(request, metadata=self._endpoint.metadata, timeout=timeout)

    def _explained(self, error: grpc.RpcError) -> BriscaError:
        status, details, address = error.code().name, error.details() or "", self._endpoint.address
        if status in _MISTAKES:
            return UsageError(details)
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
