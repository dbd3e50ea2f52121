"""Which files in a watched folder are new, and have stopped growing.

The folder is polled, because network shares send no notice of changes. What is done is known from the store alone.
"""

import os
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from thermovolt.survey.database import Database
from thermovolt.survey.discovery import Found, Stamp, absolute, name_within, stamp_of, walk
from thermovolt.survey.names import printable, sort_key

PATIENCE = 15
"""A file that cannot be read is given this many settling times to be finished."""


@dataclass(slots=True)
class _Waiting:
    stamp: Stamp
    since: float
    was_unreadable: bool = False


class Arrivals:
    """Times are seconds on any steady clock."""

    def __init__(self, folder: Path, database: Database, settle_s: float, excluded: Collection[Path]) -> None:
        self._folder, self._database, self._settle_s = absolute(folder), database, settle_s
        self._excluded = {str(absolute(path)) for path in excluded}
        self._waiting: dict[str, _Waiting] = {}

    @property
    def are_waiting(self) -> bool:
        return bool(self._waiting)

    def settled(self, now: float) -> list[Found]:
        """Search the folder, and give the files that are ready, oldest first."""
        if not self._folder.is_dir():
            raise OSError(printable(f"the folder {self._folder} has gone"))
        before, self._waiting = self._waiting, {}
        for path in walk(str(self._folder), set()):
            if path not in self._excluded and (stamp := stamp_of(path)) and not self._is_done(path, stamp):
                known = before.pop(path, None)
                self._waiting[path] = known if known and known.stamp == stamp else _Waiting(stamp, now)
        for gone in before:
            self._database.run("UPDATE files SET present = 0 WHERE path = ? AND pending", os.fsencode(gone))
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

    def release_old_name(self, file: Found) -> None:
        """Let the ledger recognise a file that was moved within the folder, so that it is not inspected again."""
        size, modified_ns = self._waiting[file.path].stamp
        alike = self._database.run("SELECT id, path FROM files WHERE modified = ? AND size = ?", str(modified_ns), size)
        for file_id, path in alike:
            if not os.path.lexists(path):
                self._database.run("UPDATE files SET present = 0 WHERE id = ?", file_id)

    def _is_done(self, path: str, stamp: Stamp) -> bool:
        return bool(
            self._database.value(
                "SELECT 1 FROM files INDEXED BY files_by_path"
                " WHERE path = ? AND size = ? AND modified = ? AND present AND NOT pending",
                *(os.fsencode(path), stamp.size, str(stamp.modified_ns)),
            )
        )
