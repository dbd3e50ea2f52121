"""Searching one folder again and again, at a cost that does not grow with the files it holds.

It finds what `discovery.walk` finds. It polls, because network shares send no notice of changes.
"""
# Path objects would cost several times as much.
# ruff: noqa: PTH118, PTH208

import os
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field

from thermovolt.survey.discovery import Stamp, sort_entry, stamp_of

CHANGED_NAMES_PER_LOOK = 10_000
"""On average. Folders that changed are listed less often when they hold more names than this."""
ALL_NAMES_PER_LOOK = 2_000
"""The same for listing every folder regardless, since cards and shares do not always stamp one that changes."""
OLD_FILES_PER_LOOK = 200


@dataclass(slots=True)
class _Folder:
    real_path: str
    stamp: Stamp | None = None
    names: set[str] = field(default_factory=set)


class Search:
    def __init__(self, top: str) -> None:
        self._top = top
        self._folders: dict[str, _Folder] = {}
        self._real_paths: set[str] = set()
        self._lap: list[tuple[str, str]] = []
        self._looks_since_any = self._looks_since_all = 0

    def new_files(self) -> set[str]:
        """Call it once a look. Folders that changed are listed together, so that no frame is found out of its turn."""
        self._looks_since_any += 1
        self._looks_since_all += 1
        if self._looks_since_all > self._count(self._folders) // ALL_NAMES_PER_LOOK:
            self._looks_since_all = 0
            due = list(self._folders)
        else:
            due = [path for path, folder in self._folders.items() if stamp_of(path) != folder.stamp]
            if not due or self._looks_since_any <= self._count(due) // CHANGED_NAMES_PER_LOOK:
                return set()
        self._looks_since_any = 0
        return self._search(due if self._top in self._folders else [*due, self._top])

    def some_old_files(self) -> set[str]:
        """The next few of a lap through them all, since only a file itself shows that it was overwritten."""
        self._lap = self._lap or self._entries()
        return self._search([], [self._lap.pop() for _ in range(min(OLD_FILES_PER_LOOK, len(self._lap)))])

    def all_files(self) -> set[str]:
        return self._search(self._folders, self._entries())

    def _search(self, folders: Iterable[str], entries: Iterable[tuple[str, str]] = ()) -> set[str]:
        """The files among `entries`, and the new ones in `folders` or in any folder that has appeared."""
        files: set[str] = set()
        waiting = deque(folders)
        self._sort(entries, files, waiting)
        while waiting:
            path = waiting.pop()
            try:
                self._sort(((path, name) for name in self._new_names(path)), files, waiting)
            except OSError:
                files.add(path)  # To be reported, if it is still there.
                if lost := self._folders.pop(path, None):
                    self._real_paths.remove(lost.real_path)
        return files

    def _sort(self, entries: Iterable[tuple[str, str]], files: set[str], waiting: deque[str]) -> None:
        for folder, name in entries:
            if os.path.join(folder, name) not in self._folders and (file := sort_entry(folder, name, waiting)):
                files.add(file)

    def _new_names(self, path: str) -> list[str]:
        if path not in self._folders:
            if (real_path := os.path.realpath(path)) in self._real_paths:
                return []
            self._real_paths.add(real_path)
            self._folders[path] = _Folder(real_path)
        folder = self._folders[path]
        folder.stamp = stamp_of(path)
        known, folder.names = folder.names, set(os.listdir(path))
        return sorted(folder.names - known, reverse=True)

    def _entries(self) -> list[tuple[str, str]]:
        return [(path, name) for path, folder in self._folders.items() for name in folder.names]

    def _count(self, paths: Iterable[str]) -> int:
        return sum(len(self._folders[path].names) for path in paths)
