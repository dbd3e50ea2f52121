"""From the cells of a context sheet to rows of context."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from thermovolt.context.book import ContextBook, ContextRow, row_label
from thermovolt.context.checks import refuse_contradictions
from thermovolt.context.grid import Cell, Formula, Grid, read_grids
from thermovolt.context.headings import UNITS, Heading, field_for, read_heading
from thermovolt.context.values import decimal_mark_of, is_day_first, read_moment, read_number, read_quantity
from thermovolt.messages import both, message, with_texts, words_of
from thermovolt.names import Assets, folded, printable
from thermovolt.records.context import Context
from thermovolt.records.errors import InputError
from thermovolt.records.problems import reason

_HEADER_WITHIN_ROWS = 50
T = TypeVar("T")
_NAMES = ("file", "folder", "asset", "bay", "phase")
_TIMES = ("date", "start", "end")
_BLANKS = frozenset(("", "-", "--", "–", "—", "?", "n/a", "#n/a", "na", "nan", "none", "null"))
_SUMMARIES = frozenset(("total", "totals", "grand total", "subtotal", "sum", "average", "合计"))
_END_OF_DAY = time(23, 59, 59)

Moment = datetime | date | time


def read_context_sheet(
    path: Path, meanings: Mapping[str, str] | None = None, *, shows_fahrenheit: bool = False
) -> ContextBook:
    """Read a CSV file, or every sheet of a workbook. Raises InputError, naming the row and value at fault.

    `meanings` gives, for a heading of the sheet's own, the known one that it stands for. A bare temperature is
    Celsius, and is refused for a survey that `shows_fahrenheit`.
    """
    try:
        tables = [table for title, grid in read_grids(path) if (table := _Table.within(title, grid, meanings or {}))]
        if len(tables) == 1:
            tables = [replace(tables[0], title=None)]
        if not tables:
            raise InputError(
                message(
                    "found no row of headings such as file, asset, load; start from the template. Headings that are "
                    "not in English need XLSX or CSV UTF-8"
                )
            )
        rows = [row for table in tables for row in replace(table, shows_fahrenheit=shows_fahrenheit).rows()]
        refuse_contradictions(rows)
    except InputError as error:
        raise InputError(
            with_texts(message("{subject}: {reason}", subject=str(path), reason=words_of(error)), printable)
        ) from error
    assets = Assets(row.context for row in rows)
    named = [row.context for row in rows if row.context.asset and not assets.is_ambiguous(row.context)]
    listed = {assets.key(context): context for context in named}
    listed |= {assets.key(context): context for context in named if context.bay}
    ignored = dict.fromkeys(heading for table in tables for heading in table.ignored_headings())
    return ContextBook(rows=tuple(rows), assets=tuple(listed.values()), ignored_headings=tuple(ignored))


def unknown_headings(path: Path) -> list[str]:
    """Of a sheet that may not be readable as it stands: the words of its likeliest header that mean nothing."""
    rows = (row for _, grid in read_grids(path) for row in grid[:_HEADER_WITHIN_ROWS])
    words = ([cell for cell in row if isinstance(cell, str) and cell[:1].isalpha()] for row in rows)
    header = max(words, key=lambda row: (sum(map(bool, map(read_heading, row))), len(row)), default=[])
    return [heading for heading in dict.fromkeys(header) if not read_heading(heading)]


@dataclass(frozen=True)
class _Table:
    title: str | None
    grid: Grid
    header: int
    headings: dict[int, Heading]
    shows_fahrenheit: bool = False

    @classmethod
    def within(cls, title: str | None, grid: Grid, meanings: Mapping[str, str]) -> "_Table | None":
        """The header is the row that names the most known columns."""
        candidates = [
            cls(title, grid, at, _headings(row, meanings)) for at, row in enumerate(grid[:_HEADER_WITHIN_ROWS])
        ]
        table = max(candidates, key=lambda table: len(table.headings), default=None)
        headings = list(table.headings.values()) if table else []
        fields = [field_for(heading.field, heading.unit) for heading in headings]
        if not set(fields) & set(Context.model_fields) or (len(fields) == 1 and fields != ["asset"]):
            return None
        if repeated := [head.text for head, field in zip(headings, fields, strict=True) if fields.count(field) > 1]:
            raise InputError(
                message("the columns {columns} mean the same; keep or rename one", columns=both(map(repr, repeated)))
            )
        return table

    def ignored_headings(self) -> list[str]:
        return [str(cell) for at, cell in enumerate(self.grid[self.header]) if cell and at not in self.headings]

    def rows(self) -> Iterator[ContextRow]:
        width = len(self.grid[self.header])
        for line, row in enumerate(self.grid[self.header + 1 :], self.header + 2):
            first = folded(str(next((cell for cell in row if cell != ""), "#"))).rstrip(":")
            if first.startswith("# ") or first in _SUMMARIES or row == self.grid[self.header]:
                continue
            if any(cell != "" for cell in row[width:]):
                label = row_label(line, self.title)
                raise InputError(
                    message("{row} has more cells than there are headings; is a comma not in quotes?", row=label)
                )
            filled = {
                heading: row[at] for at, heading in self.headings.items() if at < len(row) and _is_filled(row[at])
            }
            if found := self._row(line, filled):
                yield found

    def _row(self, line: int, cells: dict[Heading, Cell]) -> ContextRow | None:
        values: dict[str, object] = {}
        moments: dict[str, Moment] = {}
        label = row_label(line, self.title)
        if not any(heading.field in Context.model_fields for heading in cells):
            return None
        # A file's name says which image is meant, whatever the camera's clock showed.
        is_named = any(heading.field == "file" and "*" not in str(cell) for heading, cell in cells.items())
        for heading, cell in cells.items():
            try:
                if isinstance(cell, Formula):
                    raise ValueError(
                        message("is a formula with no stored result; open the workbook in Excel and save it")
                    )
                if heading.field in _NAMES:
                    values[heading.field] = _name(cell)
                elif heading.field == "kind":
                    values |= _checked({"kind": _name(cell)})
                elif heading.field not in _TIMES:
                    values |= self._quantity(heading, cell)
                elif not is_named:
                    moments[heading.field] = read_moment(cell, self._day_first)
            except ValueError as error:
                raise InputError(
                    message(
                        "{row}, column {column}: {cell} {reason}",
                        row=label,
                        column=repr(heading.text),
                        cell=repr(str(cell)[:50]),
                        reason=words_of(error),
                    )
                ) from None
        place = {name: values.pop(name, None) for name in ("file", "folder")}
        start, end = _span(label, moments)
        where = {"line": line, "sheet": self.title, **place}
        return ContextRow.model_validate({"start": start, "end": end, "context": values, **where})

    def _quantity(self, heading: Heading, cell: Cell) -> dict[str, float]:
        field, value = read_quantity(cell, heading.field, heading.unit, self._decimal_mark)
        if (
            self.shows_fahrenheit
            and field == "ambient_c"
            and not (heading.unit or read_number(cell, self._decimal_mark)[1])
        ):
            raise ValueError(message("could be in either unit; write (°F) or (°C) in the heading"))
        return _checked({field: value})

    @cached_property
    def _decimal_mark(self) -> str | None:
        return decimal_mark_of(self._cells_of(tuple(UNITS)))

    @cached_property
    def _day_first(self) -> bool | None:
        return is_day_first(self._cells_of(_TIMES))

    def _cells_of(self, fields: tuple[str, ...]) -> Iterator[Cell]:
        columns = [at for at, heading in self.headings.items() if heading.field in fields]
        return (row[at] for row in self.grid[self.header + 1 :] for at in columns if at < len(row))


def _checked(values: dict[str, T]) -> dict[str, T]:
    try:
        Context.model_validate(values).check()
    except ValidationError as error:
        raise ValueError(message("cannot be: {reason}", reason=reason(error.errors()[0]))) from None
    except InputError as error:
        raise ValueError(message("cannot be: {reason}", reason=words_of(error))) from None
    return values


def _headings(row: list[Cell], meanings: Mapping[str, str]) -> dict[int, Heading]:
    texts = ((at, cell) for at, cell in enumerate(row) if isinstance(cell, str))
    return {at: heading for at, text in texts if (heading := read_heading(text, meanings.get(text)))}


def _is_filled(cell: Cell) -> bool:
    return not isinstance(cell, str) or cell.casefold() not in _BLANKS


def _name(cell: Cell) -> str:
    if isinstance(cell, str) and "\ufffd" in cell:
        raise ValueError(message("has letters that are not in UTF-8; save the sheet as XLSX or CSV UTF-8"))
    if isinstance(cell, datetime):  # Excel turns a folder named 2024-05-31 into a date.
        return cell.date().isoformat()
    return f"{cell:.15g}" if isinstance(cell, float) else " ".join(str(cell).split())


def _span(label: str, moments: dict[str, Moment]) -> tuple[datetime | time | None, datetime | time | None]:
    """A date alone is a whole day, and an end that is earlier in the day than its start is past midnight."""
    day, start, end = (moments.get(name) for name in _TIMES)
    if isinstance(day, datetime) and day.time() == time.min:
        day = day.date()
    if start is None:
        start = day
    elif isinstance(start, time) and isinstance(day, date):
        start = datetime.combine(day, start)
    if start is None and end is None:
        return None, None
    if start is None or (isinstance(start, time) and isinstance(end, date)):
        raise InputError(
            message("{row}: give the date and time at which the row starts, as well as its end", row=label)
        )
    if isinstance(start, time):
        return start, end if isinstance(end, time) else None
    if not isinstance(start, datetime):
        start, end = datetime.combine(start, time.min), start if end is None else end
    if isinstance(end, time):
        end = datetime.combine(start, end) + timedelta(days=end < start.time())
    elif end is not None and (not isinstance(end, datetime) or end.time() == start.time() == time.min):
        end = datetime.combine(end, _END_OF_DAY)
    if end is not None and end < start:
        raise InputError(message("{row} ends before it starts", row=label))
    return start, end
