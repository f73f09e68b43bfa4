"""Reads a Python file, without running it, to tell whether it starts a bot by calling `brisca_bot.run`."""

import ast
import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

_KIT = "brisca_bot"
_LOOKS_LIKE_A_CALL = re.compile(r"(?m)^[^#\n]{0,200}?(?<!\w)(?<!def )run ?\(")


class PythonSource(NamedTuple):
    """The facts about one Python file that help to decide whether it is the bot."""

    imports: frozenset[str]
    """Every dotted part of every name that the file imports, such as "os" and "path" for os.path."""
    calls_run: bool
    """Whether the file calls `brisca_bot.run`, which starts a bot, even if it imports it under another name.
    """
    starts_itself: bool
    """Whether the file does something when it is run, as a script does.

    That is assumed if a statement outside its functions and classes is a call to anything but `print`.
    """

    @property
    def uses_kit(self) -> bool:
        return _KIT in self.imports


def read_python(text: str) -> PythonSource:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text.lstrip("\ufeff"))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        # The file is still the bot, and its author needs to see the error that running it gives.
        uses_kit = _KIT in text
        calls_run = uses_kit and bool(_LOOKS_LIKE_A_CALL.search(text))
        return PythonSource(frozenset([_KIT] if uses_kit else []), calls_run, starts_itself=True)
    imports: set[str] = set()
    names_of_run: set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports.update(part for alias in node.names for part in alias.name.split("."))
            kits = (alias for alias in node.names if alias.name.partition(".")[0] == _KIT)
            names_of_run.update(f"{alias.asname or _KIT}.run" for alias in kits)
        elif isinstance(node, ast.ImportFrom):
            package = (node.module or "").split(".")
            imports.update(package, (alias.name for alias in node.names))
            if package[0] == _KIT:
                names_of_run.update(one.asname or "run" for one in node.names if one.name in ("run", "*"))
    calls = (_name_of(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call))
    on_loading = {_name_of(call.func) for call in _statement_calls(tree)} - {"print"}
    return PythonSource(frozenset(imports), not names_of_run.isdisjoint(calls), bool(on_loading))


def _name_of(function: ast.expr) -> str:
    if isinstance(function, ast.Attribute) and isinstance(function.value, ast.Name):
        return f"{function.value.id}.{function.attr}"
    return function.id if isinstance(function, ast.Name) else ""


def _statement_calls(tree: ast.Module) -> Iterator[ast.Call]:
    """Yield the calls that are made as statements outside every function and class, when the module loads."""
    waiting: list[ast.AST] = [tree]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Expr | ast.Raise):
            yield from (inner for inner in ast.iter_child_nodes(node) if isinstance(inner, ast.Call))
        elif not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.expr):
            waiting += ast.iter_child_nodes(node)
