"""Making a new tournament's folder, and its remote bots' tokens."""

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
def new_folder(out: Path | None, name: str) -> Iterator[Folder]:
    """An unused folder, locked. By default it is a new one under runs/. Bad input leaves none."""
    was_there, had_runs = out and os.path.lexists(out), os.path.lexists("runs")
    if out and os.path.exists(Folder(out).database):
        raise _used(out)
    try:
        folder = Folder(out or _under_runs(name))
        folder.path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(
            f"cannot make the folder {out or 'runs'}: {error.strerror}. Choose another with --out."
        ) from None
    unused = False
    try:
        with folder.locked():
            if folder.database.exists():
                raise _used(folder.path)
            try:
                yield folder
            except UsageError:
                unused = not was_there and not folder.database.exists()
                raise
    finally:
        if unused:
            shutil.rmtree(folder.path, ignore_errors=True)
            with contextlib.suppress(OSError):
                if not had_runs:
                    os.rmdir("runs")


def _used(out: Path) -> UsageError:
    return UsageError(
        f"{out} already holds a tournament. Choose another --out, or go on with that one: "
        f"brisca resume {shlex.quote(str(out))}"
    )


def _under_runs(name: str) -> Path:
    stem = f"{time.strftime('%Y%m%d-%H%M%S')}-{safe_file_name(name)}"
    Path("runs").mkdir(exist_ok=True)
    for attempt in itertools.count(1):
        path = Path("runs", stem if attempt == 1 else f"{stem}-{attempt}")
        with contextlib.suppress(FileExistsError):
            path.mkdir()
            break
    return path


def choose_tokens(bots: Sequence[BotSpec], taken: Mapping[str, bytes]) -> dict[str, str]:
    """For each remote bot, the one in its `token_file` or else a new one."""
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
