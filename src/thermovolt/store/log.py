"""The review log. Rows are only ever added to it; an undo is a row too."""

from collections.abc import Sequence
from datetime import UTC, datetime

from pydantic import TypeAdapter

from thermovolt.records.corrections import Change, Correction, Step
from thermovolt.store.database import ALL, Database

_CORRECTION: TypeAdapter[Correction] = TypeAdapter(Correction)


class ReviewLog:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, changes: Sequence[Change], author: str) -> Step:
        first, images = changes[0][1], dict.fromkeys(image for image, _ in changes)
        self._database.run("INSERT INTO steps VALUES (NULL, ?, ?, ?)", _now(), author, first.coded_json())
        step = self._database.value("SELECT last_insert_rowid()")
        for image in images:
            self._database.run("INSERT INTO step_images VALUES (?, ?)", image, step)
        if any(correction != first for _, correction in changes):
            for image, correction in changes:
                self._database.run("INSERT INTO step_changes VALUES (?, ?, ?)", step, image, correction.coded_json())
        return self._outdating(step)

    def undo(self, step: int | None) -> Step | None:
        """By default the latest that holds. None if there is no such step."""
        latest = "SELECT id FROM log WHERE NOT undone AND id = coalesce(?, id) ORDER BY id DESC LIMIT 1"
        return self._reverse(self._database.value(latest, step))

    def redo(self, step: int | None) -> Step | None:
        """By default the one that was undone last. None if there is no such step."""
        latest = (
            "SELECT log.id FROM reversals JOIN log ON log.id = step_id"
            " WHERE undone AND log.id = coalesce(?, log.id) ORDER BY reversals.id DESC LIMIT 1"
        )
        return self._reverse(self._database.value(latest, step))

    def steps(self, image: int | None = None, *, offset: int = 0, limit: int = ALL) -> list[Step]:
        """A page of the log, of one image or of all, newest first."""
        ids = self._database.column(
            "SELECT id FROM steps WHERE ? IS NULL OR id IN (SELECT step_id FROM step_images WHERE image_id = ?)"
            " ORDER BY id DESC LIMIT ? OFFSET ?",
            *(image, image, limit, offset),
        )
        return list(map(self._step, ids))

    def after(self, step: Step) -> list[Change]:
        """What later steps that hold have done to the same images."""
        ids = self._database.column(
            "SELECT DISTINCT step_id FROM step_images JOIN log ON log.id = step_id WHERE step_id > ? AND NOT undone"
            " AND image_id IN (SELECT image_id FROM step_images WHERE step_id = ?)",
            *(step.id, step.id),
        )
        images = set(step.images)
        return [change for later in map(self._step, ids) for change in later.each_change() if change[0] in images]

    def corrections(self, image: int) -> list[Correction]:
        """Those that hold, oldest first."""
        texts = self._database.column(
            "SELECT coalesce(own.correction, log.correction)"
            " FROM step_images LEFT JOIN step_changes AS own USING (step_id, image_id) JOIN log ON log.id = step_id"
            " WHERE image_id = ? AND NOT undone ORDER BY step_id, own.rowid",
            image,
        )
        return [_CORRECTION.validate_json(text) for text in texts]

    def corrections_by_frame(self, file_id: int) -> dict[int, list[Correction]]:
        """Of each frame of a file that is in the log, even if all its steps were undone."""
        rows = self._database.run(
            "SELECT id, frame FROM images WHERE file_id = ? AND EXISTS (SELECT 1 FROM step_images WHERE image_id = id)",
            file_id,
        )
        return {frame: self.corrections(image) for image, frame in rows}

    def count_waiting_images(self) -> int:
        """Those with corrections that the survey does not show."""
        return int(
            self._database.value(
                "SELECT count(DISTINCT image_id) FROM step_images JOIN log ON log.id = step_id"
                " WHERE NOT undone AND NOT EXISTS (SELECT 1 FROM shown WHERE id = image_id)"
            )
        )

    def _reverse(self, step: int | None) -> Step | None:
        if step is None:
            return None
        self._database.run("INSERT INTO reversals VALUES (NULL, ?, ?)", _now(), step)
        return self._outdating(step)

    def _outdating(self, step: int) -> Step:
        self._database.run(
            "UPDATE images SET stale = 1 WHERE id IN (SELECT image_id FROM step_images WHERE step_id = ?)", step
        )
        return self._step(step)

    def _step(self, step: int) -> Step:
        (row,) = self._database.run("SELECT * FROM log WHERE id = ?", step)
        images = self._database.column("SELECT image_id FROM step_images WHERE step_id = ? ORDER BY 1", step)
        correction = _CORRECTION.validate_json(row["correction"])
        own = self._database.run("SELECT image_id, correction FROM step_changes WHERE step_id = ? ORDER BY rowid", step)
        changes = [(image, _CORRECTION.validate_json(text)) for image, text in own]
        return Step.model_validate({**row, "correction": correction, "images": images, "changes": changes})


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
