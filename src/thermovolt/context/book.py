"""Which of the user's rows of context apply to an image."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from fnmatch import fnmatchcase
from functools import cached_property, reduce
from itertools import groupby
from operator import itemgetter
from pathlib import PurePosixPath

import numpy as np
from numpy.typing import NDArray

from thermovolt.messages import message
from thermovolt.names import ASSET_JOINER, Assets, folded
from thermovolt.records.base import Record
from thermovolt.records.context import Context

READING_HOLDS_S = 3600
"""A row with a single time is a reading, which holds for images taken this long before or after it."""
LOADS = ("load_a", "load_pct")
_DAY_S = 86_400
_WILDCARD = re.compile(r"[*?]")
_NOTHING = Context()
_QUANTITIES = tuple(name for name in Context.model_fields if name not in ("asset", "bay", "phase"))


class ContextRow(Record):
    """Context for the images that fit all of the row's file, folder and time. Times of day fit any date."""

    line: int = 0
    sheet: str | None = None
    """Named only in a workbook with several."""
    file: str | None = None
    folder: str | None = None
    start: datetime | time | None = None
    end: datetime | time | None = None
    context: Context

    @property
    def label(self) -> str:
        return row_label(self.line, self.sheet)

    @property
    def names_one_file(self) -> bool:
        return bool(self.file and not _WILDCARD.search(self.file))

    @property
    def selector(self) -> tuple[object, ...]:
        """Equal for rows that are about the same thing in the same images."""
        places = (tuple(_parts(name)) if name else None for name in (self.file, self.folder))
        return *places, self.start, self.end, frozenset(_identity(self.context))


def row_label(line: int, sheet: str | None) -> str:
    return message("row {line} of {sheet}", line=line, sheet=repr(sheet)) if sheet else message("row {line}", line=line)


def disputed(rows: Sequence[ContextRow]) -> dict[str, list[ContextRow]]:
    """The quantities for which the rows give different values, each with the rows that give one."""
    giving = {name: [row for row in rows if getattr(row.context, name) is not None] for name in _QUANTITIES}
    return {name: some for name, some in giving.items() if len({getattr(row.context, name) for row in some}) > 1}


class ContextBook(Record):
    """All that the user said about a survey."""

    defaults: Context = _NOTHING
    rows: tuple[ContextRow, ...] = ()
    assets: tuple[Context, ...] = ()
    """The assets that should be inspected."""
    ignored_headings: tuple[str, ...] = ()

    def context_for(self, path: str, taken: datetime | None, assigned: Context = _NOTHING) -> Context:
        """From weakest to strongest: defaults, the asset list, time, folder, file, and what a reviewer `assigned`."""
        if not self.rows:
            return self.defaults.overridden_by(assigned)
        index = self._index
        placed, timed = index.fitting(path, taken)
        known = _merged([*map(_together, placed), assigned])
        if not known.asset:
            known = _identity_by_time(known, timed).overridden_by(known)
        listed = _merged(index.about(known))
        identity = listed.overridden_by(known)
        readings = [row.context for _, row in timed if _is_about(row.context, identity)]
        return _merged([self.defaults, *index.about(identity), *readings, known])

    def rows_for(self, path: str, taken: datetime | None, identity: Context) -> list[list[ContextRow]]:
        """The rows whose file, folder and time fit an image of `identity`, in groups that name it equally well."""
        placed, timed = self._index.fitting(path, taken)
        return [*placed, *([row] for _, row in timed if _is_about(row.context, identity))]

    @cached_property
    def _index(self) -> "_Index":
        return _Index(self.rows)


@dataclass(frozen=True)
class _Index:
    """Finds an image's rows without trying every row."""

    rows: tuple[ContextRow, ...]

    def fitting(
        self, path: str, taken: datetime | None
    ) -> tuple[list[list[ContextRow]], list[tuple[float, ContextRow]]]:
        """The rows that fit by file or folder, in groups of equal rank, and those that fit by time alone."""
        timed = self._at_time(taken)
        in_time = {id(row) for _, row in timed}
        placed = [(rank, row) for rank, row in self._at_path(path) if row.start is None or id(row) in in_time]
        groups = [[row for _, row in equals] for _, equals in groupby(placed, itemgetter(0))]
        return groups, [(gap_s, row) for gap_s, row in timed if not (row.file or row.folder)]

    def _at_path(self, path: str) -> list[tuple[tuple[int, int], ContextRow]]:
        """Weakest first, each with its rank: outer folders, inner folders, wildcards, then names."""
        parts = _parts(path)
        stem = PurePosixPath(parts[-1]).stem
        candidates = [row for name in dict.fromkeys((*parts, stem, "*")) for row in self._by_last_name.get(name, ())]
        ranked = [(rank, row.line, row) for row in candidates if (rank := _fit(row, parts, stem))]
        return [(rank, row) for rank, _, row in sorted(ranked, key=lambda entry: entry[:2])]

    def _at_time(self, taken: datetime | None) -> list[tuple[float, ContextRow]]:
        """Weakest first, each with its distance in seconds: far readings, near ones, long spans, short ones."""
        rows, starts, lengths, daily = self._timed
        if taken is None or not rows:
            return []
        after = _seconds(taken) - starts
        after = np.where(daily, after % _DAY_S, after)
        before = np.where(daily, _DAY_S - after, -after)
        gaps = np.where((after >= 0) & (after <= lengths), 0, np.minimum(np.abs(after - lengths), np.abs(before)))
        (near,) = np.nonzero(gaps <= np.where(lengths > 0, 0, READING_HOLDS_S))
        return [(float(gaps[at]), rows[at]) for at in sorted(near, key=lambda at: (-gaps[at], -lengths[at]))]

    def about(self, identity: Context) -> Iterator[Context]:
        """Rows without file, folder or time: those for the whole survey, then for a bay, then for an asset."""
        for asset in dict.fromkeys(("", folded(identity.asset or ""))):
            for context in self._standing.get(asset, ()):
                # An asset's row may tell its bay, if only one has that asset; other rows need the bay to be known.
                bay = identity.bay or (context.bay if asset and not self._assets.is_ambiguous(identity) else None)
                if _is_about(context, identity.model_copy(update={"bay": bay})):
                    yield context

    @cached_property
    def _assets(self) -> Assets:
        return Assets(row.context for row in self.rows)

    @cached_property
    def _by_last_name(self) -> dict[str, list[ContextRow]]:
        rows = defaultdict(list)
        for row in self.rows:
            if selector := row.file or row.folder:
                name = _parts(selector)[-1]
                rows["*" if _WILDCARD.search(name) else name].append(row)
        return rows

    @cached_property
    def _timed(self) -> tuple[list[ContextRow], NDArray[np.float64], NDArray[np.float64], NDArray[np.bool_]]:
        spans = [(row, row.start, row.end or row.start) for row in self.rows if row.start is not None]
        starts = np.array([_seconds(start) for _, start, _ in spans])
        lengths = np.array([_seconds(end) for *_, end in spans]) - starts
        daily = np.array([isinstance(start, time) for _, start, _ in spans], np.bool_)
        return [row for row, *_ in spans], starts, np.where(daily, lengths % _DAY_S, lengths), daily

    @cached_property
    def _standing(self) -> dict[str, list[Context]]:
        contexts = defaultdict(list)
        for row in sorted(self.rows, key=lambda row: len(_identity(row.context))):
            if not (row.file or row.folder) and row.start is None:
                contexts[folded(row.context.asset or "")].append(row.context)
        return contexts


def _parts(path: str) -> list[str]:
    return [part.strip() for part in re.split(r"[/\\]", folded(path)) if part.strip() not in ("", ".")] or ["*"]


def _fit(row: ContextRow, parts: list[str], stem: str) -> tuple[int, int] | None:
    """How closely a row names a path; None if it does not."""
    depth = 0
    if row.folder:
        wanted = _parts(row.folder)
        depth = max((end for end in range(1, len(parts)) if _ends_with(parts[:end], wanted)), default=0)
        if not depth:
            return None
    if not row.file:
        return 1, depth
    wanted = _parts(row.file)
    if not (_ends_with(parts, wanted) or _ends_with([*parts[:-1], stem], wanted)):
        return None
    return 2 if _WILDCARD.search(row.file) else 3, len(wanted) + bool(depth)


def _ends_with(parts: list[str], wanted: list[str]) -> bool:
    # Brackets are common in names, so only * and ? are wildcards.
    pairs = zip(reversed(parts), reversed(wanted), strict=False)
    return len(wanted) <= len(parts) and all(
        part == name or (_WILDCARD.search(name) and fnmatchcase(part, name.replace("[", "[[]"))) for part, name in pairs
    )


def _seconds(moment: datetime | time) -> float:
    """On the wall clock, since cameras keep local time."""
    days = moment.toordinal() if isinstance(moment, datetime) else 0
    return days * _DAY_S + moment.hour * 3600 + moment.minute * 60 + moment.second


def _identity(context: Context) -> set[tuple[str, str]]:
    names = {"asset": context.asset, "bay": context.bay, "phase": context.phase}
    return {(field, folded(name)) for field, name in names.items() if name}


def _is_about(context: Context, identity: Context) -> bool:
    return _identity(context) <= _identity(identity)


def _identity_by_time(known: Context, timed: list[tuple[float, ContextRow]]) -> Context:
    """What the rows nearest in time say the image shows, unless they disagree, as a load log of many bays does."""

    def is_consistent(names: set[tuple[str, str]]) -> bool:
        return len(names) == len(dict(names))

    naming = [
        (gap_s, row.context)
        for gap_s, row in timed
        if _identity(row.context) and is_consistent(_identity(row.context) | _identity(known))
    ]
    nearest = [context for gap_s, context in naming if gap_s == naming[-1][0]]
    if not is_consistent(set().union(*map(_identity, nearest))):
        return _NOTHING
    merged = _merged(nearest)
    return Context(asset=merged.asset, bay=merged.bay, phase=merged.phase)


def _together(rows: list[ContextRow]) -> Context:
    """Rows that name an image equally well and differ in asset or phase are all in that image.

    Of their loads the lowest holds, which is the cautious one. Any other quantity that they dispute is unknown.
    """
    if len(rows) == 1:
        return rows[0].context
    assets = {folded(row.context.asset): row.context.asset for row in rows if row.context.asset}
    phases = {folded(row.context.phase) for row in rows if row.context.phase}
    merged = _merged(row.context for row in rows)
    names = {"asset": ASSET_JOINER.join(assets.values()) or None, "phase": merged.phase if len(phases) == 1 else None}
    settled = {
        name: min(getattr(row.context, name) for row in giving) if name in LOADS else None
        for name, giving in disputed(rows).items()
    }
    return merged.model_copy(update=names | settled)


def _merged(contexts: Iterable[Context]) -> Context:
    return reduce(Context.overridden_by, contexts, _NOTHING)
