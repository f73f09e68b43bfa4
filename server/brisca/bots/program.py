"""Which files are a bot's program, and whether they have changed.

The program is the code: source, scripts, executables, libraries, settings and build recipes. Other files are
data, which a bot may rewrite as it plays, unless it is sandboxed and so cannot. What a build makes from the
source is left out, since two builds of one source seldom give the same bytes.
"""

import ast
import contextlib
import functools
import hashlib
import os
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

from brisca.bots.failure import StartFailure
from brisca.bots.mounts import real
from brisca.bots.toolchains import is_interpreter
from brisca.config.spec import HOUSE_PLAY, BotSpec, Entrant
from brisca.text import listed

_HOUSE = "brisca-referee"
_CODE = frozenset(
    """.py .pyx .ipynb .js .mjs .cjs .jsx .ts .mts .cts .tsx .go .rs .java .kt .kts .scala .clj .groovy .c .h
    .cc .cpp .cxx .hh .hpp .cu .cs .fs .swift .m .zig .nim .d .hs .ml .ex .exs .erl .rb .pl .pm .php .lua .r
    .jl .dart .lisp .scm .rkt .pas .f90 .asm .s .tcl .sh .bash .awk .jq .bat .cmd .ps1 .proto .toml .yaml .yml
    .ini .cfg .conf .properties .cmake .mk .gradle .csproj .onnx .tflite .gguf""".split()  # noqa: SIM905
)
_RECIPES = frozenset(
    ("makefile", "cmakelists.txt", "requirements.txt", "package.json", "tsconfig.json", "pom.xml", "go.mod")
)
_COMPILED = frozenset(
    (".jar", ".class", ".so", ".dylib", ".dll", ".exe", ".a", ".o", ".wasm", ".pyd", ".pyz")
)
MACHINE_CODE = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_LIBRARY_FOLDERS = frozenset(("lib", "libs", "vendor"))
_OUTPUT_FOLDERS = frozenset(("target", "build", "dist", "out", "obj"))
_FETCHED_FOLDERS = frozenset(("__pycache__", "node_modules"))
# A folder with one of these is an environment, a cache or a tournament's records.
_MARKERS = frozenset(("pyvenv.cfg", "CACHEDIR.TAG", "CMakeCache.txt", "brisca.db"))
MOST_DEPTH = 64
_MOST_FILES = 100_000
_MOST_BYTES = 8 * 2**30
_MOST_HASHED = 2**28
_MOST_PARSED = 2**20


def snapshot(spec: BotSpec, ignore: Sequence[Path] = (), *, read_only: bool = False) -> dict[str, str]:
    """A digest of each program file, by name. Raises StartFailure for a folder that is beyond the limits.

    With `read_only`, for a sandboxed bot, data counts too. So it does in an archive.
    """
    if spec.kind == "house":
        return {_HOUSE: HOUSE_PLAY[spec.run[0]]}
    if spec.remote or spec.problem:
        return {}
    skipped = [] if spec.archive else list(map(real, ignore))
    files = sorted(program_files(spec, read_only=read_only or bool(spec.archive)))
    files = [file for file in files if not any(map(real(file).is_relative_to, skipped))]
    if sum(size for file in files if (size := _size(file)) <= _MOST_HASHED) > _MOST_BYTES:
        raise StartFailure(f"its files come to more than {_MOST_BYTES // 2**30} GiB, which is the limit")
    return {name_of(file, spec.dir): digest for file in files if (digest := _digest(file))}


def name_of(file: Path, folder: str) -> str:
    """As a snapshot names it."""
    return str(file.relative_to(folder) if file.is_relative_to(folder) else file)


def _size(file: Path) -> int:
    return os.path.getsize(file) if os.path.isfile(file) else 0


def changes(spec: BotSpec, snapshot: dict[str, str]) -> list[str]:
    """The names of the recorded files that differ or are gone."""
    if spec.kind == "house":
        now = HOUSE_PLAY[spec.run[0]]
        was = snapshot.get(_HOUSE, now)
        return [] if was == now else [f"{_HOUSE} {was} (now {now})"]
    return [name for name, digest in snapshot.items() if _digest(Path(spec.dir, name)) != digest]


def change_of(entrant: Entrant, *, before_build: bool = False) -> str | None:
    """How its program differs from the one that entered, if it does. The text reads on from its name.

    New source counts only `before_build`, since a build may compile whatever it finds.
    """
    spec, known = entrant.spec, entrant.program
    files = changes(spec, known) if known else []
    if known and before_build and spec.build and not spec.archive:
        try:
            files += sorted(
                {name_of(file, spec.dir) for file in program_files(spec) if file.is_file()} - {*known}
            )
        except StartFailure as failure:
            files.append(str(failure))
    return f"has changed on disk since it entered ({listed(files, 3)})" if files else None


def main_file(spec: BotSpec) -> Path | None:
    """The script or executable that is the bot: in `node ana.js`, ana.js."""
    if spec.kind not in ("python", "command") or not spec.run:
        return None
    if spec.kind == "python" or (os.path.dirname(spec.run[0]) and not is_interpreter(spec.run[0])):
        return Path(os.path.normpath(Path(spec.dir, spec.run[0])))
    named = list(_named(spec))
    return next(filter(os.path.isfile, named), None)


def program_files(spec: BotSpec, *, read_only: bool = False) -> set[Path]:
    main = main_file(spec)
    files = set(_walk(Path(spec.dir), spec, read_only)) if spec.folder else set()
    if main and (_is_code(main) or main == Path(spec.run[0])) and not _is_built(main, spec):
        files.add(main)
    if spec.folder:
        return files
    # The folder is shared, so the bot is only what its command and its imports lead to.
    for path in _named(spec):
        if os.path.isdir(path) and not Path(spec.dir).is_relative_to(path):
            files.update(filter(_is_code, _walk(path, spec, read_only)))
        elif os.path.isfile(path) and (read_only or _is_code(path)) and not _is_built(path, spec):
            files.add(path)
    return files | imported_modules(spec)


def imported_modules(spec: BotSpec) -> set[Path]:
    """A Python bot's script, with the modules beside it that it imports, directly or through each other."""
    main = main_file(spec)
    if not main or main.suffix.lower() != ".py":
        return set()
    return _imported(main, Path(spec.dir) if "-m" in spec.run[1:2] else real(main).parent)


def _named(spec: BotSpec) -> Iterator[Path]:
    if spec.kind == "command" and spec.run[1:2] == ("-m",) and spec.run[2:]:
        module = Path(spec.dir, *spec.run[2].split("."))
        yield from (module / "__main__.py", Path(f"{module}.py"))
    for word in (*spec.run[1:], *spec.build[1:]):
        yield Path(os.path.normpath(Path(spec.dir, word.partition("=")[2] if word[:1] == "-" else word)))


def _walk(top: Path, spec: BotSpec, read_only: bool) -> Iterator[Path]:
    seen = 0
    for folder, folders, names in os.walk(top):
        seen += len(folders) + len(names)
        if seen > _MOST_FILES:
            raise StartFailure(f"its folder holds more than {_MOST_FILES:,} files, which is the limit")
        if len(Path(folder).relative_to(top).parts) > MOST_DEPTH:
            raise StartFailure(f"it has folders more than {MOST_DEPTH} deep, which is the limit")
        if folder != str(top) and not _MARKERS.isdisjoint(names):
            folders.clear()
            continue
        folders[:] = [name for name in folders if name[0] != "." and name not in _FETCHED_FOLDERS]
        for file in (Path(folder, name) for name in names if name[0] != "."):
            if not _is_built(file, spec) and (_is_code(file) or (read_only and _is_data(file))):
                yield file


def _is_code(file: Path) -> bool:
    if file.suffix.lower() in _CODE or file.name.lower() in _RECIPES:
        return True
    return is_compiled(file) or _head(file).startswith(b"#!")


def _is_data(file: Path) -> bool:
    """The referee's own output may be on its way into the folder, as in `brisca run . ... > results.txt`."""
    with contextlib.suppress(OSError):
        return not any(os.path.samestat(file.stat(), os.fstat(stream)) for stream in (1, 2))
    return True


def is_compiled(file: Path) -> bool:
    return file.suffix.lower() in _COMPILED or _head(file) in MACHINE_CODE


def _is_built(file: Path, spec: BotSpec) -> bool:
    if not spec.build or not file.is_relative_to(spec.dir):
        return False
    folders = file.relative_to(spec.dir).parts[:-1]
    if file.suffix == ".log":
        return True
    if "src" not in folders and not _OUTPUT_FOLDERS.isdisjoint(folders):
        return True
    return _LIBRARY_FOLDERS.isdisjoint(folders) and is_compiled(file)


def _head(file: Path) -> bytes:
    try:
        # A named pipe, or a link to a device, has no size, and to read it could block.
        if file.suffix.lower() in _CODE or not file.stat().st_size:
            return b""
        with file.open("rb") as opened:
            return opened.read(4)
    except OSError:
        return b""


def _imported(script: Path, root: Path) -> set[Path]:
    """The modules under `root` that the script imports, directly or not."""
    found, waiting = {script}, [script]
    while waiting:
        for base, parts in _imports(waiting.pop(), root):
            for end in range(len(parts) + 1):
                module = base.joinpath(*parts[:end])
                for file in (module / "__init__.py", *([Path(f"{module}.py")] if end else [])):
                    if file not in found and os.path.isfile(file):
                        found.add(file)
                        waiting.append(file)
                if not os.path.isdir(module):
                    break
    return found


def _imports(file: Path, root: Path) -> Iterator[tuple[Path, list[str]]]:
    try:
        if not file.is_file() or file.stat().st_size > _MOST_PARSED:
            return
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(file.read_bytes())
    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((root, alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level <= len(file.parents):
            base = file.parents[node.level - 1] if node.level else root
            package = node.module.split(".") if node.module else []
            yield from ((base, [*package, alias.name]) for alias in node.names)


def _digest(file: Path) -> str | None:
    try:
        if not file.is_file():
            return None
        status = file.stat()
        if status.st_size > _MOST_HASHED:
            return f"{status.st_size} bytes, written at {status.st_mtime_ns}"
        if status.st_size <= _MOST_PARSED:
            return _hash(file, status.st_size)
        return _remembered_hash(file, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except OSError:
        return None


def _hash(file: Path, size: int) -> str:
    digest = hashlib.sha256()
    with file.open("rb") as opened:
        # Going by the size, since a link into /proc may name a file that never ends.
        for _ in range(0, size, 2**20):
            digest.update(opened.read(2**20))
    return digest.hexdigest()


@functools.lru_cache(maxsize=4096)
def _remembered_hash(file: Path, size: int, *times: int) -> str:
    return _hash(file, size)
