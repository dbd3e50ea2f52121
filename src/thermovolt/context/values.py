"""Numbers and times as people type them. What could mean two things is settled by the rest of the sheet, or refused."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta

from dateutil import parser

from thermovolt.context.grid import Cell
from thermovolt.context.headings import UNITS, field_for, squeezed
from thermovolt.messages import message

_NUMBER = re.compile(r"([-+]?(?:\d[\d.,' ]*|[.,]\d+)(?:e[-+]?\d+)?)([^\d-]*)", re.IGNORECASE)
_ONE_GROUP = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_NO_GROUP_OF_THREE = re.compile(r"\d[' ]+(?!\d{3}(?!\d))\d")
"""Both signs part thousands, so 18'5 is not 185."""
_SIGNS = str.maketrans("−。", "-.")
"""A Chinese keyboard gives its own full stop for the point."""
_DAY_AND_MONTH = re.compile(r"\s*(\d{1,2})([/.-])(\d{1,2})\2\d{2,4}")
_CHINESE_DATE = re.compile(r"(\d+)年(\d+)月(\d+)日")
_EXCEL_EPOCH = datetime(1899, 12, 30)
_EXCEL_SERIAL = re.compile(r"[3-7]\d{4}(?:[.,]\d+)?")
_MONTHS = 12


def _split(text: str) -> tuple[str, str] | None:
    parts = _NUMBER.fullmatch(unicodedata.normalize("NFKC", text.replace("º", "")).translate(_SIGNS).lstrip("'"))
    if parts is None or _NO_GROUP_OF_THREE.search(parts[1]):
        return None
    return (re.sub(r"[' ]", "", parts[1]), squeezed(parts[2]))


def _decimal_mark(digits: str) -> str | None:
    """The decimal mark that a number proves to be in use, if any."""
    marks = re.findall(r"[.,]", digits)
    if not marks or _ONE_GROUP.fullmatch(digits):
        return None
    return marks[-1] if marks.count(marks[-1]) == 1 else ",."[marks[-1] == ","]


def decimal_mark_of(cells: Iterable[Cell]) -> str | None:
    numbers = (_split(cell) for cell in cells if isinstance(cell, str))
    marks = {_decimal_mark(number[0]) for number in numbers if number} - {None}
    return marks.pop() if len(marks) == 1 else None


def read_number(cell: Cell, sheet_mark: str | None) -> tuple[float, str]:
    """A number and the unit typed after it. Raises ValueError with the remedy."""
    if isinstance(cell, float):
        return cell, ""
    parts = _split(cell) if isinstance(cell, str) else None
    if parts is None:
        raise ValueError(message("is not a number"))
    digits, unit = parts
    mark = _decimal_mark(digits) or sheet_mark
    if mark is None and _ONE_GROUP.fullmatch(digits):
        raise ValueError(message("could have a decimal mark or a thousands separator; write it without the separator"))
    grouping = "." if mark == "," else ","
    if re.search(rf"[{grouping}](?!\d{{3}}(?!\d))", digits):
        raise ValueError(message("is not a number"))
    return float(digits.replace(grouping, "").replace(",", ".")), unit


def read_quantity(cell: Cell, field: str, usual_unit: str = "", sheet_mark: str | None = None) -> tuple[str, float]:
    """The field that a cell's unit calls for, and its value in that field's own unit. Raises ValueError."""
    number, unit = read_number(cell, sheet_mark)
    unit = unit or usual_unit
    field = field_for(field, unit)
    if unit and unit not in UNITS[field]:
        raise ValueError(
            message("is in {unit}; the known units are {units}", unit=repr(unit), units=", ".join(UNITS[field]))
        )
    factor, offset = UNITS[field].get(unit, (1, 0))
    return field, round(number * factor + offset, 6)


def is_day_first(cells: Iterable[Cell]) -> bool | None:
    """Whether dates such as 01/02/2024 start with the day, as the other dates show; None if they do not."""
    orders = set()
    for cell in cells:
        if isinstance(cell, str) and (parts := _DAY_AND_MONTH.match(cell)):
            if int(parts[1]) > _MONTHS or parts[2] == ".":
                orders.add(True)
            if int(parts[3]) > _MONTHS:
                orders.add(False)
    return orders.pop() if len(orders) == 1 else None


def read_moment(cell: Cell, day_first: bool | None) -> datetime | date | time:
    """A date and time, a date or a time of day, on the wall clock. Raises ValueError with the remedy."""
    if isinstance(cell, datetime | time):
        return cell
    if _EXCEL_SERIAL.fullmatch(str(cell)):
        return _EXCEL_EPOCH + timedelta(seconds=round(86_400 * float(str(cell).replace(",", "."))))
    text = _CHINESE_DATE.sub(r"\1-\2-\3 ", unicodedata.normalize("NFKC", str(cell).removesuffix(".0")))
    parts = _DAY_AND_MONTH.match(text)
    if parts and day_first is None and int(parts[1]) != int(parts[3]) and max(int(parts[1]), int(parts[3])) <= _MONTHS:
        raise ValueError(message("could be day/month or month/day; write it as year-month-day"))
    try:
        # What the text leaves out comes from the default, so two defaults show what that is.
        first, second = (
            parser.parse(text, default=default, dayfirst=bool(parts and day_first), ignoretz=True)
            for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 3, 1))
        )
    except (ValueError, OverflowError):
        raise ValueError(message("is not a date or time such as 2024-05-31 22:15")) from None
    if first.date() == second.date():
        return first if first == second else first.date()
    if first.time() == second.time() and first.date() == date(2000, 1, 1) and second.date() == date(2004, 3, 3):
        return first.time()
    raise ValueError(message("is not a whole date or time such as 2024-05-31 22:15"))
