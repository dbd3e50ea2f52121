"""Deleting a watch's old frames. It goes round the store in laps, so a step costs the same however much is kept."""

import os

from thermovolt.store.database import Database

ROWS_PER_STEP = 200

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


class Pruning:
    """Times are seconds since 1970."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._reached = {"images": 0, "files": 0}

    def start_ageing(self, image: int, now_s: float) -> None:
        """No other image is ever pruned."""
        self._database.run("REPLACE INTO ageing VALUES (?, ?)", image, now_s)

    def is_watched(self, image: int) -> bool:
        return bool(self._database.value("SELECT 1 FROM ageing WHERE image_id = ?", image))

    def begin_lap(self) -> int:
        """Returns how many steps it takes."""
        self._reached = dict.fromkeys(self._reached, 0)
        rows: int = max(self._database.value(f"SELECT count(*) FROM {table}") for table in self._reached)
        return 1 + rows // ROWS_PER_STEP

    def drop_next_frames(self, before_s: float | None, with_findings_before_s: float | None) -> None:
        """What was reviewed stays, as does a source's latest frame and whatever a finding or an event points to."""
        limits_s = with_findings_before_s, before_s
        self._database.run(f"DELETE FROM images WHERE id IN ({_EXPIRED})", *self._next_ids("images"), *limits_s)

    def forget_next_files(self, now_s: float, gone_for_s: float) -> None:
        """Those whose frames are all pruned, and that have been off the disk for so long."""
        for file_id, path, since_s in self._database.run(_WITHOUT_IMAGES, *self._next_ids("files")):
            if os.path.lexists(path):
                if since_s is not None:
                    self._database.run("DELETE FROM missing WHERE file_id = ?", file_id)
            elif since_s is None:
                self._database.run("INSERT INTO missing VALUES (?, ?)", file_id, now_s)
            elif now_s - since_s >= gone_for_s:
                self._database.run("DELETE FROM glances WHERE file_id = ?", file_id)
                self._database.run("DELETE FROM files WHERE id = ?", file_id)

    def _next_ids(self, table: str) -> tuple[int, int]:
        """The ids of this step: those after the first, up to the second."""
        after = self._reached[table]
        ids = self._database.column(f"SELECT id FROM {table} WHERE id > ? ORDER BY id LIMIT ?", after, ROWS_PER_STEP)
        self._reached[table] = ids[-1] if len(ids) == ROWS_PER_STEP else 0
        return after, max(ids, default=after)
