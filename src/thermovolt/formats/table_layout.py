"""Finding the images in the lines of a table: runs of rows of numbers, less row and column numbers."""

import csv
import re
from itertools import groupby, pairwise
from statistics import median_low
from typing import NamedTuple

import numpy as np

from thermovolt.formats.bare_numbers import NARROWEST_CAMERA, SMALLEST_SIDE
from thermovolt.formats.binary import check_size
from thermovolt.messages import message
from thermovolt.records.base import FloatArray
from thermovolt.records.errors import NotAThermogramError, ReadError

MAX_COLUMNS = 16_384
_FEWEST_CELLS = 3
_SEAM_RATIO = 3
_LONGEST_ASPECT = 8
_GLANCE_CELLS = 8
_GLANCE_LINES = 32
_GLANCE_CHARACTERS = 200

_NUMBER = (
    r"[<>~*]? ?([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?) ?(?:[°º\ufffd]? ?[CFK]|[℃℉°]|[\udc80-\udcff]{1,2}[A-Z]?)?"
)
_CELL = re.compile(rf"{_NUMBER}|-*|[-+]?(?:nan|inf)|#?n/?a|null|none|#[a-z/0]+[!?]", re.IGNORECASE)
_ORDINAL = re.compile(
    r"(?:row|col|column|line|unnamed:|[xyrcv])?[ _=]?(\d(?:\.\d*)?e\+0?\d|\d{1,6}(?:\.0*)?)", re.IGNORECASE
)
_STATISTIC = re.compile(
    r"\W*(?:total|sum|mean|average|avg|median|m[aá]x|m[ií]n|std|合计|平均|最[大小高低])", re.IGNORECASE
)
_SPACED_DECIMAL_COMMAS = re.compile(r"\d,\d+ +-?\d+,\d")
_UNIT_AFTER_SPACE = re.compile(r" (?=[°℃℉\udc80-\udcff])")
_CLASS_AND_FRACTIONS = re.compile(r"\d+(?:\.0+)?(?: (?:0?\.\d+|[01](?:\.0*)?|[\d.]+e-\d+))+")


class _Line(NamedTuple):
    number: int
    text: str


class Table(NamedTuple):
    rows: list[_Line]
    delimiter: str
    around: list[str]
    """The lines since the table before, and the first row, whose cells may carry their unit."""

    def values(self) -> FloatArray:
        values = _parse(self.rows, self.delimiter)
        if self.delimiter == "," and _looks_split_at_decimals(values):
            raise ReadError(
                message("commas seem to separate both cells and decimals; export with semicolons or decimal points")
            )
        return values


def find_tables(lines: list[str], delimiter: str | None = None) -> list[Table]:
    """The largest block of numbers and all those like it, which are the frames of a sequence."""
    delimiter, filled = _plain_lines(lines, delimiter or _delimiter(lines))
    runs = [list(run) for is_row, run in groupby(filled, lambda line: _is_row(line.text, delimiter)) if is_row]
    if not runs:
        raise NotAThermogramError(message("this is not a table of temperatures: it has no rows of numbers"))
    largest = max(runs, key=lambda run: len(run) * run[len(run) // 2].text.count(delimiter))
    if all(_is_label(line, delimiter) for line in largest):
        raise NotAThermogramError(
            message("this is not a thermal image: its rows are classes and coordinates, as in labels")
        )
    width = _usual_width(largest, delimiter)
    if width > MAX_COLUMNS:
        raise ReadError(message("the table has {width:,} columns; it may have {most:,}", width=width, most=MAX_COLUMNS))
    alike = [run for run in runs if run is largest or (len(run) > 1 and _usual_width(run, delimiter) == width)]
    alike = [run for run in alike if run is largest or not all(_STATISTIC.match(line.text) for line in run)]
    frames = [_without_headings(frame, delimiter, width) for run in alike for frame in _frames(run, delimiter, width)]
    place = {line.number: index for index, line in enumerate(filled)}
    spans = [(place[rows[0].number], place[rows[-1].number] + 1) for rows, _ in frames]
    first, below = spans[0][0], filled[spans[-1][1] :]
    if first and _names_columns(filled[first - 1], delimiter, width):
        raise NotAThermogramError(message("this is not a thermal image: its columns have names"))
    _check_shape(max(len(rows) for rows, _ in frames), width)
    tables, end_before = [], 0
    for (rows, is_numbered), (start, end) in zip(frames, spans, strict=True):
        around = [line.text for line in (*filled[end_before : start + 1], *below)]
        tables.append(Table(_without_margins(rows, delimiter, is_numbered), delimiter, around))
        end_before = end
    _check_whole(below, delimiter)
    for before, table in pairwise(tables):
        if len(table.rows) != len(before.rows):
            raise ReadError(
                message(
                    "line {line} interrupts the temperatures: the table has {before} rows before it and {after} "
                    "after; is it cut off?",
                    line=before.rows[-1].number + 1,
                    before=len(before.rows),
                    after=len(table.rows),
                )
            )
    return tables


def _frames(run: list[_Line], delimiter: str, width: int) -> list[list[_Line]]:
    """Without a title between them, frames start at a label or column numbers, or after an empty line."""
    headed = [index for index, line in enumerate(run) if index and _heads_frame(line, delimiter, width)]
    # Column numbers may stand above a labelled row.
    starts = [index for index in headed if index - 1 not in headed and index >= SMALLEST_SIDE]
    if not starts:
        starts = [index for index in range(1, len(run)) if run[index].number > run[index - 1].number + 1]
        heights = {end - start for start, end in pairwise([0, *starts, len(run)])}
        if min(heights) < SMALLEST_SIDE or not all(_is_seam(run[at - 2 : at + 2], delimiter) for at in starts):
            return [run]
    return [run[start:end] for start, end in pairwise([0, *starts, len(run)])]


def _heads_frame(line: _Line, delimiter: str, width: int) -> bool:
    cells = _cells(line.text, delimiter, _GLANCE_CELLS)
    if _CELL.fullmatch(cells[0]) or _ORDINAL.fullmatch(cells[0]):
        return cells[1] in ("1", "2") and _first_ordinal(_cells(line.text, delimiter)[1:]) is not None
    return _filled_width(line, delimiter) >= width and not _STATISTIC.match(cells[0])


def _is_seam(rows: list[_Line], delimiter: str) -> bool:
    """Whether the middle two of four rows differ as the bottom and top of an image do, and neighbours do not."""
    above, across, below = np.nanmean(np.abs(np.diff(_parse(rows, delimiter)[:, 1:], axis=0)), axis=1)
    return bool(across > _SEAM_RATIO * max(above, below))


def _is_label(line: _Line, delimiter: str) -> bool:
    return bool(_CLASS_AND_FRACTIONS.fullmatch(" ".join(_cells(line.text, delimiter, _GLANCE_CELLS))))


def _usual_width(run: list[_Line], delimiter: str) -> int:
    """The middle row of a run of frames may be one that carries a label, or none."""
    middle = len(run) // 2
    return median_low(_filled_width(line, delimiter) for line in run[max(middle - 2, 0) : middle + 3])


def _delimiter(lines: list[str]) -> str:
    glances = (line[:_GLANCE_CHARACTERS] for line in lines[:: len(lines) // _GLANCE_LINES | 1])
    sample = max(glances, key=lambda line: sum(map(str.isdigit, line)))
    candidates = "\t;|" if _SPACED_DECIMAL_COMMAS.search(sample) else "\t;|,"
    return next((candidate for candidate in candidates if sample.count(candidate) >= _FEWEST_CELLS - 1), " ")


def _plain_lines(lines: list[str], delimiter: str) -> tuple[str, list[_Line]]:
    """The lines that hold something, without quotes and with decimal points, and what now separates their cells."""
    plain, padding = [], f'{delimiter} \t"'
    for number, line in enumerate(lines, 1):
        text = line.rstrip("\r")
        if not text.strip(padding):
            continue
        if not text.isascii():
            text = text.replace("−", "-").replace("\xa0", " ")
        if delimiter == " ":
            text = "\t".join(_UNIT_AFTER_SPACE.sub("", text).split())
        if delimiter != ",":
            text = text.replace(",", ".").replace('"', "")
        elif '"' in text:
            text = ",".join(
                cell.replace(",", ".") for cell in next(csv.reader([text.replace("\r", "")], skipinitialspace=True))
            )
        plain.append(_Line(number, text))
    return "\t" if delimiter == " " else delimiter, plain


def _cells(text: str, delimiter: str, limit: int = -1) -> list[str]:
    """From the first filled cell to the last, or the first `limit` of those."""
    cells = text.strip(delimiter + " ").split(delimiter, limit)
    return [cell.strip() for cell in (cells if limit < 0 else cells[:limit])]


def _filled_width(line: _Line, delimiter: str) -> int:
    return line.text.strip(delimiter + " ").count(delimiter) + 1


def _is_row(text: str, delimiter: str) -> bool:
    """Judged by its start. The first cell may be a label, and one faulty cell is left for the parser to name."""
    cells = _cells(text, delimiter, _GLANCE_CELLS)
    faulty = sum(not _CELL.fullmatch(cell) for cell in cells[1:])
    return len(cells) >= _FEWEST_CELLS and faulty <= (len(cells) == _GLANCE_CELLS)


def _first_ordinal(cells: list[str]) -> int | None:
    """Where the cells start counting, if counting is all they do."""
    found = [_ORDINAL.fullmatch(cell.strip()) for cell in cells]
    ordinals = [round(float(match[1])) for match in found if match]
    counts = len(ordinals) == len(cells) > 1 and all(after == before + 1 for before, after in pairwise(ordinals))
    return ordinals[0] if counts else None


def _without_headings(run: list[_Line], delimiter: str, width: int) -> tuple[list[_Line], bool]:
    """Drop statistics at either end, and column numbers. Also says whether those leave a corner for row numbers."""

    def is_aside(line: _Line) -> bool:
        first = _cells(line.text, delimiter, 1)[0]
        is_short = _filled_width(line, delimiter) <= width // 2
        return bool(_STATISTIC.match(first)) or (is_short and not _CELL.fullmatch(first))

    kept = [index for index, line in enumerate(run) if not is_aside(line)] or [0, len(run) - 1]
    rows = run[kept[0] : kept[-1] + 1]
    cells = _cells(rows[0].text, delimiter)
    start = _first_ordinal(cells[1:])
    has_corner = len(cells) < width or not _CELL.fullmatch(cells[0])
    if len(rows) > 1 and start is not None and (has_corner or start <= 2):
        return rows[1:], has_corner
    return rows, False


def _check_shape(rows: int, columns: int) -> None:
    if columns >= NARROWEST_CAMERA and columns > rows * _LONGEST_ASPECT:
        raise ReadError(
            message("the table has {columns} columns and only {rows} rows; is it cut off?", columns=columns, rows=rows)
        )
    if min(rows, columns) < SMALLEST_SIDE or max(rows / columns, columns / rows) > _LONGEST_ASPECT:
        raise NotAThermogramError(
            message(
                "this is not a thermal image: its numbers are {columns} wide and {rows} high",
                columns=columns,
                rows=rows,
            )
        )
    check_size(rows, columns)


def _names_columns(line: _Line, delimiter: str, width: int) -> bool:
    cells = _cells(line.text, delimiter)
    names = [cell for cell in cells if not _CELL.fullmatch(cell) and not _ORDINAL.fullmatch(cell)]
    return abs(len(cells) - width) <= 1 and len(names) > width / 2


def _without_margins(rows: list[_Line], delimiter: str, is_numbered: bool) -> list[_Line]:
    """Drop the empty columns on either side, a frame's label, and row numbers."""
    texts = [row.text.rstrip(" ") for row in rows]
    left = min(len(text) - len(text.lstrip(delimiter)) for text in texts[1:] or texts)
    right = min(len(text) - len(text.rstrip(delimiter)) for text in texts)
    texts = [text[: len(text) - right].split(delimiter, left)[-1] for text in texts]
    firsts = [text[: text.find(delimiter)].strip() for text in texts]
    start = _first_ordinal(firsts)
    if start is not None and (is_numbered or start <= 1):
        texts = [text.partition(delimiter)[2] for text in texts]
    elif sum(not _CELL.fullmatch(cell) for cell in firsts) > len(firsts) / 2:
        raise NotAThermogramError(message("this is not a thermal image: its rows have names"))
    return [_Line(row.number, text) for row, text in zip(rows, texts, strict=True)]


def _check_whole(below: list[_Line], delimiter: str) -> None:
    """A lone stub of numbers after the last row is what is left of the next one."""
    if len(below) == 1 and all(map(_CELL.fullmatch, _cells(below[0].text, delimiter))):
        raise ReadError(message("the table is cut off in line {line}", line=below[0].number))


def _parse(rows: list[_Line], delimiter: str) -> FloatArray:
    try:
        return np.loadtxt([row.text for row in rows], np.float32, comments=None, delimiter=delimiter, ndmin=2)
    except ValueError:
        return _parse_cell_by_cell(rows, delimiter)


def _parse_cell_by_cell(rows: list[_Line], delimiter: str) -> FloatArray:
    """For cells that are empty or carry a unit, and to name the one at fault."""
    width = rows[len(rows) // 2].text.count(delimiter) + 1
    values = np.empty((len(rows), width), np.float32)
    for index, row in enumerate(rows):
        cells = [cell.strip() for cell in row.text.split(delimiter)]
        if len(cells) < width or any(cells[width:]):
            raise ReadError(
                message(
                    "line {line} has {values} values where the table has {width}; is it cut off?",
                    line=row.number,
                    values=len(cells),
                    width=width,
                )
            )
        values[index] = [_value(cell, row.number) for cell in cells[:width]]
    return values


def _value(cell: str, line_number: int) -> float:
    found = _CELL.fullmatch(cell)
    if found is None:
        raise ReadError(
            message("line {line} holds {cell}, which is not a temperature", line=line_number, cell=repr(cell[:20]))
        )
    return float(found[1] or "nan")


def _looks_split_at_decimals(values: FloatArray) -> bool:
    """Whole numbers, in which a pixel resembles the next but one far more than the next."""
    sample = values[:_GLANCE_LINES]
    if sample.shape[1] % 2 or (sample != np.rint(sample)).any() or (sample[:, 1::2] < 0).any():
        return False
    return bool(np.abs(np.diff(sample)).mean() > 3 * np.abs(np.diff(sample[:, ::2])).mean() + 1)
