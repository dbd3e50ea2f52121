"""Keeping the stored grades true to the measurements, context, rules, corrections and history.

An image is marked stale in the same transaction as whatever outdated its grade, so a kill can delay a regrade but
not lose it.
"""

import os
from collections.abc import Sequence
from datetime import datetime
from sqlite3 import Row
from typing import TypeVar

from thermovolt.context.book import ContextBook
from thermovolt.grading.finding import finding_id
from thermovolt.grading.image import grade_image
from thermovolt.grading.rules import Rulebook
from thermovolt.heating.across_frames import compare_across_frames
from thermovolt.names import folded
from thermovolt.records.context import Context
from thermovolt.records.corrections import AssignContext, Correction, Measured
from thermovolt.records.inspection import SEVERITY_RANK, Inspection
from thermovolt.records.measurement import Measurement
from thermovolt.store.history import change_since
from thermovolt.store.store import Store
from thermovolt.survey.correcting import describe

MAX_COMPARED_IMAGES = 100
"""A larger bay is compared in runs of this many images, in the order in which they were taken."""
T = TypeVar("T")
_IMAGES_PER_TRANSACTION = 500
_IMAGE = "SELECT images.*, name AS file, path FROM images JOIN files ON files.id = file_id"


class Regrader:
    """Grades by the rules and context that the store holds at the time of its making."""

    def __init__(self, store: Store) -> None:
        self._store, self._database = store, store.database
        self._rulebook = store.setting("rulebook", Rulebook)
        self._book = store.setting("context", ContextBook)

    def grade_alone(self, image: int, measured: Measured | None) -> None:
        """Grade a newly measured image. One in a bay stays stale until `catch_up` compares it with the others."""
        (row,) = self._database.run(f"{_IMAGE} WHERE images.id = ?", image)
        self._grade([row], [measured])
        self._database.run("UPDATE images SET stale = bay IS NOT NULL WHERE id = ?", image)

    def grade_arrival(self, image: int, measured: Measured | None) -> None:
        """Grade a watched frame beside the latest of each other asset and phase in its bay, and leave those be.

        Unlike `catch_up`, this costs the same however long the watch has run.
        """
        self.grade_alone(image, measured)
        (own,) = self._database.run(f"{_IMAGE} WHERE images.id = ?", image)
        if not own["bay"]:
            return
        bay = folded(own["bay"])
        others = self._database.run(
            f"{_IMAGE} WHERE images.id IN (SELECT max(id)"
            " FROM (SELECT id, asset, phase FROM shown WHERE bay_key = ? ORDER BY id DESC LIMIT ?)"
            " WHERE asset IS NOT ? OR phase IS NOT ? GROUP BY asset, phase)",
            *(bay, MAX_COMPARED_IMAGES, own["asset"], own["phase"]),
        )
        self._database.run("UPDATE images SET bay_key = ? WHERE id = ?", bay, image)
        self._grade([own, *others], [measured, *(self._store.measured(row["id"]) for row in others)], only=image)

    def catch_up(self) -> None:
        """Grade every stale image, together with those it is compared with."""
        with self._database.transaction():
            self._sort_into_bays()
        lone = self._database.column("SELECT id FROM shown WHERE stale AND bay_key IS NULL")
        for images in _runs(lone, _IMAGES_PER_TRANSACTION):
            with self._database.transaction():
                for image in images:
                    self._regrade([image])
        for bay in self._database.column("SELECT DISTINCT bay_key FROM shown WHERE stale AND bay_key NOT NULL"):
            members = self._database.run(
                "SELECT id, stale FROM shown WHERE bay_key = ? ORDER BY taken, sort_key, file, frame", bay
            )
            for run in _runs(members, MAX_COMPARED_IMAGES):
                if any(member["stale"] for member in run):
                    with self._database.transaction():
                        self._regrade([member["id"] for member in run])

    def _sort_into_bays(self) -> None:
        """An image that joins or leaves a bay outdates the others there."""
        changed = set()
        for row in self._database.run("SELECT * FROM shown WHERE stale"):
            bay = self._context(row, self._store.corrections(row["id"])).bay
            if (key := folded(bay) if bay else None) != row["bay_key"]:
                changed |= {key, row["bay_key"]}
                self._database.run("UPDATE images SET bay_key = ? WHERE id = ?", key, row["id"])
        for key in changed:
            self._database.run("UPDATE images SET stale = 1 WHERE bay_key = ?", key)

    def _regrade(self, images: Sequence[int]) -> None:
        rows = [row for image in images for row in self._database.run("SELECT * FROM shown WHERE id = ?", image)]
        self._grade(rows, [self._store.measured(row["id"]) for row in rows])

    def _grade(self, rows: Sequence[Row], results: Sequence[Measured | None], only: int | None = None) -> None:
        readable = []
        for row, measured in zip(rows, results, strict=True):
            corrections = self._store.corrections(row["id"])
            context = self._context(row, corrections)
            if measured is None:
                failure = Inspection.failure(row["file"], row["error"], row["frame"])
                self._write(row["id"], failure.model_copy(update={"context": context}))
            else:
                readable.append((row, measured, corrections, context))
        measurements = [measured.current.model_copy(update={"file": row["file"]}) for row, measured, *_ in readable]
        if len(readable) > 1:
            compared = compare_across_frames(measurements, [context for *_, context in readable])
            measurements = list(map(_with_reviewers_references, compared, measurements))
        for (row, measured, corrections, context), measurement in zip(readable, measurements, strict=True):
            if only not in (None, row["id"]):
                continue
            inspection = self._with_changes(grade_image(measurement, context, self._rulebook, corrections))
            extras = {"marks": measured.marks, "corrections": tuple(filter(None, map(describe, corrections)))}
            self._write(row["id"], inspection.model_copy(update=extras))

    def _context(self, row: Row, corrections: Sequence[Correction]) -> Context:
        assigned = Context()
        for correction in corrections:
            if isinstance(correction, AssignContext):
                assigned = assigned.overridden_by(correction.context)
        taken = datetime.fromisoformat(row["taken"]) if row["taken"] else None
        return self._book.context_for(os.fsdecode(row["path"]), taken, assigned)

    def _with_changes(self, inspection: Inspection) -> Inspection:
        if not (inspection.findings and inspection.context.asset):
            return inspection
        earlier = self._store.earlier(inspection.context.asset, inspection.context.phase)
        findings = (found.model_copy(update={"change": change_since(earlier, found)}) for found in inspection.findings)
        return inspection.model_copy(update={"findings": tuple(findings)})

    def _write(self, image: int, inspection: Inspection) -> None:
        worst, context = next(iter(inspection.findings), None), inspection.context
        self._database.run(
            "UPDATE images SET stale = 0, verdict = ?, severity = ?, rank = ?, score = ?, asset = ?, bay = ?, phase = ?"
            " WHERE id = ?",
            *(inspection.verdict, worst and worst.severity, *(worst.urgency if worst else (0, 0))),
            *(context.asset, context.bay, context.phase, image),
        )
        self._database.run("REPLACE INTO inspections VALUES (?, ?)", image, inspection.model_dump_json())
        self._database.run("DELETE FROM findings WHERE image_id = ?", image)
        for found in (*inspection.findings, *inspection.dismissed):
            self._database.run(
                "INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?, ?)",
                *(image, found.id, found.severity, SEVERITY_RANK[found.severity], found.score),
                *(found.review and found.review.decision, found.model_dump_json()),
            )


def _runs(images: list[T], length: int) -> list[list[T]]:
    return [images[start : start + length] for start in range(0, len(images), length)]


def _with_reviewers_references(compared: Measurement, own: Measurement) -> Measurement:
    chosen = {finding_id(suspect): suspect for suspect in own.suspects if suspect.reference.basis == "reviewer"}
    others = (suspect for suspect in compared.suspects if finding_id(suspect) not in chosen)
    return compared.model_copy(update={"suspects": (*others, *chosen.values())})
