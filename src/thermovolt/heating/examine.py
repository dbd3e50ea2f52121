"""Examine one image: its ambient, its suspects of both kinds of heating, and what limited the judgement."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

import numpy as np

from thermovolt.heating.ambient import estimate_ambient
from thermovolt.heating.columns.examiner import ColumnExaminer
from thermovolt.heating.doubts import image_doubts, peak_doubts
from thermovolt.heating.hot_spots import MIN_RISE_K, HotSpot, one_for_each_fault, score_of, weigh
from thermovolt.heating.layout import Layout
from thermovolt.heating.peaks import Peak, find_peaks, heated_by
from thermovolt.heating.plain_faults import PLAIN_K, is_past_limit
from thermovolt.heating.ranker import Ranker, shipped_ranker
from thermovolt.heating.references import Referee
from thermovolt.heating.scene import Scene
from thermovolt.records.equipment import Equipment
from thermovolt.records.measurement import Ambient, Doubt, Measurement, Reference, Suspect
from thermovolt.records.thermogram import Thermogram

_PLAIN_ON_COLUMN_K = 8.0
"""The column examiner, which knows sheds, caps and sun, is the better judge of anything smaller on a column."""


@dataclass(frozen=True, eq=False)
class Sighted:
    """A hot spot with its reference."""

    peak: Peak
    suspect: Suspect
    difference_k: float

    @property
    def defers_to_columns(self) -> bool:
        return self.peak.family == "column" and self.difference_k < _PLAIN_ON_COLUMN_K

    def is_same_fault(self, other: Suspect, scene: Scene) -> bool:
        if other.equipment == self.suspect.equipment and (self.defers_to_columns or self.suspect.heating == "voltage"):
            return True
        return bool(heated_by([self.peak], scene)[scene.cell_of(other.x, other.y)])


@dataclass(frozen=True, eq=False)
class HotSpotFindings:
    scene: Scene
    ambient: Ambient | None
    sighted: Sequence[Sighted]
    doubts: tuple[Doubt, ...]

    @property
    def suspects(self) -> tuple[Suspect, ...]:
        return tuple(spot.suspect for spot in self.sighted)


def examine(
    thermogram: Thermogram, equipment: Sequence[Equipment], columns: ColumnExaminer, ranker: Ranker | None = None
) -> Measurement:
    """Measure all that grading needs, with one suspect for each fault. `file` is left for the caller to fill."""
    hot = find_hot_spots(thermogram, equipment, ranker)
    firm = [spot for spot in hot.sighted if not spot.defers_to_columns]
    on_columns = columns.examine(thermogram, equipment, [spot.suspect for spot in firm])
    by_voltage = [
        suspect for suspect in on_columns.suspects if not any(spot.is_same_fault(suspect, hot.scene) for spot in firm)
    ]
    unclaimed = [
        spot
        for spot in hot.sighted
        if spot.defers_to_columns and not any(spot.is_same_fault(suspect, hot.scene) for suspect in by_voltage)
    ]
    suspects = [*(spot.suspect for spot in (*firm, *unclaimed)), *by_voltage]
    return Measurement(
        frame=thermogram.frame,
        source=thermogram.source,
        width=thermogram.warmth.shape[1],
        height=thermogram.warmth.shape[0],
        capture=thermogram.capture,
        scale_c=thermogram.scale_c,
        ambient=hot.ambient,
        equipment=on_columns.equipment,
        suspects=tuple(sorted(suspects, key=lambda suspect: -suspect.score)),
        doubts=(*hot.doubts, *on_columns.doubts),
    )


def find_hot_spots(
    thermogram: Thermogram, equipment: Sequence[Equipment], ranker: Ranker | None = None
) -> HotSpotFindings:
    """The part of `examine` that needs no network."""
    scene = Scene.of(thermogram)
    layout = Layout.of(scene, equipment)
    peaks = find_peaks(scene, layout)
    spots = one_for_each_fault(weigh(peaks, scene, layout, ranker or shipped_ranker()))
    hot_peaks = [spot.peak for spot in spots]
    ambient = estimate_ambient(scene, layout, hot_peaks, thermogram.capture)
    referee = Referee(scene, layout, hot_peaks, ambient)
    references = [referee.reference(peak) for peak in hot_peaks]
    healthy = {reference.equipment for reference in references if reference.basis == "twin"}
    sighted = []
    for spot, reference in zip(spots, references, strict=True):
        difference_k = spot.peak.value - scene.value_at(reference.x, reference.y)
        if _stands_out(spot, reference, difference_k, scene, healthy):
            sighted.append(Sighted(spot.peak, _suspect(spot, reference, thermogram, scene, layout), difference_k))
    reported = [spot.peak for spot in sighted]
    doubts = (*image_doubts(thermogram, scene, layout, reported), *peak_doubts(peaks, reported, scene))
    return HotSpotFindings(scene, ambient, sighted, doubts)


def _stands_out(
    spot: HotSpot, reference: Reference, difference_k: float, scene: Scene, healthy: Set[int | None]
) -> bool:
    """`healthy` holds the units that serve as some hot spot's twin."""
    peak = spot.peak
    # Twins that are equally warm are left to the standards, some of which limit the rise itself.
    is_loaded = scene.has_temperatures and peak.value - scene.levels.usual >= PLAIN_K
    if is_past_limit(peak, scene) or (is_loaded and reference.basis == "twin"):
        return True
    if peak.part == "insulation" and scene.has_temperatures:
        return difference_k >= _PLAIN_ON_COLUMN_K and (spot.is_plain or reference.basis != "surroundings")
    if peak.equipment_id in healthy and reference.basis != "twin" and not spot.is_plain:
        return False
    return difference_k >= MIN_RISE_K


def _suspect(spot: HotSpot, reference: Reference, thermogram: Thermogram, scene: Scene, layout: Layout) -> Suspect:
    peak = spot.peak
    # The rules for insulation know no absolute limit, so anything past one is graded as a hot spot.
    by_voltage = peak.part == "insulation" and not is_past_limit(peak, scene)
    uncertainty_k = np.broadcast_to(thermogram.uncertainty_k, scene.pixels.shape)
    return Suspect(
        equipment=peak.equipment_id,
        heating="voltage" if by_voltage else "current",
        part="unknown" if peak.part == "insulation" and not by_voltage else peak.part,
        pattern="local_spot" if by_voltage else "hot_spot",
        x=peak.x,
        y=peak.y,
        max_c=scene.celsius_at(peak.x, peak.y),
        reference=reference,
        score=score_of(spot.margin),
        uncertainty_k=round(float(np.nanmax([0, *uncertainty_k[[peak.y, reference.y], [peak.x, reference.x]]])), 2),
        clipped=scene.saturated is not None and bool(scene.saturated[peak.y, peak.x]),
        twins=tuple(twin.equipment.id for twin in layout.twins_of(peak.host)) if peak.host else (),
    )
