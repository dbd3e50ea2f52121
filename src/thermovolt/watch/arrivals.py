"""Which files in a watched folder are new, and have stopped growing.

What is done is known from the store alone.
"""

import heapq
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from thermovolt.names import printable, sort_key
from thermovolt.store.files import Files
from thermovolt.survey.discovery import Found, Stamp, absolute, name_within, stamp_of
from thermovolt.survey.intake import has_stamp
from thermovolt.watch.search import Search

PATIENCE = 15
"""A file that cannot be read is given this many settling times to be finished."""
NEWEST_FILES = 200
"""So many are checked at every look, since a camera that overwrites a name has always done so lately."""


@dataclass(slots=True)
class _Waiting:
    stamp: Stamp
    since: float
    was_unreadable: bool = False


class Arrivals:
    """Times are seconds on any steady clock."""

    def __init__(self, folder: Path, files: Files, settle_s: float, excluded: Collection[Path]) -> None:
        self._folder, self._files, self._settle_s = absolute(folder), files, settle_s
        self._excluded = {str(absolute(path)) for path in excluded}
        self._waiting: dict[str, _Waiting] = {}
        self._search = Search(str(self._folder))
        self._unchecked: set[str] = set()
        self._newest: dict[str, Stamp] = {}
        """Of those that are done."""

    @property
    def are_waiting(self) -> bool:
        return bool(self._waiting)

    def settled(self, now: float) -> list[Found]:
        """Search the folder, and give the files that are ready, oldest first."""
        if not self._folder.is_dir():
            raise OSError(printable(f"the folder {self._folder} has gone"))
        undone = self._undone()
        for gone in self._waiting.keys() - undone.keys():
            for file in self._files.at(gone):
                if file.pending:
                    self._files.put(replace(file, present=False))
        before, self._waiting = self._waiting, {}
        for path, stamp in undone.items():
            known = before.get(path)
            self._waiting[path] = known if known and known.stamp == stamp else _Waiting(stamp, now)
        self._unchecked = set()
        ready = [
            (waiting.stamp.modified_ns, sort_key(path), path)
            for path, waiting in self._waiting.items()
            if now - waiting.since >= self._settle_s * (PATIENCE if waiting.was_unreadable else 1)
        ]
        return [Found(path, name_within(str(self._folder), path), named=False) for *_, path in sorted(ready)]

    def is_unchanged(self, file: Found) -> bool:
        return stamp_of(file.path) == self._waiting[file.path].stamp

    def wait_longer(self, file: Found) -> bool:
        """Hold back a file that could not be read, since its writer may have stalled. False if that was tried."""
        waiting = self._waiting[file.path]
        is_first_try, waiting.was_unreadable = not waiting.was_unreadable, True
        return is_first_try

    def _undone(self) -> dict[str, Stamp]:
        # The search gives a new file only once, so it is held here in case the store cannot be read just now.
        self._unchecked |= self._search.new_files()
        old = self._search.some_old_files()
        likely = self._unchecked.union(self._waiting, self._newest)
        # One old file that was overwritten means that there may be others, and they must all count in their order.
        if self._check(old - likely):
            self._unchecked |= self._search.all_files()
            likely |= self._unchecked
        return self._check(likely)

    def _check(self, paths: Iterable[str]) -> dict[str, Stamp]:
        """Those that are yet to be inspected."""
        undone = {}
        for path in paths:
            known = self._newest.pop(path, None)
            if path in self._excluded or not (stamp := stamp_of(path)):
                continue
            if stamp == known or self._is_done(path, stamp):
                self._newest[path] = stamp
            else:
                undone[path] = stamp
        self._newest = dict(heapq.nlargest(NEWEST_FILES, self._newest.items(), key=lambda file: file[1].modified_ns))
        return undone

    def _is_done(self, path: str, stamp: Stamp) -> bool:
        return any(file.present and not file.pending and has_stamp(file, stamp) for file in self._files.at(path))
