"""The cells of a CSV or XLSX file."""

import csv
import io
import json
import re
import warnings
from collections.abc import Iterator
from datetime import datetime, time
from pathlib import Path
from typing import TYPE_CHECKING

from thermovolt.formats.content import Content
from thermovolt.formats.tables import recognises_xlsx
from thermovolt.messages import message
from thermovolt.records.errors import InputError

if TYPE_CHECKING:
    from openpyxl.cell.cell import Cell as ExcelCell
    from openpyxl.cell.cell import MergedCell

Cell = str | float | datetime | time
Grid = list[list[Cell]]

MAX_SHEET_BYTES = 16 << 20
MAX_ROWS = 200_000
_MAX_COLUMNS = 100
_MAX_UNPACKED_BYTES = 128 << 20
_SEPARATORS = (",", ";", "\t", "|")
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_ZERO_PADDED = re.compile(r"0{2,}")


class Formula(str):
    """A formula whose result the workbook does not hold."""


def read_grids(path: Path) -> Iterator[tuple[str | None, Grid]]:
    """The ways in which the file could be a table: each sheet with its title, or text split by each separator."""
    try:
        if path.stat().st_size > MAX_SHEET_BYTES:
            raise InputError(message("a context sheet may have {most} MiB", most=MAX_SHEET_BYTES >> 20))
        data = path.read_bytes()
    except OSError as error:
        raise InputError(message("cannot read it: {cause}", cause=str(error.strerror))) from error
    if data.startswith(_OLD_EXCEL):
        raise InputError(message("this is an old or password-protected Excel file; save it as XLSX or CSV"))
    if recognises_xlsx(Content(data)):
        yield from _sheets(data)
        return
    text = data.decode(json.detect_encoding(data), "replace").replace("\0", "")
    for separator in _SEPARATORS:
        try:
            lines = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
            grid: Grid = [[cell.strip() for cell in line] for line in lines]
        except csv.Error as error:
            raise InputError(message("this is not a CSV table: {cause}", cause=str(error))) from error
        _check_rows(len(grid))
        yield None, grid


def _check_rows(rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(message("a context sheet may have {most:,} rows", most=MAX_ROWS))


def _sheets(data: bytes) -> Iterator[tuple[str, Grid]]:
    import openpyxl  # Slow to import, and most surveys need no workbook.

    with Content(data).open_archive() as archive:
        if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED_BYTES:
            raise InputError(message("a context workbook may unpack to {most} MiB", most=_MAX_UNPACKED_BYTES >> 20))
    try:
        with warnings.catch_warnings(action="ignore"):  # They are about styles and extensions, which are not used.
            workbook = openpyxl.load_workbook(io.BytesIO(data), data_only=True)
            typed = openpyxl.load_workbook(io.BytesIO(data))
    except Exception as error:  # openpyxl's errors share no narrower base.
        raise InputError(message("the workbook is damaged: {cause}", cause=str(error))) from error
    for sheet in (sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"):
        _check_rows(sheet.max_row)
        width = min(sheet.max_column, _MAX_COLUMNS)
        rows = zip(sheet.iter_rows(max_col=width), typed[sheet.title].iter_rows(max_col=width), strict=True)
        grid = [list(map(_value, stored, as_typed)) for stored, as_typed in rows]
        # A bay merged down its three phases belongs to each of them.
        for merged in sheet.merged_cells.ranges:
            if merged.min_col <= _MAX_COLUMNS:
                for row in grid[merged.min_row : merged.max_row]:
                    row[merged.min_col - 1] = grid[merged.min_row - 1][merged.min_col - 1]
        yield sheet.title, grid


def _value(cell: "ExcelCell | MergedCell", as_typed: "ExcelCell | MergedCell") -> Cell:
    """A percentage or a number padded with zeros is given as the user sees it."""
    value = cell.value
    # A formula that came to an empty text has the type of a text.
    if value is None and as_typed.data_type == "f" and cell.data_type == "n":
        return Formula(getattr(as_typed.value, "text", as_typed.value))
    if isinstance(value, datetime | time):
        return value
    if isinstance(value, int | float) and not isinstance(value, bool):
        if "%" in cell.number_format:
            return f"{100 * value:.4f}%"
        return f"{value:0{len(cell.number_format)}.0f}" if _ZERO_PADDED.fullmatch(cell.number_format) else float(value)
    return "" if value is None else str(value).strip()
