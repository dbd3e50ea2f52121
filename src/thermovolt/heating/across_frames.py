"""Compare like units that lie in different images of one bay, from stored measurements alone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

import cv2
import numpy as np

from thermovolt.equipment.segmenter import trusted
from thermovolt.heating.columns.like_units import suspects_across_frames
from thermovolt.heating.hot_spots import score_of
from thermovolt.heating.layout import PART_OF_KIND
from thermovolt.heating.references import choose_twin, is_clearly_cooler
from thermovolt.heating.twins import group_twins
from thermovolt.records.context import Context
from thermovolt.records.equipment import Equipment
from thermovolt.records.measurement import Measurement, Reference, Suspect

_MAX_GAP = timedelta(hours=2)
_MAX_LOAD_RATIO = 1.25
_NEIGHBOURS = 12
"""Each image is compared with this many on either side of it in time, so a bay of any size takes linear time."""
_REPORTED_DIFFERENCE_K = 6.0
"""Distance, angle and the camera's drift alone move a joint's reading by a few kelvin between shots."""


@dataclass(frozen=True, eq=False)
class _Image:
    measurement: Measurement
    context: Context

    @property
    def taken(self) -> datetime | None:
        taken = self.measurement.capture.taken
        return taken and taken.replace(tzinfo=None)

    @property
    def phase(self) -> str | None:
        return self.context.phase and self.context.phase.strip().casefold()

    @property
    def scene_ambient_c(self) -> float | None:
        ambient = self.measurement.ambient
        return ambient.celsius if ambient and ambient.origin == "scene" else None

    @cached_property
    def trusted(self) -> list[Equipment]:
        return trusted(self.measurement.equipment)

    @cached_property
    def apparatus(self) -> str | None:
        """The kind of the largest thing that holds connections, if any is in view."""
        holders = [item for item in self.trusted if item.family in ("column", "body")]
        largest = max(holders, key=lambda item: cv2.contourArea(np.array(item.outline, np.float32)), default=None)
        return largest.kind if largest else None

    @cached_property
    def warmest_connections(self) -> dict[str, Equipment]:
        """By kind. Which joint matches which is not known, and the warmest overstates a difference least."""
        measured = [item for item in self.trusted if item.family == "connection" and item.max_c is not None]
        return {item.kind: item for item in sorted(measured, key=lambda item: item.max_c or 0.0)}


def compare_across_frames(measurements: Sequence[Measurement], contexts: Sequence[Context]) -> list[Measurement]:
    """The images of one bay, in the same order, with what their twins in the other images add.

    A hot spot with no twin in its own image gets one as its reference, and a connection or column that is warm
    only by comparison becomes a suspect.
    """
    images = [_Image(*pair) for pair in zip(measurements, contexts, strict=True)]
    in_time = sorted(images, key=lambda image: image.taken or datetime.min)
    compared = {}
    for index, image in enumerate(in_time):
        neighbours = in_time[max(0, index - _NEIGHBOURS) : index + _NEIGHBOURS + 1]
        compared[image] = _compared(image, [other for other in neighbours if _comparable(image, other)])
    return [compared[image] for image in images]


def _comparable(first: _Image, second: _Image) -> bool:
    """Whether two images may show different phases under the same load and weather."""
    if first is second or (first.phase and first.phase == second.phase):
        return False
    if first.taken and second.taken and abs(first.taken - second.taken) > _MAX_GAP:
        return False
    one, other = first.context, second.context
    loads = [(one.load_a, other.load_a), (one.load_share, other.load_share)]
    return all(a is None or b is None or max(a, b) <= _MAX_LOAD_RATIO * min(a, b) for a, b in loads)


def _compared(image: _Image, others: Sequence[_Image]) -> Measurement:
    own = image.measurement
    if not others:
        return own
    alike = [other for other in others if len({image.apparatus, other.apparatus} - {None}) < 2]
    suspects = (
        *(_with_twin(suspect, image, alike) for suspect in own.suspects),
        *filter(None, (_warm_by_comparison(item, image, alike) for item in image.warmest_connections.values())),
        *suspects_across_frames(own, [other.measurement for other in others]),
    )
    return own.model_copy(update={"suspects": suspects})


def _with_twin(suspect: Suspect, image: _Image, others: Sequence[_Image]) -> Suspect:
    host = next((item for item in image.trusted if item.id == suspect.equipment), None)
    if host is None or suspect.max_c is None or suspect.reference.basis in ("twin", "reviewer"):
        return suspect
    twin = _twin(host.kind, suspect.max_c, image, others)
    return suspect.model_copy(update={"reference": twin}) if twin else suspect


def _warm_by_comparison(item: Equipment, image: _Image, others: Sequence[_Image]) -> Suspect | None:
    own = image.measurement
    # A hot spot elsewhere in the image may be what warms it, and twins in the same image are the better judges.
    if item.max_c is None or item.hottest is None or any(suspect.heating == "current" for suspect in own.suspects):
        return None
    twin = _twin(item.kind, item.max_c, image, others)
    if twin is None or twin.celsius is None:
        return None
    drifts_k = (_drift_k(image, other) for other in others if _shows(other, twin))
    difference_k = item.max_c - twin.celsius - max(0.0, *drifts_k)
    if difference_k < _REPORTED_DIFFERENCE_K or any(item in group for group in group_twins(image.trusted)):
        return None
    return Suspect(
        equipment=item.id,
        heating="current",
        part=PART_OF_KIND[item.kind],
        pattern="hot_spot",
        x=item.hottest[0],
        y=item.hottest[1],
        max_c=item.max_c,
        reference=twin,
        score=score_of(math.log2(difference_k / _REPORTED_DIFFERENCE_K)),
    )


def _twin(kind: str, hot_c: float, image: _Image, others: Sequence[_Image]) -> Reference | None:
    showing = [(other, other.warmest_connections[kind]) for other in others if kind in other.warmest_connections]
    readings = {
        Reference(
            celsius=item.max_c,
            x=item.hottest[0],
            y=item.hottest[1],
            basis="twin",
            why="a like connection in another image of the bay",
            equipment=item.id,
            file=other.measurement.file,
            frame=other.measurement.frame,
        ): item.max_c
        for other, item in showing
        if item.hottest and item.max_c is not None
    }
    if not readings:
        return None
    ambient_c = image.scene_ambient_c
    if ambient_c is None:
        ambient_c = min(readings.values())
    twin = choose_twin(readings, hot_c, ambient_c)
    # Readings that agree clear a hot spot only if they are known to be of three phases, not of one fault thrice.
    phases = {image.phase, *(other.phase for other, _ in showing)}
    three_phases = None not in phases and len(phases) > 2
    return twin if twin and (three_phases or is_clearly_cooler(readings[twin], hot_c, ambient_c)) else None


def _shows(image: _Image, reference: Reference) -> bool:
    return (image.measurement.file, image.measurement.frame) == (reference.file, reference.frame)


def _drift_k(image: _Image, other: _Image) -> float:
    """How much warmer everything in one image reads than in the other."""
    here_c, there_c = image.scene_ambient_c, other.scene_ambient_c
    return 0.0 if here_c is None or there_c is None else here_c - there_c
