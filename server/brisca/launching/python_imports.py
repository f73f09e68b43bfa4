"""Finds the modules beside a Python script that it imports, without running it."""

import ast
import os
import warnings
from collections.abc import Iterator
from pathlib import Path

_MOST_PARSED = 2**20


def modules_imported_by(script: Path, root: Path) -> set[Path]:
    """Return the script's path and the modules under `root` that it imports, directly or indirectly."""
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
