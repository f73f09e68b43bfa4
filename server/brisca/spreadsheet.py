"""Writes CSV files in such a way that a spreadsheet never treats users' text as a formula or a number."""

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
    """Write the rows to `file` as CSV in UTF-8.

    The file begins with a byte-order mark, without which Excel assumes a legacy encoding.
    """
    csv.writer(codecs.getwriter("utf-8-sig")(file)).writerows(map(_cell, row) for row in rows)


def _cell(value: object) -> object:
    """Return a cell's value, with an apostrophe before any text that a spreadsheet would run or convert.

    Text that already begins with an apostrophe also gets another.

    >>> [_cell(value) for value in ("=1+1", "007", "3-4", "'t Hart", "20260042", "3rd", -2)]
    ["'=1+1", "'007", "'3-4", "''t Hart", '20260042', '3rd', -2]
    """
    if not isinstance(value, str):
        return value
    text = printable(value)
    altered = _VALUE.fullmatch(text) and not _SHOWN_AS_WRITTEN.fullmatch(text)
    return "'" + text if altered or _FORMULA.match(text) else text
