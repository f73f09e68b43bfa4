"""Creates a new tournament's folder and database, and the tokens of its remote bots."""

import contextlib
import itertools
import os
import shlex
import shutil
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from brisca.config.files import read_text
from brisca.config.options import Options
from brisca.config.settings import Settings
from brisca.config.spec import BotSpec
from brisca.errors import UsageError
from brisca.filenames import safe_file_name
from brisca.records import database
from brisca.records.folder import Folder, write_whole
from brisca.records.store import Store
from brisca.referee.tokens import new_token, token_hash
from brisca.tournament.schedule import new_secret


@contextlib.contextmanager
def new_folder(out: Path | None, name: str, tokens: Mapping[str, str]) -> Iterator[Folder]:
    """Make and lock a folder for a new tournament, and yield it. Without `out`, it is made under runs/.

    If the block raises UsageError before the tournament is stored, what was made on disk is removed.
    """
    made: list[Path] = []
    try:
        folder = Folder(_make_folders(out, made) if out else _under_runs(name, made))
    except OSError as error:
        _remove_if_empty(made)
        raise UsageError(
            f"cannot make the folder {out or 'runs'}: {error.strerror}. Choose another with --out."
        ) from None
    found, unused = _referees_files(folder), False
    try:
        if os.path.exists(folder.database):
            raise _used(folder.path)
        folder.refuse_to_overwrite_address()
        _refuse_to_overwrite_tokens(folder, tokens)
        with folder.locked():
            if folder.database.exists():
                raise _used(folder.path)
            try:
                yield folder
            except UsageError:
                unused = not folder.database.exists()
                raise
    finally:
        for path in sorted(_referees_files(folder) - found, reverse=True) if unused else ():
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink()
        _remove_if_empty(made)


def _make_folders(path: Path, made: list[Path]) -> Path:
    """Make a folder and its parents, and add to `made` those that were really missing."""
    for folder in (*reversed(path.parents), path):
        if not folder.is_dir():
            with contextlib.suppress(FileExistsError):  # Another run may be making the same parent.
                folder.mkdir()
                made.append(folder)
    path.mkdir(exist_ok=True)  # This fails if a file has the name.
    return path


def _remove_if_empty(folders: Sequence[Path]) -> None:
    for folder in reversed(folders):
        with contextlib.suppress(OSError):
            folder.rmdir()


def _referees_files(folder: Folder) -> set[Path]:
    """Return the existing paths in `folder` that the referee makes while it sets up a tournament."""
    paths = {folder.lock, folder.log, folder.logs, folder.unpacked, folder.built}
    paths.update(folder.unpacked.glob("[0-9a-f]" * 32))
    return set(filter(os.path.lexists, paths))


def _refuse_to_overwrite_tokens(folder: Folder, tokens: Mapping[str, str]) -> None:
    for name, token in tokens.items():
        if os.path.lexists(file := folder.token_file(name)) and read_text(file).strip() != token:
            raise UsageError(
                f"{file} would be replaced by a new token. Name it as that bot's token_file, "
                "delete it, or choose another --out."
            )


def _used(out: Path) -> UsageError:
    return UsageError(
        f"{out} already holds a tournament. Choose another --out, or go on with that one: "
        f"brisca resume {shlex.quote(str(out))}"
    )


def _under_runs(name: str, made: list[Path]) -> Path:
    stem = f"{time.strftime('%Y%m%d-%H%M%S')}-{safe_file_name(name)}"
    _make_folders(Path("runs"), made)
    for attempt in itertools.count(1):
        path = Path("runs", stem if attempt == 1 else f"{stem}-{attempt}")
        with contextlib.suppress(FileExistsError):
            path.mkdir()
            break
    made.append(path)
    return path


def choose_tokens(bots: Sequence[BotSpec], taken: Mapping[str, bytes]) -> dict[str, str]:
    """Return a token for each remote bot, by name: the token in its `token_file`, or else a new one.

    `taken` holds the hashes of the tokens that are already in use, by bot name.
    """
    holders = {hashed: name for name, hashed in taken.items()}
    tokens = {}
    for bot in (bot for bot in bots if bot.remote):
        token = read_text(Path(bot.token_file)).strip() if bot.token_file else new_token()
        if not 0 < len(token) <= 1024 or not all("!" <= char <= "~" for char in token):
            raise UsageError(
                f"{bot.token_file} must hold just {bot.name}'s token: one word of printable ASCII."
            )
        if (other := holders.setdefault(token_hash(token), bot.name)) != bot.name:
            raise UsageError(f"{other} and {bot.name} have the same token. Give each its own token_file.")
        tokens[bot.name] = token
    return tokens


def store_tokens(folder: Folder, store: Store, tokens: Mapping[str, str]) -> None:
    for name, token in tokens.items():
        write_whole(folder.token_file(name), token + "\n", private=True)
        store.set_token_hash(name, token_hash(token))


def create_database(
    folder: Folder, settings: Settings, bots: Sequence[BotSpec], options: Options, tokens: Mapping[str, str]
) -> None:
    options = options.model_copy(update={"folders": (str(folder.path.resolve()),)})
    with database.drafted(folder.database) as draft, Store(draft, write=True) as store, store.transaction():
        store.add_tournament(settings, options, new_secret(settings.seed), bots)
        store_tokens(folder, store, tokens)
