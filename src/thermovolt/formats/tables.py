"""Temperature tables as makers' programs and spreadsheets save them: CSV, text and XLSX."""

import io
import json
import re
from collections.abc import Iterable
from contextlib import closing, suppress

from thermovolt.formats.bare_numbers import interpret
from thermovolt.formats.binary import check_size
from thermovolt.formats.content import Content
from thermovolt.formats.table_layout import Table, find_tables
from thermovolt.formats.temperatures import Stack
from thermovolt.formats.units import stated_unit
from thermovolt.messages import message
from thermovolt.records.errors import NotAThermogramError, ReadError
from thermovolt.records.read_options import ReadOptions
from thermovolt.records.thermogram import Capture, Thermogram

NAME = message("text table")
XLSX_NAME = message("XLSX table")
MAX_LINES = 100_000

_GLANCE_BYTES = 1024
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0e-\x19]")
_BLANK_BYTES = (bytes(16), b"\xff" * 16)
_STATED_SIZE = re.compile(r"(\d{2,4})[,;\t](\d{2,4})[,;\t ]*")


def recognises_text(content: Content) -> bool:
    return not _CONTROL_CHARACTERS.search(_decode(content.data[:_GLANCE_BYTES]))


def read_text(content: Content, options: ReadOptions) -> Stack:
    text = _decode(content.data)
    if any(blank in content.data for blank in _BLANK_BYTES):
        raise ValueError(message("part of it is blank"))
    return _stack(_tables(text.split("\n" if "\n" in text else "\r", MAX_LINES), None), NAME, options)


def _decode(data: bytes) -> str:
    """Digits survive any code page. Other bytes are kept, for finding the unit."""
    encoding = json.detect_encoding(data)
    return data.decode(encoding, "surrogateescape" if encoding.startswith("utf-8") else "replace")


def recognises_xlsx(content: Content) -> bool:
    return content.has_member("xl/workbook.xml") or content.has_member("xl/worksheets/")


def read_xlsx(content: Content, options: ReadOptions) -> Stack:
    """Each sheet that holds an image gives a frame."""
    import openpyxl  # Slow to import, and most surveys hold no workbook.

    content.open_archive().close()
    tables = []
    with closing(openpyxl.load_workbook(io.BytesIO(content.data), read_only=True, data_only=True)) as workbook:
        for sheet in workbook.worksheets:
            # Some programs state a wrong size for the sheet.
            sheet.reset_dimensions()
            with suppress(NotAThermogramError):
                tables += _tables(_tabbed(sheet.iter_rows(values_only=True)), "\t")
    if not tables:
        raise NotAThermogramError(message("no sheet of this workbook is a table of temperatures"))
    return _stack(tables, XLSX_NAME, options)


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


def _tables(lines: list[str], delimiter: str | None) -> list[Table]:
    if len(lines) > MAX_LINES:
        raise NotAThermogramError(message("with more than {most:,} lines, this is not a thermal image", most=MAX_LINES))
    return find_tables(lines, delimiter)


def _stack(tables: list[Table], format_name: str, options: ReadOptions) -> Stack:
    def decode(index: int) -> Thermogram:
        table = tables[index]
        values, size = table.values(), _STATED_SIZE.fullmatch(table.around[0])
        if size and int(size[1]) == values.shape[1] and int(size[2]) > len(values):
            raise ReadError(
                message("the table is cut off: it has {rows} of its {stated} rows", rows=len(values), stated=size[2])
            )
        # A unit that is stated once holds for the tables after it.
        unit = stated_unit(table.around, options.unit) or stated_unit(tables[0].around, options.unit)
        return interpret(values, Capture(format=format_name), options, "table", unit)

    return Stack(len(tables), decode)
