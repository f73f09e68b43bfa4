"""Writes CSV for a spreadsheet, in which text from users and bots stays text."""

import codecs
import csv
import re
from collections.abc import Iterable
from typing import IO

from brisca.safe_text import printable

_FORMULA = re.compile(r"\s*['=+\-@\uff1d\uff0b\uff0d\uff20]")
_VALUE = re.compile(r"[\s($€£.]*\d[\d\s.,:/%)$€£e+-]*|true|false", re.IGNORECASE)
_SHOWN_AS_WRITTEN = re.compile(r"[1-9][0-9]{0,10}")


def write_csv(file: IO[bytes], rows: Iterable[Iterable[object]]) -> None:
    """Write UTF-8 with a byte-order mark, without which Excel assumes a legacy code page."""
    csv.writer(codecs.getwriter("utf-8-sig")(file)).writerows(map(_cell, row) for row in rows)


def _cell(value: object) -> object:
    """An apostrophe goes before text that a spreadsheet would run or alter, or that begins with one.

    >>> [_cell(value) for value in ("=1+1", "007", "3-4", "'t Hart", "20260042", "3rd", -2)]
    ["'=1+1", "'007", "'3-4", "''t Hart", '20260042', '3rd', -2]
    """
    if not isinstance(value, str):
        return value
    text = printable(value)
    altered = _VALUE.fullmatch(text) and not _SHOWN_AS_WRITTEN.fullmatch(text)
    return "'" + text if altered or _FORMULA.match(text) else text
