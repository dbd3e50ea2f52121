"""A survey's files, and what was measured in them.

A file keeps its row, and with it its corrections, when it is measured again, moves or is no longer shown.
"""

import os
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from datetime import datetime

from thermovolt.messages import message
from thermovolt.names import sort_key
from thermovolt.records.corrections import Measured
from thermovolt.records.errors import InputError
from thermovolt.records.read_options import ReadOptions
from thermovolt.records.results import SkippedFile
from thermovolt.store.database import Database
from thermovolt.store.words import packed, unpacked

REMOVED = message("removed by the reviewer")
"""A reason for skipping a file, which holds through reruns."""
_PENDING = message("not inspected yet, because the run has not finished")


@dataclass(frozen=True, slots=True)
class StoredFile:
    id: int
    path: str
    name: str
    """As reports give it; no two shown files have the same."""
    size: int
    modified: str
    """In nanoseconds, which can be more than SQLite's integers hold."""
    photo: str | None
    digest: str | None
    measured_with: str | None
    """The fingerprint of the settings; None if it must be measured again whatever they are."""
    skipped: str | None
    added: bool
    """It stays when a run does not name it."""
    pending: bool
    present: bool
    reading: str | None = None
    """What a reviewer said about reading this one file, as the JSON of `ReadOptions`."""

    @property
    def own_options(self) -> ReadOptions:
        return ReadOptions.model_validate_json(self.reading or "{}")


_COLUMNS = ", ".join(field.name for field in fields(StoredFile))


class Files:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, file_id: int) -> StoredFile:
        if not (found := self._select("WHERE id = ?", file_id)):
            raise InputError(f"the survey has no file {file_id}")
        return found[0]

    def present(self) -> list[StoredFile]:
        return self._select("WHERE present ORDER BY sort_key")

    def at(self, path: str) -> list[StoredFile]:
        """All that have lain there: those shown first, and then the latest."""
        return self._select("WHERE path = ? ORDER BY present DESC, id DESC", os.fsencode(path))

    def stamped(self, size: int, modified: str) -> list[StoredFile]:
        return self._select("INDEXED BY files_by_time WHERE modified = ? AND size = ?", modified, size)

    def has_size(self, size: int) -> bool:
        """Whether a file of this size could be known by its content."""
        return bool(self._database.value("SELECT 1 FROM files WHERE size = ? AND digest NOT NULL LIMIT 1", size))

    def holding(self, size: int, digest: str | None) -> list[StoredFile]:
        return self._select("WHERE size = ? AND digest = ? ORDER BY id", size, digest)

    def shown_as(self, name: str) -> list[int]:
        return self._database.column("SELECT id FROM files WHERE name = ? AND present", name)

    def of_image(self, image: int) -> StoredFile:
        found = self._select("WHERE id = (SELECT file_id FROM images WHERE id = ?)", image)
        if not found:
            raise InputError(message("the survey has no image {image}", image=image))
        return found[0]

    def removed_paths(self) -> set[str]:
        return {file.path for file in self._select("WHERE present AND skipped NOT NULL") if file.skipped == REMOVED}

    def pass_over(self, file: StoredFile, reason: str) -> StoredFile:
        """Hide its images. It has no fingerprint, so it is measured as soon as the reason is gone."""
        if file.skipped is None:
            self.put(replace(file, present=False))
            self.begin_measuring(file.id)
        return replace(file, skipped=reason, measured_with=None)

    def has_images(self, file_id: int) -> bool:
        """False for one that was skipped or pruned."""
        return bool(self._database.value("SELECT 1 FROM images WHERE file_id = ? AND current LIMIT 1", file_id))

    def has_results(self, file_id: int) -> bool:
        """False for one that failed, too."""
        readable = "SELECT 1 FROM images WHERE file_id = ? AND current AND error IS NULL LIMIT 1"
        return bool(self._database.value(readable, file_id))

    def has_failed(self, file_id: int) -> bool:
        failed = "SELECT 1 FROM images WHERE file_id = ? AND current AND error NOT NULL LIMIT 1"
        return bool(self._database.value(failed, file_id))

    def first_taken(self, file_id: int) -> datetime | None:
        taken = self._database.value("SELECT taken FROM images WHERE file_id = ? ORDER BY frame LIMIT 1", file_id)
        return datetime.fromisoformat(taken) if taken else None

    def count_pending(self) -> int:
        """Those that an interrupted run has yet to inspect."""
        return int(self._database.value("SELECT count(*) FROM files WHERE present AND pending"))

    def skipped(self) -> tuple[SkippedFile, ...]:
        rows = self._database.run(
            "SELECT name, iif(pending, ?, skipped) AS reason FROM files"
            " WHERE present AND reason != '' ORDER BY sort_key",
            packed(_PENDING),
        )
        return tuple(SkippedFile(file=name, reason=unpacked(reason) or "") for name, reason in rows)

    def new(self, path: str) -> StoredFile:
        """It is not shown until it is `put`."""
        self._database.run(
            "INSERT INTO files (path, name, sort_key, size, modified, added, present) VALUES (?, '', '', 0, '', 0, 0)",
            os.fsencode(path),
        )
        return self._select("WHERE id = last_insert_rowid()")[0]

    def put(self, file: StoredFile) -> None:
        """Keep a file's row as it is given."""
        before = self.get(file.id)
        if file == before:
            return
        values = {name: getattr(file, name) for name in _COLUMNS.split(", ")}
        values |= {"path": os.fsencode(file.path), "sort_key": sort_key(file.name), "skipped": packed(file.skipped)}
        self._database.run(f"UPDATE files SET {' = ?, '.join(values)} = ? WHERE id = ?", *values.values(), file.id)
        # An image's name and context go by its path.
        if (file.path, file.name, file.present) != (before.path, before.name, before.present):
            self._database.run("UPDATE images SET stale = 1 WHERE file_id = ?", file.id)
            self._outdate_borrowers(file.id)
        # The others in its bay may have been compared with it.
        if before.present and not file.present:
            self._database.run(
                "UPDATE images SET stale = 1"
                " WHERE NOT stale AND bay_key IN (SELECT bay_key FROM images WHERE file_id = ?)",
                file.id,
            )

    def delete_images(self, file_id: int) -> None:
        self._database.run("DELETE FROM images WHERE file_id = ?", file_id)

    def begin_measuring(self, file_id: int) -> None:
        """Its frames are shown again as they are kept."""
        self._database.run("UPDATE images SET current = 0 WHERE file_id = ?", file_id)

    def keep_frame(self, file_id: int, frame: int, taken: datetime | None, error: str | None) -> int:
        """Returns the image's id."""
        self._database.run(
            "INSERT INTO images (file_id, frame, current, stale, error, taken) VALUES (?, ?, 1, 1, ?, ?)"
            " ON CONFLICT (file_id, frame) DO UPDATE SET"
            " current = 1, stale = 1, bay_key = NULL, error = excluded.error, taken = coalesce(excluded.taken, taken)",
            *(file_id, frame, packed(error), taken.isoformat() if taken else None),
        )
        return self.image_of(file_id, frame)

    def image_of(self, file_id: int, frame: int) -> int:
        return int(self._database.value("SELECT id FROM images WHERE file_id = ? AND frame = ?", file_id, frame))

    def keep_measurement(self, image: int, measured: Measured | None, pictures: Mapping[str, bytes]) -> None:
        self._database.run("DELETE FROM measurements WHERE image_id = ?", image)
        self._database.run("DELETE FROM pictures WHERE image_id = ?", image)
        if measured:
            self._database.run("INSERT INTO measurements VALUES (?, ?)", image, measured.coded_json())
        for name, jpeg in pictures.items():
            self._database.run("INSERT INTO pictures VALUES (?, ?, ?)", image, name, jpeg)
        self._database.run("UPDATE images SET stale = 1, version = version + 1 WHERE id = ?", image)
        self._outdate_borrowers(self.of_image(image).id)

    def _outdate_borrowers(self, file_id: int) -> None:
        """The images in which a reviewer took a reference from this file."""
        self._database.run(
            "UPDATE images SET stale = 1 WHERE id IN (SELECT borrower.image_id FROM images AS lender"
            " JOIN step_images ON step_images.image_id = lender.id JOIN steps ON steps.id = step_images.step_id"
            " JOIN step_changes AS borrower ON borrower.step_id = steps.id"
            " WHERE lender.file_id = ? AND json_extract(steps.correction, '$.type') = 'move_reference')",
            file_id,
        )

    def _select(self, clauses: str, *values: object) -> list[StoredFile]:
        rows = self._database.run(f"SELECT {_COLUMNS} FROM files {clauses}", *values)
        files = (StoredFile(file_id, os.fsdecode(path), *rest) for file_id, path, *rest in rows)
        return [replace(file, skipped=unpacked(file.skipped)) if file.skipped else file for file in files]
