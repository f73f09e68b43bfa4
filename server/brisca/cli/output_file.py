"""Adds the flag -o FILE to a command, which writes the command's output to a file.

The flag exists because redirecting with `>` in PowerShell would change the output's encoding.
"""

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
    """Add the flag -o FILE to a command. The file is written only after the command has succeeded."""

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
    """Raise UsageError if `out` is a results database or one of the command's input files.

    A mistake with the shell's tab completion could otherwise destroy the results.
    """
    is_input = any(os.path.realpath(out) == os.path.realpath(path) for path in inputs)
    if is_input or out.name.startswith("brisca.db"):
        raise UsageError(f"{out} holds results, and would be overwritten. Name another file after -o.")
