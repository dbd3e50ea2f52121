"""Recognising a taught view in an image, and carrying its parts on to the image."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from thermovolt.equipment.overlap import outline_areas
from thermovolt.equipment.regions import measure_equipment
from thermovolt.records.base import PIXEL_CENTRE, FloatArray
from thermovolt.records.equipment import Equipment, family_of
from thermovolt.records.thermogram import Thermogram
from thermovolt.records.views import Possibility, Recognition, TaughtPart, Whereabouts
from thermovolt.site.choosing import Clues, choose, contradicts, phrases
from thermovolt.site.galleries import taught_gallery
from thermovolt.site.matching.edges import around, moved, regridding, size_of
from thermovolt.site.matching.fitting import Fit, Pattern
from thermovolt.site.matching.search import fit_view
from thermovolt.site.matching.sketch import Sketch
from thermovolt.store.site import SiteStore

_MOST_EXPECTED = 3
_LEAST_SHARE_IN_FRAME = 0.3
_SAME_OUTLINE, _PIECE_OF_OUTLINE, _SAME_UNIT = 0.6, 0.7, 0.3
_BLUR_PX, _SKY_BELOW_K = 8, 6.0


class Recogniser:
    """For one image, whose fits it keeps."""

    def __init__(self, site: SiteStore, thermogram: Thermogram, sketch: Sketch) -> None:
        self._site, self._thermogram, self._image = site, thermogram, Pattern(sketch)
        self._gallery, self._names = taught_gallery(site)
        self._fits: dict[int, Fit] = {}

    def recognise(self, clues: Clues) -> Recognition:
        named = [self._names[words] for words in phrases(clues.path) if words in self._names]
        if clues.context and clues.context.asset:
            of_asset = self._site.views.of_asset(clues.context.asset, clues.context.phase)
            named += [view.id for view in of_asset if view.taught and not contradicts(view, clues.context)]
        self._fits = self._gallery.search(self._image, list(dict.fromkeys(named))[:_MOST_EXPECTED])
        possible = tuple(self._possibility(view, fit) for view, fit in self._fits.items())
        return Recognition(
            possible=possible, view=choose(possible, replace(clues, position=self._thermogram.capture.position))
        )

    def as_view(self, earlier: Recognition, view: int | None) -> Recognition:
        """Take the image for a view that a person or its context has named, or for none."""
        if view is None:
            return Recognition(possible=earlier.possible)
        self._fits[view] = fit = fit_view(self._gallery.pattern_of(view), self._image)
        possible = {each.view: each for each in earlier.possible} | {view: self._possibility(view, fit)}
        return Recognition(possible=tuple(possible.values()), view=view)

    def carried(self, recognition: Recognition, found: Sequence[Equipment]) -> list[Equipment]:
        """The taught parts that are in view, and whatever else the network `found`, which keeps its ids."""
        if recognition.view is None:
            return list(found)
        view = self._site.views.get(recognition.view)
        fit, first_id = self._fits[view.id], 1 + max((item.id for item in found), default=0)
        ids = {part.id: number for number, part in enumerate(view.parts, first_id)}
        parts = [item for part in view.parts if (item := self._carry(part, fit, ids, found))]
        return [*parts, *(item for item in found if not any(_repeats(item, part) for part in parts))]

    def backdrop_c(self, equipment: Sequence[Equipment]) -> float | None:
        if (celsius := self._image.sketch.celsius()) is None:
            return None
        to_sketch = regridding(self._image.sketch.size, size_of(celsius))
        parts = [moved(item.outline, to_sketch) for item in equipment if item.taught_part]
        rest = celsius[around(parts, celsius.shape, _BLUR_PX) == 0][::5]
        return round(float(np.median(rest[rest >= np.percentile(rest, 90) - _SKY_BELOW_K])), 2) if rest.size else None

    def _possibility(self, number: int, fit: Fit) -> Possibility:
        view = self._site.views.get(number)
        return Possibility(
            **{name: getattr(view, name) for name in Whereabouts.model_fields},
            view=number,
            placement=fit.placement(view.from_origin),
            is_sure=self._gallery.is_sure(fit),
        )

    def _carry(self, part: TaughtPart, fit: Fit, ids: dict[int, int], found: Sequence[Equipment]) -> Equipment | None:
        matrix, is_in_view = fit.of_part(part.outline)
        whole = moved(part.outline, matrix)
        outline = _within_frame(whole, self._image.sketch.size)
        if len(outline) < 3 or cv2.contourArea(outline) < _LEAST_SHARE_IN_FRAME * cv2.contourArea(whole):
            return None
        item = measure_equipment(
            self._thermogram,
            *(ids[part.id], part.kind, part.score, outline),
            kind_sure=part.kind_sure,
            candidates=part.candidates,
            insulation=part.insulation and moved(part.insulation, matrix).astype(float).round(1).tolist(),
            name=part.name,
            taught_part=part.id,
            phase=part.phase,
            twins=None if part.twins is None else [ids[twin] for twin in part.twins if twin in ids],
        )
        # Comparing outlines is slow, and of a part in view only a surer one can change anything.
        rivals = (other for other in found if not is_in_view or other.score > part.score)
        scores = [other.score for other in rivals if _repeats(other, item)]
        return item.model_copy(update={"score": max([part.score, *scores])}) if is_in_view or scores else None


def _within_frame(outline: FloatArray, size: tuple[int, int]) -> FloatArray:
    """Cut at each border in turn, as by Sutherland and Hodgman."""
    for axis, sign, limit in ((0, -1, 0), (1, -1, 0), (0, 1, size[0]), (1, 1, size[1])):
        beyond = sign * (outline[:, axis] + PIXEL_CENTRE - limit)
        if (beyond > 0).any():
            points = []
            for last, point, was, is_now in zip(
                np.roll(outline, 1, 0), outline, np.roll(beyond, 1), beyond, strict=True
            ):
                if (was > 0) != (is_now > 0):
                    points.append(last + (point - last) * was / (was - is_now))
                if is_now <= 0:
                    points.append(point)
            outline = np.array(points, np.float32).reshape(-1, 2)
    return outline


def _repeats(item: Equipment, part: Equipment) -> bool:
    """Whether the network's outline is of a taught part. A joint on a taught column is another part."""
    if len(item.outline) < 3:
        return False
    own, taught, common = outline_areas(np.array(item.outline, np.float32), np.array(part.outline, np.float32))
    overlap = common / (own + taught - common)
    is_akin = item.family is None or family_of(item.kind) == family_of(part.kind)
    is_piece = common >= _PIECE_OF_OUTLINE * own and (item.kind == "joint") == (part.kind == "joint")
    return overlap >= _SAME_OUTLINE or (is_akin and (overlap >= _SAME_UNIT or is_piece))
