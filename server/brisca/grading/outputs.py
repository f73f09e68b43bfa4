"""Makes the output files of grading: the grades as CSV and as an Excel workbook, and the feedback pages."""

import io
import os
import zipfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from brisca.errors import UsageError
from brisca.grading.review_cache import cached_review
from brisca.grading.rows import Graded
from brisca.records.folder import Folder
from brisca.records.store import Store
from brisca.results.cache import Board
from brisca.safe_text import printable
from brisca.spreadsheet import write_csv
from brisca.web.report import report_of

MARKS, WORKBOOK, SHEET, FEEDBACK, PAGE = (
    "marks.csv",
    "marks.xlsx",
    "sheet.csv",
    "feedback.zip",
    "feedback.html",
)
_REPLAYS = 8
_WIDEST_COLUMN = 80

Cell = str | float | None


def refuse_to_overwrite(folder: Path) -> None:
    """Raise UsageError if the folder already has a file with the name of one of grading's outputs.

    Call this only before the first run in a folder, when such a file must be someone else's.
    """
    for name in (MARKS, WORKBOOK, SHEET, FEEDBACK, PAGE):
        if os.path.lexists(folder / name):
            raise UsageError(f"{folder / name} would be overwritten. Move it, or choose another --out.")


def marks_files(results: Sequence[Graded]) -> dict[str, bytes]:
    """Return the contents of marks.csv and marks.xlsx, keyed by those file names."""
    rows = list(_rows(results))
    write_csv(text := io.BytesIO(), rows)
    return {MARKS: text.getvalue(), WORKBOOK: _workbook(rows)}


def _rows(results: Sequence[Graded]) -> Iterator[list[Cell]]:
    scores = [f"score:{part.reference}" for part in results[0].mark.parts]
    yield ["id", "name", "mark", *scores, "faults", "reason", "late"]
    for one in results:
        student, mark = one.student, one.mark
        shares = [None if mark.withheld else round(part.share, 4) for part in mark.parts]
        yield [student.id, student.name, mark.total, *shares, one.faults, one.reason, int(student.late)]


def _workbook(rows: Sequence[Sequence[Cell]]) -> bytes:
    import xlsxwriter

    with xlsxwriter.Workbook(data := io.BytesIO(), {"in_memory": True}) as workbook:
        sheet, headings = workbook.add_worksheet("Marks"), list(map(str, rows[0]))
        bold, percent = workbook.add_format({"bold": True}), workbook.add_format({"num_format": "0.0%"})
        for column, heading in enumerate(headings):
            cells = [row[column] for row in rows]
            sheet.set_column(column, column, min(max(len(str(cell)) for cell in cells) + 4, _WIDEST_COLUMN))
            for line, cell in enumerate(cells):
                # `write` would turn text such as =1+1 into a formula.
                if isinstance(cell, str) and cell:
                    sheet.write_string(line, column, printable(cell), None if line else bold)
                elif isinstance(cell, int | float):
                    sheet.write_number(line, column, cell, percent if heading.startswith("score:") else None)
        sheet.freeze_panes(1, 2)
        sheet.autofilter(0, 0, len(rows) - 1, len(headings) - 1)
    return data.getvalue()


def page_of(folder: Folder, store: Store, board: Board, graded: Graded) -> str:
    """Return one student's feedback as a self-contained HTML page."""
    bot, mark = graded.student.bot, graded.mark
    return report_of(folder, store, board, replays=_REPLAYS, bot=bot, mark=mark, reviewer=cached_review).html


def feedback_zip(
    folder: Folder, store: Store, board: Board, results: Sequence[Graded], advance: Callable[[int], None]
) -> bytes:
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for graded in results:
            if graded.student.feedback:
                archive.writestr(printable(graded.student.feedback), page_of(folder, store, board, graded))
            advance(1)
    return data.getvalue()
