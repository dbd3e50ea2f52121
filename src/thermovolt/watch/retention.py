"""Pruning a watch's old frames, a few at each look, so that its store stops growing.

A pruned file keeps its row in `files`, which is what stops it from being inspected again, until it has left the disk.
"""

import os
import time
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass

from thermovolt.records.errors import InputError
from thermovolt.store.store import Store
from thermovolt.survey.runner import locked
from thermovolt.watch.events import written

DAY_S = 86_400
FORGET_AFTER_S = 7 * DAY_S
"""A share that is not mounted looks like an empty folder, and its files must be known when it is back."""
ROWS_PER_STEP = 200

# Only a watch needs these, and other commands work with or without them, so the store's format stays the same.
_ADD_TABLES = (
    "CREATE TABLE ageing (image_id INTEGER PRIMARY KEY REFERENCES images ON DELETE CASCADE, since_s REAL NOT NULL)",
    "CREATE TABLE missing (file_id INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE, since_s REAL NOT NULL)",
    "CREATE INDEX glances_by_file ON glances (file_id, frame)",
    "CREATE INDEX events_by_image ON events (json_extract(json, '$.image'))",
    "CREATE INDEX state_events ON events (id) WHERE json_extract(json, '$.alarm') IS NULL AND NOT to_post",
    "CREATE INDEX findings_by_twin ON findings (json_extract(json, '$.reference.file'))",
    "CREATE INDEX sources_by_file ON sources (file_id)",
)
_AGE_EARLIER_FRAMES = """
INSERT INTO ageing SELECT id, ? FROM images
WHERE file_id IN (SELECT file_id FROM glances) OR id IN (SELECT json_extract(json, '$.image') FROM events)
"""
# The + keeps SQLite from converting the indexed side of a comparison, which would make it read the whole table.
_EXPIRED = """
SELECT images.id FROM ageing JOIN images ON images.id = image_id JOIN files ON files.id = images.file_id
WHERE image_id > ? AND image_id <= ?
    AND since_s <= iif(EXISTS (SELECT 1 FROM findings WHERE findings.image_id = images.id), ?, ?)
    AND NOT EXISTS (SELECT 1 FROM step_images WHERE step_images.image_id = images.id)
    AND NOT EXISTS (SELECT 1 FROM sources WHERE sources.file_id = files.id)
    AND NOT EXISTS (SELECT 1 FROM findings WHERE json_extract(json, '$.reference.file') = +files.name)
    AND NOT EXISTS (SELECT 1 FROM events WHERE json_extract(json, '$.image') = +images.id)
"""
_WITHOUT_IMAGES = """
SELECT id, path, since_s FROM files LEFT JOIN missing ON file_id = id
WHERE id > ? AND id <= ? AND added AND NOT EXISTS (SELECT 1 FROM images WHERE images.file_id = files.id)
"""


@dataclass(frozen=True)
class Keeping:
    """How long a frame stays after it was inspected; None is for ever."""

    days: float | None = None
    """For frames with no finding."""
    findings_days: float | None = None

    def __post_init__(self) -> None:
        if self.findings_days is not None and (self.days is None or self.days > self.findings_days):
            raise InputError("--keep-findings-days needs a --keep-days that is no longer than it")


class Retention:
    """It goes round the store in laps, so a step costs the same however much is kept."""

    def __init__(self, store: Store, keeping: Keeping) -> None:
        self._store, self._database, self._keeping = store, store.database, keeping
        self._reached = {"images": 0, "files": 0}
        with self._database.transaction():
            if not self._database.value("SELECT 1 FROM sqlite_master WHERE name = 'ageing'"):
                for statement in _ADD_TABLES:
                    self._database.run(statement)
                self._database.run(_AGE_EARLIER_FRAMES, time.time())

    def start_ageing(self, images: Iterable[int]) -> None:
        """By this computer's clock, since a camera's may be years out. Images from other commands are never pruned."""
        for image in images:
            self._database.run("REPLACE INTO ageing VALUES (?, ?)", image, time.time())

    def prune_some(self, arrivals: int) -> None:
        """Twice as fast as files arrive, so that a watch that is never idle keeps up."""
        for _ in range(1 + 2 * arrivals // ROWS_PER_STEP):
            self._step()

    def prune_all(self) -> None:
        self._reached = dict.fromkeys(self._reached, 0)
        rows = max(self._database.value(f"SELECT count(*) FROM {table}") for table in self._reached)
        for _ in range(1 + rows // ROWS_PER_STEP):
            self._step()

    def _step(self) -> None:
        if self._keeping.days is None:
            return
        with ExitStack() as stack:
            try:
                stack.enter_context(locked(self._store.folder, wait_s=0))
            except InputError:  # A report is being written, and its images must not vanish halfway.
                return
            with self._database.transaction():
                self._drop_delivered_states()
                self._drop_expired_frames()
                self._forget_gone_files()

    def _drop_delivered_states(self) -> None:
        """Their file holds them. The events that remain, alarms and what is yet to be sent, keep their frames."""
        self._database.run(
            "DELETE FROM events INDEXED BY state_events"
            " WHERE json_extract(json, '$.alarm') IS NULL AND NOT to_post AND id <= ?",
            written(self._store)[0],
        )

    def _drop_expired_frames(self) -> None:
        spans = (self._keeping.findings_days, self._keeping.days)
        limits_s = (None if days is None else time.time() - days * DAY_S for days in spans)
        self._database.run(f"DELETE FROM images WHERE id IN ({_EXPIRED})", *self._next_ids("images"), *limits_s)

    def _forget_gone_files(self) -> None:
        for file_id, path, since_s in self._database.run(_WITHOUT_IMAGES, *self._next_ids("files")):
            if os.path.lexists(path):
                if since_s is not None:
                    self._database.run("DELETE FROM missing WHERE file_id = ?", file_id)
            elif since_s is None:
                self._database.run("INSERT INTO missing VALUES (?, ?)", file_id, time.time())
            elif time.time() - since_s >= FORGET_AFTER_S:
                self._database.run("DELETE FROM glances WHERE file_id = ?", file_id)
                self._database.run("DELETE FROM files WHERE id = ?", file_id)

    def _next_ids(self, table: str) -> tuple[int, int]:
        """The ids of this step: those after the first, up to the second."""
        after = self._reached[table]
        ids = self._database.column(f"SELECT id FROM {table} WHERE id > ? ORDER BY id LIMIT ?", after, ROWS_PER_STEP)
        self._reached[table] = ids[-1] if len(ids) == ROWS_PER_STEP else 0
        return after, max(ids, default=after)
