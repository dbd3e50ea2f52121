"""An empty context sheet to fill in."""

import csv
from collections.abc import Sequence
from pathlib import Path
from string import ascii_uppercase

from thermovolt.files import replacing
from thermovolt.records.errors import InputError

HEADINGS = (
    *("File", "Folder", "From", "To", "Asset", "Bay", "Phase", "Kind"),
    *("Voltage (kV)", "Load (A)", "Rating (A)", "Load (%)", "Ambient (°C)", "Wind (m/s)", "Humidity (%)"),
)
_COLUMN_WIDTHS = {"A": 36, "B": 20, "C": 18, "D": 18, "E": 24}
_NUMBER_WIDTH = 14
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_template(path: Path, files: Sequence[str] = ()) -> None:
    """Write CSV or XLSX, by the name's ending, with a row for each of `files`."""
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(f"{path} must end in .csv or .xlsx")
    if path.exists():
        raise InputError(f"{path} exists and may hold your entries; choose another name")
    # "./" names the same file, and keeps a spreadsheet from taking the name for a formula.
    rows = [HEADINGS, *((f"./{name}" if name.startswith(_FORMULA_STARTS) else name,) for name in files)]
    with replacing(path) as scratch:
        if path.suffix.lower() == ".xlsx":
            _write_workbook(scratch, rows)
        else:
            with scratch.open("w", encoding="utf-8-sig", newline="") as stream:
                csv.writer(stream).writerows(rows)


def _write_workbook(path: Path, rows: Sequence[Sequence[str]]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Font

    workbook = Workbook()
    sheet = workbook.worksheets[0]
    sheet.title = "Context"
    for row in rows:
        sheet.append([ILLEGAL_CHARACTERS_RE.sub("?", text) for text in row])
    for letter, cell in zip(ascii_uppercase, sheet[1], strict=False):
        cell.font = Font(bold=True)
        sheet.column_dimensions[letter].width = _COLUMN_WIDTHS.get(letter, _NUMBER_WIDTH)
    sheet.freeze_panes = "B2"
    workbook.save(path)
