"""Keeping the stored grades true to the measurements, context, rules, corrections and history."""

from collections.abc import Sequence

from thermovolt.context.book import ContextBook
from thermovolt.grading.rules import Rulebook
from thermovolt.heating.like_parts import Shot, neighbours_in_bay
from thermovolt.records.context import Context
from thermovolt.records.corrections import AssignContext, Correction, Measured
from thermovolt.records.inspection import Inspection
from thermovolt.records.views import View
from thermovolt.site.choosing import named_by
from thermovolt.site.grading import grade_as_view, view_of
from thermovolt.store.grades import StoredImage
from thermovolt.store.site import SiteStore
from thermovolt.store.store import Store
from thermovolt.survey.correcting import describe, standing
from thermovolt.survey.recall import Recall
from thermovolt.survey.recognition import chosen_view, open_site
from thermovolt.survey.references import as_now_read

_NAMES = ("asset", "bay", "phase", "kind")


def given_context(
    book: ContextBook, row: StoredImage, corrections: Sequence[Correction], known: Context | None = None
) -> Context:
    """What the sheet and the reviewer say of an image, whose names may be `known`."""
    assigned = known or Context()
    for correction in corrections:
        if isinstance(correction, AssignContext):
            # An empty name overrules the sheet's, where None would let it through.
            cleared = {name: "" if name in _NAMES else None for name in correction.cleared}
            assigned = assigned.model_copy(update=cleared).overridden_by(correction.context)
    context = book.context_for(row.path, row.taken, assigned)
    return context.model_copy(update={name: getattr(context, name) or None for name in _NAMES})


class Regrader:
    """Grades by the rules and context that the store holds at the time of its making."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._rulebook = store.settings.get("rulebook", Rulebook)
        self._book = store.settings.get("context", ContextBook)
        self.recall = Recall(store)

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

    def given_context(self, image: int) -> Context:
        """Without what its view adds."""
        return given_context(self._book, self._store.grades.image(image), self._store.corrections(image))

    def catch_up(self) -> None:
        """Grade every image that is due, together with those it is compared with, and tell the site."""
        with open_site(self._store) as site:
            self._grade_due(site)
            if site and (with_past := self.recall.share(site)):
                for image in with_past:
                    self._store.grades.outdate(image)
                self._grade_due(site)
                self.recall.share(site)

    def _grade_due(self, site: SiteStore | None) -> None:
        def bay_of(row: StoredImage) -> str | None:
            return self._context(site, row, self._store.measured(row.id) if site else None)[0].bay

        for batch in self._store.grades.due(bay_of):
            with self._store.transaction():
                for group in batch:
                    results = [self._store.measured(image.id) for image in group]
                    for image, inspection in self._grade_at(site, group, results).items():
                        self._store.grades.keep(image, inspection)

    def _grade(
        self, rows: Sequence[StoredImage], results: Sequence[Measured | None], only: int | None = None
    ) -> dict[int, Inspection]:
        with open_site(self._store) as site:
            return self._grade_at(site, rows, results, only)

    def _grade_at(
        self,
        site: SiteStore | None,
        rows: Sequence[StoredImage],
        results: Sequence[Measured | None],
        only: int | None = None,
    ) -> dict[int, Inspection]:
        """By the images' ids."""
        graded, readable, shots = {}, [], []
        for row, measured in zip(rows, results, strict=True):
            context, view = self._context(site, row, measured)
            if measured is None:
                failure = Inspection.failure(row.file, row.error or "", row.frame)
                graded[row.id] = failure.model_copy(update={"context": context})
            else:
                readable.append((row, measured, view))
                shots.append(Shot(measured.current.model_copy(update={"file": row.file}), context))
        for (row, measured, view), shot, beside in zip(readable, shots, neighbours_in_bay(shots), strict=True):
            if only not in (None, row.id):
                continue
            corrections, past_of = self._store.corrections(row.id), self.recall.past_of_parts(site, row)
            current = [as_now_read(correction, measured, self._store) for correction in corrections]
            inspection = grade_as_view(shot, view, past_of, beside, self._rulebook, current)
            inspection = self.recall.with_changes(site, row, inspection, measured.current, view)
            extras = {"marks": measured.marks, "corrections": tuple(filter(None, map(describe, standing(corrections))))}
            graded[row.id] = inspection.model_copy(update=extras)
        return graded

    def _context(
        self, site: SiteStore | None, row: StoredImage, measured: Measured | None
    ) -> tuple[Context, View | None]:
        """A view gives the names that the user has not, and the sheet then gives what it knows by those names."""
        corrections = self._store.corrections(row.id)
        context = given_context(self._book, row, corrections)
        is_chosen = chosen_view(corrections) is not None
        view = view_of(site, measured.current, None if is_chosen else context) if site and measured else None
        return given_context(self._book, row, corrections, named_by(view, context)) if view else context, view
