"""Comparing a survey's images with earlier images of the same places, and telling its site what it has found."""

import hashlib
from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import UTC, datetime
from functools import cached_property
from pathlib import PurePath

import numpy as np

from thermovolt.heating.doubts import BLURRED, FEATURELESS
from thermovolt.names import folded, printable, sort_key
from thermovolt.records.base import Record
from thermovolt.records.context import Context
from thermovolt.records.inspection import Inspection, LastVisit
from thermovolt.records.measurement import Measurement
from thermovolt.records.thermogram import Position
from thermovolt.records.views import Placement, View
from thermovolt.records.visits import PartReading
from thermovolt.site.changes import Earlier, with_changes
from thermovolt.site.choosing import CLEAR_LEAD, contradicts, is_elsewhere
from thermovolt.site.defects import note_evidence
from thermovolt.site.following import Look
from thermovolt.site.galleries import noted_gallery
from thermovolt.site.matching.edges import as_affine, as_matrix
from thermovolt.site.matching.fitting import Fit, Pattern
from thermovolt.site.matching.search import Gallery, Signatures, features_of, stored_pattern
from thermovolt.site.matching.sketch import Sketch
from thermovolt.site.trends import MOST_PAST, read_parts
from thermovolt.store.grades import StoredImage
from thermovolt.store.recalling import Recalled
from thermovolt.store.site import ImageKey, SiteStore, time_of
from thermovolt.store.store import Store
from thermovolt.survey.history import earlier_of, last_judged, name_of, open_faults, visit_of

_SAME_SHOT = 0.85
_LONGEST_NAME = 200


class _Links(Record):
    """What the matcher found for an image, kept because regrading must be instant."""

    of: str
    """A digest of all that they depend on."""
    noted_view: int | None = None
    noted_placement: Placement | None = None
    earlier: tuple[tuple[int, Placement], ...] = ()


class Recall:
    def __init__(self, store: Store) -> None:
        self._store, self._now = store, datetime.now(UTC)

    @cached_property
    def _surveys(self) -> list[str]:
        return self._store.recalling.earlier_surveys()

    @cached_property
    def _survey_id(self) -> str:
        return self._store.settings.survey_id

    def past_of_parts(self, site: SiteStore | None, row: StoredImage) -> Callable[[int], Sequence[PartReading]]:
        if site is None:
            return lambda part: ()
        moment, shot = self._recalled(row).moment, self._shot(row)
        return lambda part: site.readings.earliest(part, MOST_PAST, moment, shot)

    def with_changes(
        self,
        site: SiteStore | None,
        row: StoredImage,
        inspection: Inspection,
        measurement: Measurement,
        view: View | None,
    ) -> Inspection:
        """With what has changed since earlier surveys."""
        earlier = list(self._earlier(site, row, inspection, measurement, view)) if site or self._surveys else []
        if all(each.visit.observation.taken for each in earlier):
            earlier.sort(key=lambda each: each.visit.observation.taken or datetime.min, reverse=True)
        named = earlier_of(self._store, inspection.context) if inspection.findings else []
        inspection = with_changes(inspection, earlier, open_faults(named) if last_judged(named) else None)
        return inspection.model_copy(update={"last_visit": _last_visit(earlier[0])}) if earlier else inspection

    def share(self, site: SiteStore, telling: Collection[int] = ()) -> list[int]:
        """Tell the site of every new grade. Returns the images whose parts have a past within this very survey.

        Of a watch's frames, only those that are `telling` or reviewed bear on defects, so that these follow its alarms.
        """
        with_past = []
        with self._store.transaction(), site.transaction():
            for image in self._store.recalling.to_share():
                row = self._store.grades.image(image)
                recalled, key = self._recalled(row), ImageKey(self._survey_id, image)
                occasion: str | None = key.survey
                if self._store.pruning.is_watched(image):
                    bears = image in telling or site.defects.shown_by(key) or self._store.corrections(image)
                    occasion = f"{key.survey}/{image}" if bears else None
                site.visits.forget(key)
                if self._tell(site, row, recalled, occasion):
                    with_past.append(image)
                self._store.recalling.put(image, self._recalled(row), to_share=False)
        return with_past

    def _tell(self, site: SiteStore, row: StoredImage, recalled: Recalled, occasion: str | None) -> bool:
        measured, jpeg = self._store.measured(row.id), self._store.sketch(row.id)
        if not (measured and jpeg):
            return False
        inspection, measurement, key = (
            self._store.inspection(row.id),
            measured.current,
            ImageKey(self._survey_id, row.id),
        )
        sketch = Sketch.from_jpeg(jpeg, (measurement.width, measurement.height))
        if inspection.view and measurement.recognition and (chosen := measurement.recognition.chosen):
            view, placement = chosen.view, chosen.placement
        elif noted := self._noted(site, row, inspection, sketch, may_add=occasion is not None):
            view, placement = noted
        else:
            return False
        look, moment = Look(inspection, placement, measurement, sketch), recalled.moment
        inspected = time_of(moment.partition("|")[2]).replace(tzinfo=UTC)
        site.visits.put(view, moment, visit_of(self._store, row.id, look), jpeg, inspected)
        if occasion:
            note_evidence(site, key, view, look, moment, occasion)
        is_sound = (
            inspection.view and not measurement.capture.doubts and {BLURRED, FEATURELESS}.isdisjoint(measurement.doubts)
        )
        readings = (
            read_parts(inspection, time_of(moment), name_of(self._store), measurement.recognition) if is_sound else {}
        )
        for part, reading in readings.items():
            site.readings.put(part, moment, key, self._shot(row), reading)
        return any(site.readings.count_earlier_in_survey(part, moment, key.survey) for part in readings)

    def _noted(
        self, site: SiteStore, row: StoredImage, inspection: Inspection, sketch: Sketch, *, may_add: bool
    ) -> tuple[int, Placement] | None:
        """An image of no taught view becomes a view by itself if it has a finding, so that no defect goes unlisted."""
        recalled = self._recalled(row)
        links = _Links.model_validate_json(recalled.links or '{"of": ""}')
        if links.noted_view and links.noted_placement:
            return links.noted_view, links.noted_placement
        if not (inspection.findings and may_add):
            return None
        pattern, context = Pattern(sketch), inspection.context
        if (noted := _noted_view(site, pattern, inspection)) is None:
            names = {
                name: (getattr(context, name) or "").strip()[:_LONGEST_NAME] or None
                for name in ("asset", "bay", "phase")
            }
            name = printable(PurePath(row.file).name)[:_LONGEST_NAME]
            view = View.model_validate({"name": name, "size": sketch.size, "position": _position(inspection)} | names)
            noted = site.views.put(view, sketch.jpeg(), features_of(pattern)).id, Placement.of_itself(sketch.size)
        links = links.model_copy(update={"noted_view": noted[0], "noted_placement": noted[1]})
        self._store.recalling.put(row.id, recalled._replace(links=links.model_dump_json()), to_share=True)
        return noted

    def _earlier(
        self,
        site: SiteStore | None,
        row: StoredImage,
        inspection: Inspection,
        measurement: Measurement,
        view: View | None,
    ) -> Iterator[Earlier]:
        if (jpeg := self._store.sketch(row.id)) is None:
            return
        sketch, recalled = Sketch.from_jpeg(jpeg, (measurement.width, measurement.height)), self._recalled(row)
        context = inspection.context
        inputs = repr((context.asset, context.bay, context.phase, site and site.id, view is None)).encode()
        digest = hashlib.sha256(jpeg + inputs).hexdigest()[:16]
        links = _Links.model_validate_json(recalled.links) if recalled.links else None
        if links is None or links.of != digest:
            pattern = Pattern(sketch)
            noted = _noted_view(site, pattern, inspection) if site and view is None else None
            number, placement = noted or (None, None)
            links = _Links(
                of=digest, noted_view=number, noted_placement=placement, earlier=tuple(self._previous(pattern, context))
            )
        self._store.recalling.put(row.id, recalled._replace(links=links.model_dump_json()), to_share=site is not None)
        chosen = measurement.recognition.chosen if view and measurement.recognition else None
        number, placement = (chosen.view, chosen.placement) if chosen else (links.noted_view, links.noted_placement)
        if site and number and placement:
            look = Look(inspection, placement, measurement, sketch)
            yield from (
                Earlier(visit, look) for _, visit in site.visits.before(number, recalled.moment, self._survey_id)
            )
        for number, placement in links.earlier:
            yield Earlier(self._store.recalling.earlier(number).visit, Look(inspection, placement, measurement, sketch))

    def _previous(self, image: Pattern, context: Context) -> Iterator[tuple[int, Placement]]:
        """The images of each survey given as previous that show the same place, the best first."""
        recalling = self._store.recalling
        bays = (
            {(seen.survey_id, folded(seen.bay or "")) for seen in earlier_of(self._store, context)}
            if self._surveys
            else set()
        )

        def rough_of(number: int) -> tuple[bytes, tuple[int, int]]:
            earlier = recalling.earlier(number)
            return earlier.features.rough, earlier.visit.placement.size

        def pattern_of(number: int) -> Pattern:
            earlier = recalling.earlier(number)
            return stored_pattern(earlier.sketch, earlier.visit.placement.size)

        for survey in self._surveys:
            gallery = Gallery(
                Signatures(recalling.signatures(survey, context.asset, context.phase)), rough_of, pattern_of
            )
            fits = gallery.search(image)
            seen = {number: recalling.earlier(number).visit.observation for number in fits}
            named = {number for number in fits if context.asset and seen[number].asset}
            for number in _same_places(fits, named, gallery):
                bay = folded(seen[number].bay or "")
                if number not in named or (survey, bay) in bays or (not bay and survey in dict(bays)):
                    yield number, fits[number].placement()

    def _recalled(self, row: StoredImage) -> Recalled:
        times = (row.taken or self._now.astimezone(), self._now)
        taken, now = (each.replace(tzinfo=None).isoformat(timespec="microseconds") for each in times)
        recalled = self._store.recalling.get(row.id)
        return recalled or Recalled(f"{taken}|{now}|{sort_key(f'{row.file} {row.frame}')}", None)

    def _shot(self, row: StoredImage) -> str:
        """The same for a dated file in whatever survey it is inspected."""
        digest = self._store.files.of_image(row.id).digest
        return f"{digest}/{row.frame}" if digest and row.taken else f"{self._survey_id}/{row.id}"


def _noted_view(site: SiteStore, image: Pattern, inspection: Inspection) -> tuple[int, Placement] | None:
    gallery, position = noted_gallery(site), _position(inspection)
    fits = gallery.search(image)
    views = {number: site.views.get(number) for number in fits}
    fits = {
        number: fits[number]
        for number, view in views.items()
        if not (contradicts(view, inspection.context) or is_elsewhere(view, position))
    }
    named = {number for number in fits if views[number].asset and inspection.context.asset}
    number = next(iter(_same_places(fits, named, gallery)), None)
    return None if number is None else (number, fits[number].placement(views[number].from_origin))


def _position(inspection: Inspection) -> Position | None:
    return inspection.capture.position if inspection.capture else None


def _same_places(fits: dict[int, Fit], named: set[int], gallery: Gallery) -> list[int]:
    """Of fits in order of likeness: the close ones that are `named` as the same asset, or else a lone strong one."""
    close = [number for number, fit in fits.items() if CLEAR_LEAD * fit.likeness >= next(iter(fits.values())).likeness]
    if same_asset := [number for number in close if number in named and gallery.is_sure(fits[number])]:
        return same_asset
    is_lone = len(close) == 1 or (close and fits[close[0]].likeness >= _SAME_SHOT)
    return close[:1] if is_lone and gallery.is_plain(fits[close[0]]) else []


def _last_visit(earlier: Earlier) -> LastVisit:
    visit = earlier.visit
    matrix = as_matrix(earlier.look.placement.matrix) @ np.linalg.inv(as_matrix(visit.placement.matrix))
    seen = visit.observation.model_dump(include={"survey", "survey_id", "file", "taken"})
    return LastVisit(**seen, image=visit.image, size=visit.placement.size, matrix=as_affine(matrix))
