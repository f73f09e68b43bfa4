"""Decides which files are a bot's program.

The program is the code: source, scripts, executables, libraries, settings and build recipes. Other files are
data, which a bot may rewrite as it plays, unless it is sandboxed and so cannot. What a build makes from the
source is left out, since two builds of one source seldom give the same bytes.
"""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from brisca.config.spec import BotSpec
from brisca.launching.failure import StartFailure
from brisca.launching.foreign_files import BUILD_MARKERS, FETCHED_FOLDERS, LEFTOVERS, LOCAL_MARKERS
from brisca.launching.mounts import real
from brisca.launching.python_imports import modules_imported_by
from brisca.launching.toolchains import is_interpreter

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
MOST_DEPTH = 64
_MOST_FILES = 100_000


def main_file(spec: BotSpec) -> Path | None:
    """Return the path of the bot's script or executable, such as ana.js in `node ana.js`, or None."""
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
    """Return a Python bot's script and the local modules that it imports, directly or indirectly."""
    main = main_file(spec)
    if not main or main.suffix.lower() != ".py":
        return set()
    return modules_imported_by(main, Path(spec.dir) if "-m" in spec.run[1:2] else real(main).parent)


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
        if folder != str(top) and not (LOCAL_MARKERS | BUILD_MARKERS).isdisjoint(names):
            folders.clear()
            continue
        folders[:] = [name for name in folders if name[0] != "." and name not in LEFTOVERS | FETCHED_FOLDERS]
        for file in (Path(folder, name) for name in names if name[0] != "."):
            if not _is_built(file, spec) and (_is_code(file) or (read_only and _is_data(file))):
                yield file


def _is_code(file: Path) -> bool:
    if file.suffix.lower() in _CODE or file.name.lower() in _RECIPES:
        return True
    return is_compiled(file) or _head(file).startswith(b"#!")


def _is_data(file: Path) -> bool:
    """Whether the file may be treated as a data file of the bot.

    This is true unless the referee's own output is redirected to the file, as in `brisca run . ... >
    results.txt`.
    """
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
