"""The stored grades, and which of them are stale.

Whatever outdates a grade marks its image in the same transaction, so a kill can delay a regrade but not lose it.
"""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

from thermovolt.names import folded
from thermovolt.records.inspection import SEVERITY_RANK, Inspection
from thermovolt.store.database import Database
from thermovolt.store.words import unpacked

MAX_COMPARED_IMAGES = 100
"""A larger bay is compared in runs of this many images, in the order in which they were taken."""
T = TypeVar("T")
_IMAGES_PER_BATCH = 500
_JOINED = "(SELECT images.*, name AS file, path FROM images JOIN files ON files.id = file_id)"


@dataclass(frozen=True, slots=True)
class StoredImage:
    id: int
    file: str
    frame: int
    path: str
    taken: datetime | None
    error: str | None
    bay: str | None
    """This and the next two are as it was last graded."""
    asset: str | None
    phase: str | None


class Grades:
    def __init__(self, database: Database) -> None:
        self._database = database

    def image(self, image: int) -> StoredImage:
        return self._select(f"{_JOINED} WHERE id = ?", image)[0]

    def shown(self) -> list[StoredImage]:
        return self._select("shown ORDER BY sort_key, file, frame")

    def due_at(self, path: str) -> list[int]:
        """The images of one file that need grading."""
        return self._database.column("SELECT id FROM shown WHERE path = ? AND stale", os.fsencode(path))

    def outdate(self, image: int) -> None:
        """For what the store cannot know: that the site has learned something about this image's past."""
        self._database.run("UPDATE images SET stale = 1 WHERE id = ?", image)

    def due(self, bay_of: Callable[[StoredImage], str | None]) -> Iterator[list[list[StoredImage]]]:
        """All that needs grading, in batches to be saved at once. A batch is of groups, each compared within itself."""
        with self._database.transaction():
            self._sort_into_bays(bay_of)
        for run in _runs(self._select("shown WHERE stale AND bay_key IS NULL"), _IMAGES_PER_BATCH):
            yield [[image] for image in run]
        for bay in self._database.column("SELECT DISTINCT bay_key FROM shown WHERE stale AND bay_key NOT NULL"):
            stale = set(self._database.column("SELECT id FROM shown WHERE bay_key = ? AND stale", bay))
            members = self._select("shown WHERE bay_key = ? ORDER BY taken, sort_key, file, frame", bay)
            for run in _runs(members, MAX_COMPARED_IMAGES):
                if any(image.id in stale for image in run):
                    yield [run]

    def join_latest_in_bay(self, image: StoredImage) -> list[StoredImage]:
        """Put an image into its bay, outdating nothing. Returns the latest there of each other asset and phase."""
        bay = folded(image.bay or "")
        others = self._select(
            f"{_JOINED} WHERE id IN (SELECT max(id)"
            " FROM (SELECT id, asset, phase FROM shown WHERE bay_key = ? ORDER BY id DESC LIMIT ?)"
            " WHERE asset IS NOT ? OR phase IS NOT ? GROUP BY asset, phase)",
            *(bay, MAX_COMPARED_IMAGES, image.asset, image.phase),
        )
        self._database.run("UPDATE images SET bay_key = ? WHERE id = ?", bay, image.id)
        return others

    def keep(self, image: int, inspection: Inspection, *, is_compared: bool = True) -> None:
        """Unless it `is_compared` with the others in its bay, an image that has a bay stays due."""
        worst, context = next(iter(inspection.findings), None), inspection.context
        self._database.run(
            "UPDATE images SET stale = ?, verdict = ?, severity = ?, rank = ?, score = ?, asset = ?, bay = ?, phase = ?"
            " WHERE id = ?",
            bool(context.bay) and not is_compared,
            *(inspection.verdict, worst and worst.severity, *(worst.urgency if worst else (0, 0))),
            *(context.asset, context.bay, context.phase, image),
        )
        text = inspection.coded_json()
        self._database.run(
            "UPDATE images SET version = version + 1"
            " WHERE id = ? AND NOT EXISTS (SELECT 1 FROM inspections WHERE image_id = id AND json = ?)",
            *(image, text),
        )
        self._database.run("REPLACE INTO inspections VALUES (?, ?)", image, text)
        self._database.run("DELETE FROM findings WHERE image_id = ?", image)
        for found in (*inspection.findings, *inspection.dismissed):
            self._database.run(
                "INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?, ?)",
                *(image, found.id, found.severity, SEVERITY_RANK[found.severity], found.score),
                *(found.review and found.review.decision, found.coded_json()),
            )

    def _sort_into_bays(self, bay_of: Callable[[StoredImage], str | None]) -> None:
        """An image that joins or leaves a bay outdates the others there."""
        before = {row[0]: row[1] for row in self._database.run("SELECT id, bay_key FROM shown WHERE stale")}
        changed = set()
        for image in self._select("shown WHERE stale"):
            if (key := folded(bay_of(image) or "") or None) != before[image.id]:
                changed |= {key, before[image.id]}
                self._database.run("UPDATE images SET bay_key = ? WHERE id = ?", key, image.id)
        for key in changed:
            self._database.run("UPDATE images SET stale = 1 WHERE bay_key = ?", key)

    def _select(self, source: str, *values: object) -> list[StoredImage]:
        query = f"SELECT id, file, frame, path, taken, error, bay, asset, phase FROM {source}"
        return [
            StoredImage(
                image,
                file,
                frame,
                os.fsdecode(path),
                datetime.fromisoformat(taken) if taken else None,
                unpacked(error),
                *rest,
            )
            for image, file, frame, path, taken, error, *rest in self._database.run(query, *values)
        ]


def _runs(items: list[T], length: int) -> list[list[T]]:
    return [items[start : start + length] for start in range(0, len(items), length)]
