"""Prints tables and wrapped paragraphs that fit the terminal.

Text from users and bots is escaped, so that it cannot send control codes to the terminal.
"""

import os
import sys
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from brisca.safe_text import printable

NARROWEST_TEXT = 12
_ROOMY_TEXT = 20
_PIPE_WIDTH = 120


class Column(NamedTuple):
    """One column of a table: its heading, its cells, and how it adapts to a narrow terminal."""

    heading: str
    cells: Sequence[str]
    text: bool = False
    """Whether the column holds text, which is aligned to the left and may be shortened to fit the terminal.
    """
    spare: bool = False
    """Whether the column may be left out when the terminal is too narrow."""


def terminal_width() -> int | None:
    try:
        return os.get_terminal_size(sys.stdout.fileno()).columns or 80
    except (OSError, ValueError):
        return None


def window_width() -> int:
    """Return the width that a layout should aim for: the terminal's, or a default if there is no terminal.

    Without a terminal the width is only a guide, because output is then never shortened or wrapped.
    """
    return terminal_width() or _PIPE_WIDTH


def shown(text: str) -> str:
    """Return the text with escapes for control characters and for characters that stdout cannot encode."""
    encoding = sys.stdout.encoding or "utf-8"
    return printable(text).encode(encoding, "backslashreplace").decode(encoding)


def print_wrapped(text: str, indent: str = "") -> None:
    width, text = terminal_width(), shown(text)
    wrapper = textwrap.TextWrapper(width or 0, indent, indent + "  ", break_on_hyphens=False)
    print(wrapper.fill(text) if width else indent + text)


def width_of(columns: Sequence[Column], text_limit: int = sys.maxsize) -> int:
    """Return the width of a table of these columns, if no text column is wider than `text_limit`."""
    widths = ((max(map(cell_len, map(shown, (each.heading, *each.cells)))), each.text) for each in columns)
    return sum(2 + (min(width, text_limit) if text else width) for width, text in widths) - 2


def print_columns(columns: Sequence[Column]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    room, kept = terminal_width() or sys.maxsize, list(columns)
    for spare in reversed([column for column in columns if column.spare]):
        if width_of(kept, _ROOMY_TEXT) > room:
            kept.remove(spare)
    limit = max(width_of([column]) for column in kept)
    while limit > NARROWEST_TEXT and width_of(kept, limit) > room:
        limit -= 1
    table, widths = Table.grid(padding=(0, 2)), [width_of([column], limit) for column in kept]
    for column in kept:
        table.add_column(justify="left" if column.text else "right", no_wrap=True)
    for row in zip(*((column.heading, *column.cells) for column in kept), strict=True):
        table.add_row(*(Text(shortened(cell, width)) for cell, width in zip(row, widths, strict=True)))
    for line in Console(width=width_of(kept, limit) + 2).render_lines(table):
        print("".join(segment.text for segment in line).rstrip())


def shortened(cell: str, width: int) -> str:
    """Return the cell's text, escaped and shortened to at most `width` terminal columns.

    The cut is made in the middle, because the names of students' bots often differ only at the end.
    """
    cell = shown(cell)
    end = cell[-(width // 4) :]
    return set_cell_size(cell, width - 2 - cell_len(end)) + ".." + end if cell_len(cell) > width else cell


def fitted(cell: str, width: int) -> str:
    """Return the cell's text, shortened or padded to exactly `width` terminal columns.

    This aligns lines that are printed one at a time, which `print_columns` cannot do.
    """
    return set_cell_size(shortened(cell, width), width)
