"""Plain columns and paragraphs, in which text from users and bots stays text."""

import os
import sys
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from brisca.text import printable

_GAP = "  "
_NARROWEST_TEXT = 12
_ROOMY_TEXT = 20
_PIPE_WIDTH = 120


class Column(NamedTuple):
    heading: str
    cells: Sequence[str]
    text: bool = False
    """Aligned to the left, and shortened to fit a terminal."""
    spare: bool = False
    """Left out of a terminal that is too narrow."""


def terminal_width() -> int | None:
    try:
        return os.get_terminal_size(sys.stdout.fileno()).columns or 80
    except (OSError, ValueError):
        return None


def window_width() -> int:
    """What a layout should aim at. In a pipe that is only a guide: nothing is cut or wrapped there."""
    return terminal_width() or _PIPE_WIDTH


def shown(text: str) -> str:
    """With escapes for whatever the terminal would act on, or the output's encoding lacks."""
    encoding = sys.stdout.encoding or "utf-8"
    return printable(text).encode(encoding, "backslashreplace").decode(encoding)


def print_wrapped(text: str, indent: str = "") -> None:
    width, text = terminal_width(), shown(text)
    if width is None:
        print(indent + text)
    else:
        print(
            textwrap.fill(
                text, width, initial_indent=indent, subsequent_indent=indent + "  ", break_on_hyphens=False
            )
        )


def _width(column: Column, text_limit: int | None = None) -> int:
    width = max(cell_len(shown(cell)) for cell in (column.heading, *column.cells))
    return min(width, text_limit) if text_limit and column.text else width


def _total(widths: Sequence[int]) -> int:
    return sum(widths) + len(_GAP) * (len(widths) - 1)


def width_of(columns: Sequence[Column], *, squeezed: bool = False) -> int:
    return _total([_width(column, _NARROWEST_TEXT if squeezed else None) for column in columns])


def print_columns(columns: Sequence[Column]) -> None:
    room = terminal_width()
    kept = list(columns)
    for spare in reversed([column for column in columns if column.spare]):
        if room and _total([_width(column, _ROOMY_TEXT) for column in kept]) > room:
            kept.remove(spare)
    widths = [_width(column) for column in kept]
    texts = [place for place, column in enumerate(kept) if column.text]
    while room and texts and _total(widths) > room:
        widest = max(texts, key=widths.__getitem__)
        if widths[widest] <= _NARROWEST_TEXT:
            break
        widths[widest] -= 1
    for row in zip(*((column.heading, *column.cells) for column in kept), strict=True):
        cells = (fitted(*cell) for cell in zip(row, widths, (column.text for column in kept), strict=True))
        print(_GAP.join(cells).rstrip())


def fitted(cell: str, width: int, to_left: bool = True) -> str:
    """Padded to a width, or shortened in the middle, since names in a class often differ only at the end."""
    cell = shown(cell)
    if cell_len(cell) > width:
        end = cell[-(width // 4) :]
        return set_cell_size(cell, width - 2 - cell_len(end)) + ".." + end
    padding = " " * (width - cell_len(cell))
    return cell + padding if to_left else padding + cell
