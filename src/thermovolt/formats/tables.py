"""Temperature tables as makers' programs and spreadsheets save them: CSV, text and XLSX."""

import io
import json
import re
from collections.abc import Iterable
from contextlib import closing, suppress

from thermovolt.formats.bare_numbers import interpret
from thermovolt.formats.binary import check_size
from thermovolt.formats.content import Content
from thermovolt.formats.table_layout import find_table
from thermovolt.records.errors import NotAThermogramError, ReadError
from thermovolt.records.read_options import ReadOptions, Unit
from thermovolt.records.thermogram import Capture, Thermogram

NAME = "text table"
XLSX_NAME = "XLSX table"
MAX_LINES = 100_000

_GLANCE_BYTES = 1024
_GLANCE_CHARACTERS = 300
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0e-\x19]")
_DEGREES = r"[°º\ufffd] ?|\bdeg(?:rees?)?[ ._]?"
_BEFORE_UNIT = r"[(\[]|\b(?:units?|in|temperatures?)\W{1,4}"
_UNIT_SPELLINGS: dict[Unit, re.Pattern[str]] = {
    "C": re.compile(rf"celsius|℃|摄氏|(?:{_DEGREES}|{_BEFORE_UNIT}|\.\d+ ?)(?-i:C)\b(?!:)", re.IGNORECASE),
    "F": re.compile(rf"fahrenheit|℉|华氏|(?:{_DEGREES}|{_BEFORE_UNIT}|\.\d+ ?)(?-i:F)\b(?!:)", re.IGNORECASE),
    "K": re.compile(rf"(?:{_BEFORE_UNIT}|^)(?:(?-i:K)|kelvins?)\b(?!:)", re.IGNORECASE),
}
_ABOUT_THE_UNIT = re.compile(r"\b(?:unit|einheit)|单位", re.IGNORECASE)
_STATED_SIZE = re.compile(r"(\d{2,4})[,;\t](\d{2,4})[,;\t ]*")


def recognises_text(content: Content) -> bool:
    return not _CONTROL_CHARACTERS.search(_decode(content.data[:_GLANCE_BYTES]))


def read_text(content: Content, options: ReadOptions) -> Thermogram:
    text = _decode(content.data)
    return _read_lines(text.split("\n" if "\n" in text else "\r", MAX_LINES), None, NAME, options)


def _decode(data: bytes) -> str:
    """Digits survive any code page, and a lost degree sign is allowed for."""
    return data.decode(json.detect_encoding(data), "replace")


def recognises_xlsx(content: Content) -> bool:
    return content.has_member("xl/workbook.xml") or content.has_member("xl/worksheets/")


def read_xlsx(content: Content, options: ReadOptions) -> Thermogram:
    """The first sheet that holds an image."""
    import openpyxl  # Slow to import, and most surveys hold no workbook.

    content.open_archive().close()
    with closing(openpyxl.load_workbook(io.BytesIO(content.data), read_only=True, data_only=True)) as workbook:
        for sheet in workbook.worksheets:
            # Some programs state a wrong size for the sheet.
            sheet.reset_dimensions()
            with suppress(NotAThermogramError):
                return _read_lines(_tabbed(sheet.iter_rows(values_only=True)), "\t", XLSX_NAME, options)
    raise NotAThermogramError("no sheet of this workbook is a table of temperatures")


def _tabbed(rows: Iterable[tuple[object, ...]]) -> list[str]:
    lines: list[str] = []
    width = 1
    for row in rows:
        lines.append("\t".join("" if cell is None else str(cell).replace("\t", " ") for cell in row))
        width = max(width, len(row))
        check_size(len(lines), width)
        if len(lines) > MAX_LINES:
            break
    return [line + "\t" * (width - 1 - line.count("\t")) for line in lines]


def _read_lines(lines: list[str], delimiter: str | None, format_name: str, options: ReadOptions) -> Thermogram:
    if len(lines) > MAX_LINES:
        raise NotAThermogramError(f"with more than {MAX_LINES:,} lines, this is not a thermal image")
    values, around, images = find_table(lines, delimiter)
    if (size := _STATED_SIZE.fullmatch(around[0])) and int(size[1]) == values.shape[1] and int(size[2]) > len(values):
        raise ReadError(f"the table is cut off: it has {len(values)} of its {size[2]} rows")
    notes = (f"The file holds {images} tables, of which one was read; export each to its own file.",) * (images > 1)
    return interpret(values, Capture(format=format_name, notes=notes), options, "table", _stated_unit(around, options))


def _stated_unit(lines: list[str], options: ReadOptions) -> Unit | None:
    """A line that is about the unit outranks one that merely has one. A file's path has none."""
    starts = [line[:_GLANCE_CHARACTERS] for line in lines if "\\" not in line]
    for searched in (list(filter(_ABOUT_THE_UNIT.search, starts)), starts):
        units = [unit for unit, spelling in _UNIT_SPELLINGS.items() if any(map(spelling.search, searched))]
        if len(units) == 1:
            return units[0]
    if units and options.unit is None:
        raise ReadError(f"the table's text names the units {' and '.join(units)}; say which with --input-unit")
    return None
