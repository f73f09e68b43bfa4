"""Creates, hashes and checks the bearer tokens with which bots and admins identify themselves."""

import hashlib
import secrets
from collections.abc import Callable, Iterable
from typing import TypeVar

from brisca.referee.requests import Refusal

Holder = TypeVar("Holder")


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


class Keyring(dict[bytes, Holder]):
    """Maps the hash of each token to the token's holder.

    Because the keys are hashes, the time that a look-up takes can reveal part of a hash but not of a token.
    """

    def holder(self, token: str) -> Holder | None:
        return self.get(token_hash(token))
