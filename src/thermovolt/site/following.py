"""Following a fault from one image of a view to another. History, defects and alarms all go by this."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from thermovolt.grading.projections import LOAD_EXPONENTS, MIN_LOAD_SHARE
from thermovolt.heating.shapes import Unit
from thermovolt.messages import message
from thermovolt.records.base import FloatArray, Point
from thermovolt.records.equipment import family_of
from thermovolt.records.inspection import Change, Fate, Finding, Inspection
from thermovolt.records.measurement import Measurement
from thermovolt.records.views import Placement
from thermovolt.records.visits import Figures, Peak, Spot
from thermovolt.site.matching.sketch import Sketch

_REACH = 0.025
"""Of the image's diagonal: how far a fault's hottest point may wander, once the view is placed."""
_BORDER_PX = 2.0
# Weather and aim move a fault's temperature, so only a clear change counts.
_CLEAR_CHANGE_SHARE = 0.25
_CLEAR_CHANGE_K = {"current": 3.0, "voltage": 0.5}
_SAME_LOAD = 0.9
_LEAST_LOAD_RATIO = 0.5
_COOL_SHARE, _COOL_K = 0.5, (2.0, 10.0)
"""A place is cool once it stands over its reference by less than this share of the fault, within these bounds."""
_REFERENCE_DRIFT_K = 10.0
"""A reference may warm by this more than the air before it is taken to be hot itself."""
_FAINTEST_CHECK_K = 3.0


def fault_id(survey_id: str, image: int, finding: Finding) -> str:
    return f"{survey_id}/{image}/{finding.id}"


@dataclass(frozen=True, eq=False)
class Look:
    """A graded image, with a view placed in it."""

    inspection: Inspection
    placement: Placement
    measurement: Measurement | None = None
    sketch: Sketch | None = None

    def spots(self, survey_id: str, image: int) -> tuple[Spot, ...]:
        """One for each finding."""
        return tuple(self._spot(found, fault_id(survey_id, image, found)) for found in self.inspection.findings)

    def pair(self, earlier: Sequence[Spot], now: Sequence[Spot]) -> dict[int, int]:
        """For each index of `now` that has one, the index of the same fault earlier. The nearest pair first."""
        pairs: dict[int, int] = {}
        for _, index, old in sorted(self._possible_pairs(earlier, now)):
            if index not in pairs and old not in pairs.values():
                pairs[index] = old
        return pairs

    def sound_peaks(self) -> tuple[Peak, ...]:
        """The warm points that are no findings."""
        ambient, findings = self.inspection.ambient, self.inspection.findings
        return tuple(
            Peak(
                at=self.placement.to_view((each.x, each.y)),
                max_c=each.value,
                rise_k=round(each.value - ambient.celsius, 2) if ambient else None,
            )
            for each in (self.measurement.readings if self.measurement else ())
            if all(math.dist((each.x, each.y), (found.x, found.y)) > self._reach_px for found in findings)
        )

    def near(self, spot: Spot, peaks: Sequence[Peak]) -> list[Peak]:
        at = self.placement.to_image(spot.at)
        return [peak for peak in peaks if math.dist(self.placement.to_image(peak.at), at) <= self._reach_px]

    def sees(self, spot: Spot) -> bool:
        if not self.placement.frames(spot.at, _BORDER_PX):
            return False
        family = family_of(spot.kind or "")
        return self.placement.agrees_at(spot.at) or any(unit.equipment.family == family for unit in self._at(spot))

    def fate(self, spot: Spot) -> Fate:
        """Of an earlier fault that is no finding here. It is repaired only if seen, judged, loaded and cool."""
        if not self.sees(spot):
            return "not_seen"
        if spot.heating == "current" and not _is_loaded_enough(spot, self._load):
            return "low_load"
        if not self.inspection.conclusive or (spot.heating == "voltage" and not self._would_show(spot)):
            return "not_judged"
        return "repaired" if self._is_cool(spot) else "still_warm"

    @cached_property
    def _load(self) -> Figures:
        return Figures(load_a=self.inspection.context.load_a, load_pct=self.inspection.context.load_of_rating_pct)

    @cached_property
    def _reach_px(self) -> float:
        return _REACH * math.hypot(*self.placement.size)

    @cached_property
    def _units(self) -> dict[int | None, Unit]:
        return {item.id: Unit(item) for item in self.inspection.equipment if item.outline}

    @cached_property
    def _celsius(self) -> FloatArray | None:
        celsius = self.sketch.celsius() if self.sketch else None
        # Beside a far hotter fault, JPEG's ripples on the warmest tones would read as many kelvin.
        return None if celsius is None else np.asarray(cv2.medianBlur(celsius, 5), np.float32)

    def _spot(self, finding: Finding, fault: str) -> Spot:
        unit, reference, to_view = self._units.get(finding.equipment), finding.reference, self.placement.to_view
        return Spot(
            **finding.model_dump(include={"heating", "part", "kind", "severity", "max_c", "rise_k", "difference_k"}),
            **self._load.model_dump(include={"load_a", "load_pct"}),
            kind_sure=not finding.likely_kinds,
            clipped=finding.clipped,
            estimated=self.inspection.source == "colour_bar",
            fault=fault,
            finding=finding.id,
            basis=reference.basis,
            at=to_view((finding.x, finding.y)),
            reference_at=None
            if reference.file or (reference.x, reference.y) == (finding.x, finding.y)
            else to_view((reference.x, reference.y)),
            extent=tuple(map(to_view, unit.axis.corners())) if unit and finding.heating == "voltage" else (),
            taught_part=unit.equipment.taught_part if unit else None,
        )

    def _possible_pairs(self, earlier: Sequence[Spot], now: Sequence[Spot]) -> Iterator[tuple[float, int, int]]:
        """By place and never by kind, which the network may change its mind about."""
        for old, before in enumerate(earlier):
            for index, spot in enumerate(now):
                distance_px = math.dist(*map(self.placement.to_image, (before.at, spot.at)))
                parts = {before.taught_part, spot.taught_part}
                are_others = len(parts) == 2 and None not in parts
                is_one_joint = len(parts) == 1 and None not in parts and spot.kind == "joint"
                is_one_unit = _holds(before.extent, spot.at) and _holds(spot.extent, before.at)
                if distance_px <= self._reach_px / (3 if are_others else 1) or is_one_joint or is_one_unit:
                    yield distance_px, index, old

    def _at(self, spot: Spot) -> list[Unit]:
        point = self.placement.to_image(spot.at)
        return [unit for unit in self._units.values() if unit.depth_px(point, _BORDER_PX) >= -_BORDER_PX]

    def _would_show(self, spot: Spot) -> bool:
        """Whether the insulation there was examined closely enough."""
        size_k = max(abs(spot.difference_k or 0) / _COOL_SHARE, _FAINTEST_CHECK_K)
        smallest = (
            unit.equipment.smallest_visible_fault_k for unit in self._at(spot) if unit.equipment.family == "column"
        )
        is_column = any(unit.equipment.family == "column" for unit in self._at(spot))
        return any(each is not None and each <= size_k for each in smallest) or (
            not is_column and spot.kind == "capacitor"
        )

    def _is_cool(self, spot: Spot) -> bool:
        """A finding may vanish while the heat stays: when its twins grow as hot, or its outline is lost."""
        here_c = self._warmest_c(spot.at)
        if here_c is None or spot.max_c is None or spot.difference_k is None or spot.difference_k < 0:
            return here_c is not None
        ambient = self.inspection.ambient
        warming_k = ambient.celsius - (spot.max_c - spot.rise_k) if ambient and spot.rise_k is not None else 0
        usual_c = spot.max_c - spot.difference_k + warming_k
        beside_c = self._warmest_c(spot.reference_at) if spot.reference_at else None
        reference_c = usual_c if beside_c is None else min(beside_c, usual_c + _REFERENCE_DRIFT_K)
        return here_c - reference_c < float(np.clip(_COOL_SHARE * spot.difference_k, *_COOL_K))

    def _warmest_c(self, point: Point) -> float | None:
        """Near a point of the view. The sketch smooths small peaks, which the readings hold."""
        if self._celsius is None or not self.placement.frames(point):
            return None
        at, reach_px = self.placement.to_image(point), self._reach_px / 2
        scale = self._celsius.shape[1] / self.placement.size[0]
        columns, rows = (
            slice(max(int((each - reach_px) * scale), 0), int((each + reach_px) * scale) + 2) for each in at
        )
        readings = self.measurement.readings if self.measurement else ()
        peaks_c = (each.value for each in readings if math.dist((each.x, each.y), at) <= reach_px)
        return max([float(self._celsius[rows, columns].max(initial=-np.inf)), *peaks_c])


def compare(before: Spot, now: Spot) -> tuple[Change | None, str | None]:
    """How a fault has changed at equal load, or None if that cannot be told; and what the reader should know."""
    if before.difference_k is None or now.difference_k is None:
        return None, message("It cannot be compared with last time, for want of temperatures.")
    is_current = "voltage" not in (before.heating, now.heating)
    ratio = load_ratio(before, now) if is_current else 1.0
    figures = [(abs(before.difference_k), abs(now.difference_k))]
    # Another reference changes the difference and another ambient the rise, so the two must agree.
    if is_current and before.rise_k is not None and now.rise_k is not None:
        figures = [*(figures if before.basis == now.basis else ()), (before.rise_k, now.rise_k)]

    def change_by(factors: Sequence[float]) -> Change:
        changes = {_change(old_k, new_k, factors, _CLEAR_CHANGE_K[now.heating]) for old_k, new_k in figures}
        return changes.pop() if len(changes) == 1 else "unchanged"

    as_measured = change_by([1.0])
    if ratio is None:
        if not any(map(_has_load, (before, now))):
            return as_measured, message("Neither load is known, so the two are compared as measured.")
        if as_measured == "worse":
            return "worse", message("Only one of the two loads is known, so the load may account for this.")
        return None, message("It cannot be compared with last time, since only one of the two loads is known.")
    if _SAME_LOAD <= ratio <= 1 / _SAME_LOAD:
        return as_measured, None
    if _is_too_low(before) or _is_too_low(now) or not _LEAST_LOAD_RATIO**2 <= ratio <= _LEAST_LOAD_RATIO**-2:
        if ratio < 1 and as_measured == "worse":
            return "worse", message("It is hotter although the load is lower.")
        return None, message("It cannot be compared with last time, since one of the loads is too low.")
    low_k, high_k = sorted(abs(before.difference_k) * factor for factor in load_factors(ratio))
    return change_by(load_factors(ratio)), message(
        "At today’s load, last time’s difference would be {low_k:.0f} to {high_k:.0f} K.", low_k=low_k, high_k=high_k
    )


def load_ratio(before: Figures, now: Figures) -> float | None:
    for old, new in ((before.load_a, now.load_a), (before.load_pct, now.load_pct)):
        if old is not None and new is not None:
            return new / old if old else math.inf if new else 1.0
    return None


def load_factors(ratio: float) -> list[float]:
    """By how much current heating may grow when the load grows by `ratio`."""
    return [ratio**exponent for exponent in LOAD_EXPONENTS]


def _change(before_k: float, now_k: float, factors: Sequence[float], least_k: float) -> Change:
    low_k, high_k = before_k * min(factors), before_k * max(factors)
    if now_k - high_k >= max(least_k, _CLEAR_CHANGE_SHARE * high_k):
        return "worse"
    return "better" if low_k - now_k >= max(least_k, _CLEAR_CHANGE_SHARE * low_k) else "unchanged"


def _has_load(figures: Figures) -> bool:
    return figures.load_a is not None or figures.load_pct is not None


def _is_too_low(figures: Figures) -> bool:
    return figures.load_pct is not None and figures.load_pct < 100 * MIN_LOAD_SHARE


def _is_loaded_enough(fault: Spot, now: Figures) -> bool:
    """Whether the fault would have shown. Where no load was ever given, they are taken to be equal."""
    if (ratio := load_ratio(fault, now)) is None:
        return not _is_too_low(now) and (now.load_pct is not None or not _has_load(fault))
    would_be_k = abs(fault.difference_k or 0) * min(load_factors(min(ratio, 1)))
    return ratio >= _SAME_LOAD or (not _is_too_low(now) and ratio >= _LEAST_LOAD_RATIO and would_be_k >= _COOL_K[1] / 2)


def _holds(corners: Sequence[Point], point: Point) -> bool:
    return bool(corners) and cv2.pointPolygonTest(np.array(corners, np.float32), point, measureDist=True) >= -_BORDER_PX
