"""Outlining and naming equipment with the trained contour network."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from thermovolt.equipment.inputs import gapless, photo_channels, rescaled, thermal_channels, working_size
from thermovolt.equipment.insulation import insulation_stretches
from thermovolt.equipment.kinds import calibrated, kinds_and_scores, kinships, sureness
from thermovolt.equipment.overlap import outline_areas
from thermovolt.equipment.regions import measure_equipment
from thermovolt.equipment.registration import trusted_photo
from thermovolt.equipment.settings import SegmenterSettings
from thermovolt.networks import NETWORK_FILE, Device, Network, describe, shipped_folder
from thermovolt.records.base import PIXEL_CENTRE, FloatArray
from thermovolt.records.equipment import Equipment, family_of
from thermovolt.records.thermogram import Thermogram

DEFAULT_MIN_SCORE = 0.35
SIZE_MULTIPLE = 32
_SAME_OUTLINE_OVERLAP = 0.5
_PART_OF_OUTLINE_SHARE = 0.8
_PART_SCORE_SHARE = 0.7
_CANDIDATE_SHARE_OF_MIN_SCORE = 0.85


def trusted(equipment: Sequence[Equipment]) -> list[Equipment]:
    """Weaker outlines, which the user may ask to keep, are mostly repeats and fragments."""
    return [item for item in equipment if item.score >= DEFAULT_MIN_SCORE and item.outline]


def read_settings(folder: Path) -> tuple[SegmenterSettings, tuple[str, ...]]:
    """The settings and classes of the segmenter in a model folder."""
    description = describe(folder, "segmenter")
    return description.settings_as(SegmenterSettings), description.classes


def network_inputs(thermogram: Thermogram, settings: SegmenterSettings) -> dict[str, FloatArray]:
    """The images that the network takes, each (1, 3, H, W). A photo that cannot be trusted is all zeros."""
    size = working_size(thermogram.warmth.shape, settings.working_pixels, SIZE_MULTIPLE)
    images = {"thermal": thermal_channels(gapless(thermogram.warmth, size))}
    if settings.fusion != "none":
        photo = trusted_photo(thermogram, size)
        images["photo"] = np.zeros_like(images["thermal"]) if photo is None else photo_channels(photo)
    return {name: np.ascontiguousarray(image.transpose(2, 0, 1))[None] for name, image in images.items()}


class Segmenter:
    """The network in a model folder; by default the shipped one."""

    def __init__(self, folder: Path | None = None, device: Device = "cpu") -> None:
        self.folder = folder or shipped_folder("segmenter")
        self.settings, self.classes = read_settings(self.folder)
        self._network = Network(self.folder / NETWORK_FILE, device)
        self._kinship = kinships(self.classes)

    def load(self) -> None:
        self._network.load()

    def outline(self, thermogram: Thermogram, min_score: float = DEFAULT_MIN_SCORE) -> tuple[Equipment, ...]:
        """The equipment that scores at least `min_score`, best first and numbered from 1."""
        return tuple(item for item, _ in self.outline_with_scores(thermogram, min_score))

    def outline_with_scores(self, thermogram: Thermogram, min_score: float) -> Iterator[tuple[Equipment, FloatArray]]:
        """Each piece of equipment with the network's scores of `classes`, before calibration."""
        seen = self._look(thermogram, min_score * _CANDIDATE_SHARE_OF_MIN_SCORE)
        kinds, scores = kinds_and_scores(seen.qualities, seen.class_scores, self._kinship)
        scores = _without_repeats(seen.outlines, scores, self._kinship[kinds][:, kinds], min_score)
        probabilities = calibrated(seen.class_scores, self.settings.kind_temperature)
        kept = [index for index in np.argsort(-scores, kind="stable") if scores[index] >= min_score and scores[index]]
        for number, index in enumerate(kept, 1):
            kind, outline = self.classes[kinds[index]], seen.outlines[index]
            known = sureness(self.classes, kinds[index], probabilities[index])
            if (stretches := seen.insulation_of(kind, outline)) is not None:
                known["insulation"] = stretches.astype(np.float64).round(1).tolist()
            item = measure_equipment(thermogram, number, kind, float(scores[index]), outline, **known)
            yield item, seen.class_scores[index]

    def insulation_of(
        self, thermogram: Thermogram, outlines: Sequence[tuple[str, FloatArray]]
    ) -> list[FloatArray | None]:
        """The stretches (n, 2, 2) of outlines drawn by someone else, each given with its kind; None if not known."""
        seen = self._look(thermogram, min_quality=1)
        return [seen.insulation_of(kind, outline) for kind, outline in outlines]

    def _look(self, thermogram: Thermogram, min_quality: float) -> "_Seen":
        inputs = network_inputs(thermogram, self.settings)
        contours, qualities, class_scores, *maps = self._network(**inputs, min_quality=np.array(min_quality, "f"))
        shape, working_shape = thermogram.warmth.shape, inputs["thermal"].shape[2:]
        extent = np.array(shape[::-1], np.float32)
        scale = extent / np.array(working_shape[::-1], np.float32)
        outlines = (np.clip(_smoothed(contours) * scale, 0, extent) - PIXEL_CENTRE).astype(np.float32)
        return _Seen(outlines, qualities, class_scores, maps[0] if maps else None, shape, working_shape)


@dataclass(frozen=True, eq=False)
class _Seen:
    """What the network gave, with outlines on the thermogram's grid."""

    outlines: FloatArray
    qualities: FloatArray
    class_scores: FloatArray
    insulation_maps: FloatArray | None
    shape: tuple[int, ...]
    working_shape: tuple[int, ...]

    def insulation_of(self, kind: str, outline: FloatArray) -> FloatArray | None:
        if self.insulation_maps is None or family_of(kind) != "column":
            return None
        stretches = insulation_stretches(self.insulation_maps, rescaled(outline, self.shape, self.working_shape))
        return rescaled(stretches, self.working_shape, self.shape)


def _smoothed(contours: FloatArray) -> FloatArray:
    """Remove the point-to-point zigzag of contours (k, points, 2) without shrinking them (Taubin's filter)."""

    def averaged(points: FloatArray) -> FloatArray:
        return (2 * points + np.roll(points, 1, axis=1) + np.roll(points, -1, axis=1)) * np.float32(0.25)

    once = averaged(contours)
    return 2 * once - averaged(once)


def _without_repeats(outlines: FloatArray, scores: FloatArray, related: np.ndarray, min_score: float) -> FloatArray:
    """Scores with 0 for an outline that repeats a better one, and less for a piece of a better one of its family."""
    low, high = outlines.min(axis=1), outlines.max(axis=1)
    touching = (np.minimum(high[:, None], high) > np.maximum(low[:, None], low)).all(axis=2)
    scores = np.where([cv2.contourArea(outline) > 1 for outline in outlines], scores, 0).astype(np.float32)
    order = np.argsort(-scores, kind="stable")
    for place, better in enumerate(order):
        later = order[place + 1 :]
        for other in (
            later[touching[better, later] & (scores[later] >= min_score)] if scores[better] >= min_score else ()
        ):
            first, second, common = outline_areas(outlines[better], outlines[other])
            if common > _SAME_OUTLINE_OVERLAP * (first + second - common):
                scores[other] = 0
            elif related[better, other] and common > _PART_OF_OUTLINE_SHARE * min(first, second):
                scores[other] *= _PART_SCORE_SHARE
    return scores
