"""Which files a survey holds, which of them need measuring, and keeping what was measured.

A file keeps its row, and with it its corrections, when it is measured again, moves or is left out of a run.
"""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from sqlite3 import Row

from thermovolt.names import sort_key
from thermovolt.reading import read
from thermovolt.records.errors import ReadError
from thermovolt.store.store import Store
from thermovolt.survey.discovery import Found, stamp_of
from thermovolt.survey.measuring import FrameResult, Job, Outcome, content_digest, photo_stamp


@dataclass(frozen=True, slots=True)
class _OnDisk:
    found: Found
    path: bytes
    size: int
    modified: str
    added: bool

    @classmethod
    def of(cls, found: Found, added: bool) -> "_OnDisk":
        size, modified = stamp_of(found.path) or (0, "")  # The worker will meet a missing file too, and report it.
        return cls(found, os.fsencode(found.path), size, str(modified), added)


@dataclass(frozen=True)
class Intake:
    store: Store
    fingerprint: str
    """Of the settings and models now in use."""
    remeasure: bool = True
    """Whether other settings or another photo outdate a file. To a watch it would seem to be a frame repeated."""
    _pieces_out: Counter[int] = field(default_factory=Counter)
    """By file: the pieces of a sequence that have yet to come in, which they do in any order."""

    def plan(self, found: Sequence[Found], *, add: bool) -> list[Job]:
        """Make `found` the survey's files, or `add` them to it, and return the jobs that are left to do."""
        database = self.store.database
        files = [_OnDisk.of(file, add) for file in found]
        if not add:
            given = {file.path for file in found}
            files += [_OnDisk.of(file, added=True) for file in self._added_earlier() if file.path not in given]
            database.run("UPDATE files SET present = 0 WHERE NOT added")
        for file in files:
            database.run("UPDATE files SET present = 0 WHERE path = ?", file.path)
        # Every file gets the surer ways of matching before any gets a weaker one, so swapped names come out right.
        matchers: tuple[Callable[[_OnDisk], Row | None], ...] = (self._untouched, self._moved, self._edited, self._new)
        order, jobs = [file.found.path for file in files], {}
        for matcher in matchers:
            unmatched = []
            for file in files:
                if (row := matcher(file)) is None:
                    unmatched.append(file)
                elif job := self._claim(row, file):
                    jobs[job.path] = job
            files = unmatched
        return [jobs[path] for path in order if path in jobs]

    def present_files(self) -> set[int]:
        return set(self.store.database.column("SELECT id FROM files WHERE present"))

    def keep(self, outcome: Outcome) -> list[int]:
        """Store an outcome, and return the ids of its images, which are yet to be graded."""
        database, file_id = self.store.database, outcome.job.file_id
        if not outcome.job.start:
            database.run("UPDATE images SET current = 0 WHERE file_id = ?", file_id)
        images = [self._keep_frame(file_id, frame) for frame in outcome.frames]
        # A failure may pass, so that file is tried again in the next run.
        has_failed = database.value("SELECT 1 FROM images WHERE file_id = ? AND current AND error NOT NULL", file_id)
        pieces_out = self._pieces_out.pop(file_id, 0) + len(outcome.rest) - bool(outcome.job.start)
        if unfinished := pieces_out > 0:
            self._pieces_out[file_id] = pieces_out
        database.run(
            "UPDATE files SET digest = coalesce(?, digest), photo = ?, skipped = ?, pending = ?, measured_with = ?"
            " WHERE id = ?",
            *(outcome.digest, outcome.photo, outcome.skipped, unfinished),
            *(None if has_failed or unfinished else self.fingerprint, file_id),
        )
        return images

    def _keep_frame(self, file_id: int, result: FrameResult) -> int:
        database = self.store.database
        taken = result.measured and result.measured.original.capture.taken
        database.run(
            "INSERT INTO images (file_id, frame, current, stale, error, taken) VALUES (?, ?, 1, 1, ?, ?)"
            " ON CONFLICT (file_id, frame) DO UPDATE SET"
            " current = 1, stale = 1, bay_key = NULL, error = excluded.error, taken = coalesce(excluded.taken, taken)",
            *(file_id, result.frame, result.error, taken.isoformat() if taken else None),
        )
        image: int = database.value("SELECT id FROM images WHERE file_id = ? AND frame = ?", file_id, result.frame)
        keep_measurement(self.store, image, result)
        return image

    def _added_earlier(self) -> list[Found]:
        """Those still on disk, so that they follow a change of settings too."""
        rows = self.store.database.run("SELECT path, name FROM files WHERE added AND present")
        files = (Found(os.fsdecode(path), name, named=False) for path, name in rows)
        return [file for file in files if Path(file.path).is_file()]

    def _claim(self, row: Row, file: _OnDisk) -> Job | None:
        database, found = self.store.database, file.found
        is_done = row["measured_with"] == self.fingerprint
        if not self.remeasure:
            is_done = row["measured_with"] is not None
        elif row["skipped"] is None:
            is_done = is_done and row["photo"] == photo_stamp(Path(found.path))
        else:
            is_done = is_done and not found.named
        database.run(
            "UPDATE files SET path = ?, name = ?, sort_key = ?, size = ?, modified = ?, added = ?, pending = ?,"
            " present = 1 WHERE id = ?",
            *(file.path, found.name, sort_key(found.name), file.size, file.modified),
            *(file.added, not is_done, row["id"]),
        )
        if row["name"] != found.name or row["path"] != file.path:
            database.run("UPDATE images SET stale = 1 WHERE file_id = ?", row["id"])
        if is_done:
            return None
        corrections = {frame: self.store.corrections(image) for image, frame, _ in self._reviewed_images(row["id"])}
        return Job(row["id"], found.path, found.named, corrections)

    def _untouched(self, file: _OnDisk) -> Row | None:
        return self._absent("path = ? AND size = ? AND modified = ?", file.path, file.size, file.modified)

    def _moved(self, file: _OnDisk) -> Row | None:
        if not self._absent("size = ? AND digest NOT NULL", file.size):
            return None
        digest = content_digest(Path(file.found.path))
        order = "ORDER BY path = ? DESC, name = ? DESC, id"
        return self._absent(f"size = ? AND digest = ? {order}", file.size, digest, file.path, file.found.name)

    def _edited(self, file: _OnDisk) -> Row | None:
        """New content at an old path inherits corrections only if it is the same shot, saved again."""
        row = self._absent("path = ? ORDER BY id DESC", file.path)
        if row is None:
            return None
        reviewed = self._reviewed_images(row["id"])
        if reviewed and not _was_taken_at(Path(file.found.path), reviewed[0]["taken"]):
            return None
        self.store.database.run("UPDATE files SET measured_with = NULL, digest = NULL WHERE id = ?", row["id"])
        if not reviewed:
            self.store.database.run("DELETE FROM images WHERE file_id = ?", row["id"])
        return self._absent("id = ?", row["id"])

    def _new(self, file: _OnDisk) -> Row | None:
        self.store.database.run(
            "INSERT INTO files (path, name, sort_key, size, modified, added, present) VALUES (?, '', '', 0, '', 0, 0)",
            file.path,
        )
        return self._absent("id = last_insert_rowid()")

    def _absent(self, condition: str, *values: object) -> Row | None:
        rows = self.store.database.run(f"SELECT * FROM files WHERE NOT present AND {condition} LIMIT 1", *values)
        return rows[0] if rows else None

    def _reviewed_images(self, file_id: int) -> list[Row]:
        return self.store.database.run(
            "SELECT id, frame, taken FROM images"
            " WHERE file_id = ? AND EXISTS (SELECT 1 FROM step_images WHERE image_id = id) ORDER BY frame",
            file_id,
        )


def keep_measurement(store: Store, image: int, result: FrameResult) -> None:
    """Replace an image's measurement and pictures."""
    store.database.run("DELETE FROM measurements WHERE image_id = ?", image)
    store.database.run("DELETE FROM pictures WHERE image_id = ?", image)
    if result.measured:
        store.database.run("INSERT INTO measurements VALUES (?, ?)", image, result.measured.model_dump_json())
    for name, jpeg in result.pictures.items():
        store.database.run("INSERT INTO pictures VALUES (?, ?, ?)", image, name, jpeg)


def _was_taken_at(path: Path, moment: str | None) -> bool:
    try:
        taken = read(path).capture.taken
    except ReadError:
        return False
    return taken is not None and taken.isoformat() == moment
