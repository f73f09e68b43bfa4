"""Keeps a restored backup of an arena from accepting tokens that were revoked after the backup was made.

A backup records where its original is. When the backup is first served, it takes over the original's current
tokens. If it cannot do so, it tells the organiser the date since which revocations are unknown.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from brisca.arena.folder import ArenaFolder
from brisca.errors import BriscaError, UsageError
from brisca.records.folder import write_whole
from brisca.records.store import Store
from brisca.referee.tokens import token_hash
from brisca.text import count, utc


class _Origin(NamedTuple):
    """The contents of a backup's origin.json, which say where and when the backup was copied from."""

    path: str
    made: float
    original_made: float | None
    """The time at which the folder that was copied had itself been made as a backup, or None if it was not
    one.

    The value is compared later, to check that the folder at `path` has not been replaced by a restored
    backup.
    """
    admin_token_hash: str
    served: bool = False


def record_origin(backup: ArenaFolder, original: ArenaFolder, made: float) -> None:
    """Write the file that tells a new backup where its original is."""
    origin = _read(original)
    # A copy of a backup that was never served has that backup's old tokens, so it keeps the same origin.
    if origin is None or origin.served:
        original_made = origin.made if origin else None
        origin = _Origin(str(original.path.resolve()), made, original_made, _admin_token_hash(backup))
    _write(backup, origin)


def catch_up_on_tokens(folder: ArenaFolder, store: Store, say: Callable[[str], None]) -> None:
    """Copy the original arena's current tokens into `folder`, if it is a backup being run for the first time.

    Otherwise, tokens that were revoked after the backup was made would be valid again. If the original cannot
    be read, the organiser is warned through `say`.
    """
    origin = _read(folder)
    if origin is None or origin.served:
        return
    backup = f"a backup that was made at {utc(origin.made)}"
    if (current := _current_tokens(origin, store)) is None:
        say(
            f"Warning: this folder is {backup}, and its original cannot be found or read at {origin.path}. "
            "Any token that was revoked or replaced after that time is valid again. Repeat those changes "
            "with `brisca arena bot revoke` or `brisca arena bot rekey`. For a new admin token, delete "
            "admin.token and start the arena again."
        )
    else:
        hashes, admin_token = current
        changed = [bot.name for bot in store.remote_bots() if bot.token_hash != hashes[bot.name]]
        for name in changed:
            store.set_token_hash(name, hashes[name])
        # An admin token that the organiser has already replaced in the backup is left as it is.
        if _admin_token_hash(folder) == origin.admin_token_hash != token_hash(admin_token).hex():
            write_whole(folder.admin_token, admin_token + "\n", private=True)
            changed.append("admin")
        tokens = count(len(changed), "changed token")
        say(f"This folder is {backup}. It has taken over {tokens} from {origin.path}.")
    _write(folder, origin._replace(served=True))


def _current_tokens(origin: _Origin, backup: Store) -> tuple[dict[str, bytes | None], str] | None:
    """Read the current tokens of the arena from which a backup was copied.

    The result is a pair: each bot's token hash by its name, and the admin token. It is None if the original
    arena cannot be read, or if its path now holds a different arena or a restored backup.
    """
    original = ArenaFolder(Path(origin.path))
    try:
        its_origin, admin_token = _read(original), original.read_admin_token()
        with original.open() as store:
            bots = store.remote_bots()
    except (BriscaError, OSError):
        return None
    registered = {(bot.name, bot.created) for bot in backup.remote_bots()}
    has_same_bots = bool(registered) and registered <= {(bot.name, bot.created) for bot in bots}
    if not has_same_bots or (its_origin.made if its_origin else None) != origin.original_made:
        return None
    return {bot.name: bot.token_hash for bot in bots}, admin_token


def _admin_token_hash(folder: ArenaFolder) -> str:
    try:
        return token_hash(folder.read_admin_token()).hex()
    except UsageError:
        return ""


def _read(folder: ArenaFolder) -> _Origin | None:
    try:
        return _Origin(**json.loads(folder.origin.read_bytes()))
    except FileNotFoundError:
        return None
    except (OSError, ValueError, TypeError):
        raise UsageError(
            f"cannot read {folder.origin}, which says what this folder is a backup of. Delete it, and revoke "
            "again any token that was revoked after the backup was made."
        ) from None


def _write(folder: ArenaFolder, origin: _Origin) -> None:
    write_whole(folder.origin, json.dumps(origin._asdict(), indent=2) + "\n", private=True)
