"""Keeping the stored grades true to the measurements, context, rules, corrections and history."""

from collections.abc import Sequence

from thermovolt.context.book import ContextBook
from thermovolt.grading.image import grade_shot
from thermovolt.grading.rules import Rulebook
from thermovolt.heating.like_parts import Shot, neighbours_in_bay
from thermovolt.records.context import Context
from thermovolt.records.corrections import AssignContext, Correction, Measured
from thermovolt.records.inspection import Inspection
from thermovolt.store.grades import StoredImage
from thermovolt.store.store import Store
from thermovolt.survey.correcting import describe
from thermovolt.survey.history import change_since, earlier_of


class Regrader:
    """Grades by the rules and context that the store holds at the time of its making."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._rulebook = store.settings.get("rulebook", Rulebook)
        self._book = store.settings.get("context", ContextBook)

    def grade_alone(self, image: int, measured: Measured | None) -> None:
        """Grade a newly measured image. One in a bay is compared with the others there by `catch_up`."""
        graded = self._grade([self._store.grades.image(image)], [measured])
        self._store.grades.keep(image, graded[image], is_compared=False)

    def grade_arrival(self, image: int, measured: Measured | None) -> None:
        """Grade a watched frame beside the latest of each other asset and phase in its bay, and leave those be.

        Unlike `catch_up`, this costs the same however long the watch has run.
        """
        self.grade_alone(image, measured)
        own = self._store.grades.image(image)
        if own.bay:
            others = self._store.grades.join_latest_in_bay(own)
            results = [measured, *(self._store.measured(other.id) for other in others)]
            self._store.grades.keep(image, self._grade([own, *others], results, only=image)[image])

    def catch_up(self) -> None:
        """Grade every image that is due, together with those it is compared with."""
        for batch in self._store.grades.due(lambda image: self._context(image, self._store.corrections(image.id)).bay):
            with self._store.transaction():
                for group in batch:
                    results = [self._store.measured(image.id) for image in group]
                    for image, inspection in self._grade(group, results).items():
                        self._store.grades.keep(image, inspection)

    def _grade(
        self, rows: Sequence[StoredImage], results: Sequence[Measured | None], only: int | None = None
    ) -> dict[int, Inspection]:
        """By the images' ids."""
        graded = {}
        readable = []
        for row, measured in zip(rows, results, strict=True):
            corrections = self._store.corrections(row.id)
            context = self._context(row, corrections)
            if measured is None:
                failure = Inspection.failure(row.file, row.error or "", row.frame)
                graded[row.id] = failure.model_copy(update={"context": context})
            else:
                readable.append((row, measured, corrections, context))
        shots = [
            Shot(measured.current.model_copy(update={"file": row.file}), known) for row, measured, _, known in readable
        ]
        for (row, measured, corrections, _), shot, beside in zip(
            readable, shots, neighbours_in_bay(shots), strict=True
        ):
            if only not in (None, row.id):
                continue
            inspection = self._with_changes(grade_shot(shot, beside, self._rulebook, corrections))
            extras = {"marks": measured.marks, "corrections": tuple(filter(None, map(describe, corrections)))}
            graded[row.id] = inspection.model_copy(update=extras)
        return graded

    def _context(self, row: StoredImage, corrections: Sequence[Correction]) -> Context:
        assigned = Context()
        for correction in corrections:
            if isinstance(correction, AssignContext):
                assigned = assigned.overridden_by(correction.context)
        return self._book.context_for(row.path, row.taken, assigned)

    def _with_changes(self, inspection: Inspection) -> Inspection:
        if not (inspection.findings and inspection.context.asset):
            return inspection
        earlier = earlier_of(self._store, inspection.context)
        findings = (found.model_copy(update={"change": change_since(earlier, found)}) for found in inspection.findings)
        return inspection.model_copy(update={"findings": tuple(findings)})
