"""Tables and paragraphs, in which text from users and bots stays text."""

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
    wrapper = textwrap.TextWrapper(width or 0, indent, indent + "  ", break_on_hyphens=False)
    print(wrapper.fill(text) if width else indent + text)


def width_of(columns: Sequence[Column], text_limit: int = sys.maxsize) -> int:
    """With text columns no wider than `text_limit`."""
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
    """In the middle, since names in a class often differ only at the end."""
    cell = shown(cell)
    end = cell[-(width // 4) :]
    return set_cell_size(cell, width - 2 - cell_len(end)) + ".." + end if cell_len(cell) > width else cell


def fitted(cell: str, width: int) -> str:
    """For lines that are printed as they come, and so cannot be a table."""
    return set_cell_size(shortened(cell, width), width)
