"""Examine one image: its ambient, its suspects of both kinds of heating, and what limited the judgement."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

import numpy as np

from thermovolt.heating import doubts
from thermovolt.heating.ambient import estimate_ambient
from thermovolt.heating.columns.examiner import ColumnExaminer
from thermovolt.heating.hot_spots import MIN_RISE_K, HotSpot, is_past_limit, is_sun, one_for_each_fault, score_of, weigh
from thermovolt.heating.layout import Layout
from thermovolt.heating.peaks import find_peaks, heated_by
from thermovolt.heating.ranker import Ranker, shipped_ranker
from thermovolt.heating.references import Referee
from thermovolt.heating.scene import Scene
from thermovolt.records.equipment import Equipment
from thermovolt.records.measurement import Ambient, Doubt, Measurement, Reference, Suspect
from thermovolt.records.thermogram import Thermogram

_PLAIN_ON_INSULATION_K = 8.0
"""Smaller spots on insulation are left to the column examiner, which knows sheds, caps and sun."""
_LOADED_RISE_K = 15.0


@dataclass(frozen=True, eq=False)
class HotSpotFindings:
    scene: Scene
    ambient: Ambient | None
    found: Sequence[tuple[HotSpot, Suspect]]
    doubts: tuple[Doubt, ...]

    @property
    def suspects(self) -> tuple[Suspect, ...]:
        return tuple(suspect for _, suspect in self.found)

    def explains(self, other: Suspect) -> bool:
        """Whether a suspect on a column is one of these hot spots seen again."""
        heated = heated_by([spot.peak for spot, _ in self.found], self.scene)
        same_unit = any(own.heating == "voltage" and own.equipment == other.equipment for own in self.suspects)
        return same_unit or bool(heated[self.scene.cell_of(other.x, other.y)])


def examine(
    thermogram: Thermogram, equipment: Sequence[Equipment], columns: ColumnExaminer, ranker: Ranker | None = None
) -> Measurement:
    """Measure all that grading needs. `file` is left for the caller to fill."""
    hot = find_hot_spots(thermogram, equipment, ranker)
    on_columns = columns.examine(thermogram, equipment, hot.suspects)
    suspects = [*hot.suspects, *(suspect for suspect in on_columns.suspects if not hot.explains(suspect))]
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
    compared = [(spot, referee.reference(spot.peak)) for spot in spots]
    healthy = {reference.equipment for _, reference in compared if reference.basis == "twin"}
    found = [
        (spot, _suspect(spot, reference, thermogram, scene, layout))
        for spot, reference in compared
        if _stands_out(spot, reference, scene, healthy)
    ]
    limits = list(doubts.image_doubts(thermogram, scene, layout, [spot.peak for spot, _ in found]))
    if any(is_sun(peak, scene) for peak in peaks):
        limits.append(doubts.SUN)
    return HotSpotFindings(scene, ambient, found, tuple(limits))


def _stands_out(spot: HotSpot, reference: Reference, scene: Scene, healthy: Set[int | None]) -> bool:
    """`healthy` holds the units that serve as some hot spot's twin."""
    peak = spot.peak
    # Twins that are equally warm are left to the standards, some of which limit the rise itself.
    is_loaded = scene.has_temperatures and peak.value - scene.levels.usual >= _LOADED_RISE_K
    if is_past_limit(peak, scene) or (is_loaded and reference.basis == "twin"):
        return True
    if not spot.is_plain and reference.basis != "twin" and peak.host and peak.host.equipment.id in healthy:
        return False
    on_insulation = peak.part == "insulation" and scene.has_temperatures
    difference_k = peak.value - scene.value_at(reference.x, reference.y)
    return difference_k >= (_PLAIN_ON_INSULATION_K if on_insulation else MIN_RISE_K)


def _suspect(spot: HotSpot, reference: Reference, thermogram: Thermogram, scene: Scene, layout: Layout) -> Suspect:
    peak = spot.peak
    # The rules for insulation know no absolute limit, so anything past one is graded as a hot spot.
    by_voltage = peak.part == "insulation" and not is_past_limit(peak, scene)
    uncertainty_k = np.broadcast_to(thermogram.uncertainty_k, scene.pixels.shape)
    return Suspect(
        equipment=peak.host and peak.host.equipment.id,
        heating="voltage" if by_voltage else "current",
        part="unknown" if peak.part == "insulation" and not by_voltage else peak.part,
        pattern="local_spot" if by_voltage else "hot_spot",
        x=peak.x,
        y=peak.y,
        max_c=scene.celsius_at(peak.x, peak.y),
        reference=reference,
        score=score_of(spot.margin),
        uncertainty_k=round(float(np.nanmax([0, *uncertainty_k[[peak.y, reference.y], [peak.x, reference.x]]])), 2),
        clipped=thermogram.clipping is not None and bool(thermogram.clipping[peak.y, peak.x] > 0),
        twins=tuple(twin.equipment.id for twin in layout.twins_of(peak.host)) if peak.host else (),
    )
