"""An xlsx workbook to rows of cells, as text, so that it reads as its CSV would."""

import io
import warnings
from typing import Any

from abc_netid.errors import InputError
from abc_netid.formats.tables import Row, Sheet

MAX_SHEET_ROWS = 1 << 20  # Excel's own limit
MAX_CELLS = 50_000_000


def read_sheets(data: bytes) -> list[Sheet]:
    """Each visible sheet that holds anything. A formula counts as its saved value."""
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which we do not read
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            sheets = [Sheet(sheet.title, _rows(sheet)) for sheet in visible]
    except (InputError, MemoryError):
        raise
    except Exception as error:  # openpyxl passes on whatever a damaged part raises
        cause = str(error).partition("\n")[0]
        raise InputError(f"it is not a sound workbook ({cause}). Save it again as .xlsx.") from None
    if not any(sheet.cells for sheet in sheets):
        raise InputError("the workbook is empty. Export it again.")
    return [sheet for sheet in sheets if sheet.cells]


def _rows(sheet: Any) -> list[Row]:
    """The rows that hold anything, cut to the columns that do."""
    sheet.reset_dimensions()  # many programs record a wrong size
    rows, left, right = [], MAX_CELLS, 0
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        filled = [column for column, value in enumerate(values) if value is not None]
        if filled and any(cells := [_text(value) for value in values[: filled[-1] + 1]]):
            rows.append((number, cells))
            left, right = min(left, filled[0]), max(right, len(cells))
        if number > MAX_SHEET_ROWS or len(rows) * right > MAX_CELLS:
            raise InputError(
                f"sheet {sheet.title!r} is past the limit of {MAX_SHEET_ROWS:,} rows or "
                f"{MAX_CELLS:,} cells. Save it as CSV."
            )
    return [(number, cells[left:] + [""] * (right - len(cells))) for number, cells in rows]


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value).strip()
