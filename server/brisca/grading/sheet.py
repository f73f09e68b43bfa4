"""Reads the teacher's worksheet or gradebook, and fills one column of it while leaving the rest as it was."""

import csv
import io
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from brisca.config.files import read_text
from brisca.config.naming import name_key
from brisca.config.values import shown
from brisca.errors import UsageError
from brisca.figures import plain_number
from brisca.text import listed

_SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADINGS = 50
_DECIMAL = re.compile(r"\d+([.,])\d+")


class Row(NamedTuple):
    """One record of a CSV file, which may span several lines."""

    line: int
    text: str
    """The record as it is in the file, with its line ending."""
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column].strip() if column < len(self.cells) else ""


@dataclass(frozen=True)
class Sheet:
    """A teacher's CSV file of students, such as a Moodle gradebook, and the column to put the grades in."""

    path: Path
    separator: str
    rows: list[Row]
    headings: Row
    column: int

    @property
    def body(self) -> list[Row]:
        """The rows below the headings, without the empty rows."""
        return [row for row in self.rows if row.line > self.headings.line and "".join(row.cells).strip()]

    @property
    def excused(self) -> set[int]:
        """The line numbers of the students who are exempt from the assignment, whose grade Canvas writes as
        EX.
        """
        return {row.line for row in self.body if row.cell(self.column).upper() == "EX"}

    def filled(self, marks: Mapping[int, float]) -> bytes:
        """Return the contents of the CSV file in UTF-8, with the new grades written into the grade column.

        `marks` maps the line number of a row to that student's grade.
        """
        text, point = io.StringIO(newline=""), self._decimal_point()
        for row in self.rows:
            if row.line not in marks:
                text.write(row.text)
                continue
            cells = row.cells + [""] * (self.column + 1 - len(row.cells))
            cells[self.column] = plain_number(marks[row.line]).replace(".", point)
            # The CSV writer quotes a cell that holds a line break only if the writer's line terminator
            # contains that character. So the row is written with the default terminator, which is then
            # replaced by the row's own.
            csv.writer(record := io.StringIO(newline=""), delimiter=self.separator).writerow(cells)
            text.write(record.getvalue().removesuffix("\r\n") + row.text[len(row.text.rstrip("\r\n")) :])
        # Moodle and Canvas both write a byte-order mark and accept one, and Excel needs it.
        return text.getvalue().encode("utf-8-sig")

    def _decimal_point(self) -> str:
        """Return the decimal separator that the grades already in the teacher's CSV file use.

        If the file has no decimal number, a comma is assumed when semicolons separate the cells, and
        otherwise a point.
        """
        cells = (cell.strip() for row in self.body for cell in row.cells[self.column : self.column + 2])
        usual = "," if self.separator == ";" else "."
        return next((number[1] for cell in cells if (number := _DECIMAL.fullmatch(cell))), usual)


def read_sheet(path: Path, heading: str | None) -> Sheet:
    """Read the teacher's CSV file of students, and find the column named `heading` to put the grades in.

    Raises UsageError if the file cannot be used.
    """
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise UsageError(
            f"{path} is a workbook. Give the CSV file from the platform, or save it as CSV UTF-8."
        )
    lines = io.StringIO(read_text(path), newline="").readlines()
    readings = {separator: _rows(lines, separator) for separator in _SEPARATORS}
    separator = max(readings, key=lambda each: _width(readings[each][0]))
    rows, damage = readings[separator]
    if damage:
        raise UsageError(f"{path}, {damage}")
    # A title above the headings fills only one cell of its row.
    tables = [row for row in rows[:_ROWS_ABOVE_HEADINGS] if _filled_cells(row) > 1]
    for row in tables if heading else ():
        if columns := _columns_called(row, heading or ""):
            if columns[1:]:
                names = listed([shown(row.cells[column]) for column in columns], 5)
                raise UsageError(f"{path} has several such columns: {names}. Give --column one full heading.")
            return _checked(Sheet(path, separator, rows, row, columns[0]))
    if not tables:
        raise UsageError(f"{path} has no row of headings. It must be a CSV file with two columns or more.")
    names = listed([shown(cell) for cell in max(tables, key=_filled_cells).cells if cell.strip()], 40)
    problem = (
        f"{path} has no column {shown(heading)}" if heading else f"--column must say which of {path} to fill"
    )
    raise UsageError(f"{problem}. Its columns are {names}.")


def _rows(lines: list[str], separator: str) -> tuple[list[Row], str]:
    """Parse CSV lines up to the first bad record. Return the rows, and what was wrong or an empty string."""
    reader, rows, start = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), [], 0
    try:
        for cells in reader:
            rows.append(Row(start + 1, "".join(lines[start : reader.line_num]), cells))
            start = reader.line_num
    except csv.Error as error:
        return rows, f"line {start + 1}: a quote is out of place or is not closed ({error})."
    return rows, ""


def _filled_cells(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)


def _width(rows: list[Row]) -> tuple[int, int]:
    """Return a score for how well a candidate CSV separator split the file into `rows`. Higher is better.

    The score is the pair (number of rows with more than one cell, number of cells in the longest row).
    """
    return sum(len(row.cells) > 1 for row in rows), max((len(row.cells) for row in rows), default=0)


def _columns_called(row: Row, heading: str) -> list[int]:
    """Return the indexes of the cells in `row` that match `heading`, ignoring case and extra spaces.

    Canvas puts an assignment's number after its name, as in "Brisca (4021)". The heading may leave that
    number out.
    """
    wanted, keys = (
        " ".join(name_key(heading).split()),
        [" ".join(name_key(cell).split()) for cell in row.cells],
    )
    exact = [column for column, key in enumerate(keys) if key == wanted]
    return exact or [column for column, key in enumerate(keys) if re.sub(r" \(\d+\)$", "", key) == wanted]


def _checked(sheet: Sheet) -> Sheet:
    for row in sheet.body:
        if "".join(row.cells[len(sheet.headings.cells) :]).strip():
            raise UsageError(
                f"{sheet.path}, line {row.line}: this row has more cells than there are headings, so its "
                "mark could land in the wrong one. "
                f"Put quotes around any cell that holds {shown(sheet.separator)}."
            )
    return sheet
