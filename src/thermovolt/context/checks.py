"""Rows of a context sheet that contradict each other, or that do not fit the images as they were meant to."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import reduce
from typing import NamedTuple

from thermovolt.context.book import LOADS, ContextBook, ContextRow, disputed
from thermovolt.messages import message
from thermovolt.names import Assets, some_of
from thermovolt.records.context import Context
from thermovolt.records.errors import InputError
from thermovolt.records.problems import name_and_unit

_CLAIMS_SHOWN = 3


class Shot(NamedTuple):
    name: str
    path: str
    taken: datetime | None
    identity: Context


def refuse_contradictions(rows: Iterable[ContextRow]) -> None:
    """Raise InputError if two rows are about the same thing in the same images, and give it different values."""
    alike = defaultdict(list)
    for row in rows:
        alike[row.selector].append(row)
    for group in (group for group in alike.values() if len(group) > 1):
        for field, giving in disputed(group).items():
            raise InputError(message("{dispute}; keep one", dispute=_dispute(field, giving, _subject(giving[0]))))


def check_against(book: ContextBook, shots: Sequence[Shot]) -> list[str]:
    """A sentence for each problem, those that may change a grade first."""
    problems = []
    fitted: defaultdict[int, dict[str, None]] = defaultdict(dict)
    assets = Assets(book.assets)
    for shot in shots:
        for group in book.rows_for(shot.path, shot.taken, shot.identity):
            for row in group:
                fitted[id(row)][shot.name] = None
            for field, giving in disputed(group).items() if len(group) > 1 else ():
                dispute = _dispute(field, giving, shot.name)
                problems.append(
                    message("{dispute}; the lowest is used", dispute=dispute)
                    if field in LOADS
                    else message("{dispute}; none is used", dispute=dispute)
                )
        if assets.is_ambiguous(shot.identity):
            problems.append(
                message(
                    "{name} shows {asset}, which several bays have; give its bay",
                    name=shot.name,
                    asset=str(shot.identity.asset),
                )
            )
    problems += [
        message(
            "{row}, {file}, fits several files: {files}; add a folder if one is meant",
            row=row.label,
            file=str(row.file),
            files=some_of(list(fitted[id(row)])),
        )
        for row in book.rows
        if row.names_one_file and len(fitted[id(row)]) > 1
    ]
    unused = [row for row in book.rows if (row.file or row.folder or row.start is not None) and not fitted[id(row)]]
    problems += [message("{row}, {subject}, fits no image", row=row.label, subject=_subject(row)) for row in unused]
    return list(dict.fromkeys(problems))


def _dispute(field: str, rows: list[ContextRow], subject: str) -> str:
    name, unit = name_and_unit(field)
    first_rows: dict[float | str, ContextRow] = {}
    for row in rows:
        first_rows.setdefault(getattr(row.context, field), row)
    form = "" if field == "kind" else "g"
    stated = {f"{value:{form}}{unit}": row for value, row in first_rows.items()}
    claims = [message("{value} in {row}", value=value, row=row.label) for value, row in stated.items()]
    clash = reduce(
        lambda first, second: message("{first} but {second}", first=first, second=second), claims[:_CLAIMS_SHOWN]
    )
    return message("the {field} of {subject} is {claims}", field=name, subject=subject, claims=clash)


def _subject(row: ContextRow) -> str:
    name = row.file or row.folder or row.context.asset or row.context.bay
    if name and row.start is not None:
        return message("{name} at {start}", name=name, start=str(row.start))
    return name or (message("the survey") if row.start is None else str(row.start))
