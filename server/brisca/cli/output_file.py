"""Gives a command the flag -o FILE. PowerShell's `>` would change the encoding of what the command prints."""

import contextlib
import functools
import inspect
import os
import tempfile
from collections.abc import Callable
from inspect import Parameter
from pathlib import Path
from typing import Any

from brisca.cli import options
from brisca.errors import UsageError

_OUT = options.option("FILE", "Write to this file instead of standard output.", "--out", "-o")


def with_output_file(command: Callable[..., None]) -> Callable[..., None]:
    """Add the flag to a command. The file is written only once the command has succeeded."""

    @functools.wraps(command)
    def run(*arguments: Any, out: Path | None = None, **others: Any) -> None:
        if out is None:
            return command(*arguments, **others)
        _refuse_to_overwrite(out, [value for value in others.values() if isinstance(value, Path)])
        with tempfile.TemporaryFile("w+", encoding="utf-8", newline="\n") as printed:
            with contextlib.redirect_stdout(printed):
                command(*arguments, **others)
            printed.seek(0)
            data: Any = printed.buffer
            try:
                with out.open("wb") as file:
                    file.writelines(data)
            except OSError as error:
                raise UsageError(f"cannot write {out}: {error.strerror}") from None
        return None

    signature = inspect.signature(command)
    flag = Parameter("out", Parameter.KEYWORD_ONLY, default=_OUT, annotation=Path | None)
    run.__signature__ = signature.replace(parameters=[*signature.parameters.values(), flag])  # type: ignore[attr-defined]
    run.__annotations__ = {**command.__annotations__, "out": flag.annotation}
    return run


def _refuse_to_overwrite(out: Path, inputs: list[Path]) -> None:
    """A slip of the shell's completion must not destroy a database, or the export that is being read."""
    is_input = any(os.path.realpath(out) == os.path.realpath(path) for path in inputs)
    if is_input or out.name.startswith("brisca.db"):
        raise UsageError(f"{out} holds results, and would be overwritten. Name another file after -o.")
