"""Bearer tokens."""

import hashlib
import hmac
import secrets
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from brisca.referee.requests import Refusal

Holder = TypeVar("Holder")

_INDEX_BYTES = 8


def new_token() -> str:
    return secrets.token_hex(24)


def token_hash(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).digest()


def bearer_token(metadata: Iterable[tuple[str, str | bytes]] | None) -> str | None:
    for key, value in metadata or ():
        if key == "authorization" and isinstance(value, str):
            scheme, _, token = value.partition(" ")
            if scheme.lower() == "bearer":
                return token.strip()
    return None


def authenticate(token: str | None, find_holder: Callable[[str], Holder | None]) -> Holder:
    if not token:
        raise Refusal("UNAUTHENTICATED", 'no token was sent: add the metadata "authorization: Bearer TOKEN"')
    if (holder := find_holder(token)) is None:
        raise Refusal("UNAUTHENTICATED", "this token is not known here")
    return holder


class Keyring(Generic[Holder]):
    """Who holds each token. It keeps hashes only, finds one by its start, and compares in constant time."""

    def __init__(self) -> None:
        self._entries: dict[bytes, tuple[bytes, Holder]] = {}

    def add(self, hashed: bytes, holder: Holder) -> None:
        self._entries[hashed[:_INDEX_BYTES]] = (hashed, holder)

    def remove(self, hashed: bytes) -> None:
        self._entries.pop(hashed[:_INDEX_BYTES], None)

    def holder(self, token: str) -> Holder | None:
        hashed = token_hash(token)
        entry = self._entries.get(hashed[:_INDEX_BYTES])
        return entry[1] if entry and hmac.compare_digest(entry[0], hashed) else None
