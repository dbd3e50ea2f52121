"""Comparing matching points of like columns, from their stored profiles alone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from thermovolt.heating.columns.patches import middle_value
from thermovolt.heating.columns.patterns import SMALLEST_FAULT_K, Sighting, name_pattern, score_of
from thermovolt.heating.columns.profiles import (
    ALONG,
    INSULATION,
    neighbourhoods,
    run_around,
    step_at,
    steps_within,
    temperatures,
)
from thermovolt.records.base import FloatArray
from thermovolt.records.equipment import Equipment, Profile
from thermovolt.records.measurement import Measurement, Reference, Suspect

_UNEVENNESS_FACTOR = 3.0
_DISAGREEMENT_FACTOR = 5.0
_RESOLVED_PX = 64
"""On a shorter column the pixels mix with the background, which differs between units."""
_LONE_TWIN_FACTOR = 3.0
"""With one twin, nothing shows how far healthy units differ in this scene."""
_DRIFT_K = 0.4
"""A camera's reading of one surface wanders by about this between shots."""
_EVIDENCE_PER_DOUBLING = 4.0
_WARM_CAP_FACTOR = 1.5
_PRECISE_K = 0.6
_FEWEST_MATCHED_STEPS = 12


@dataclass(frozen=True, eq=False)
class Comparison:
    """One column's profile against those of its twins."""

    own: Profile
    twins: Sequence[Profile]
    drift_k: float = 0.0

    def along_twin(self, index: int, along: float) -> float:
        """The matching place on a twin. Columns that lie level may have been traced from opposite ends."""
        own, twin = (complex(*profile.end) - complex(*profile.start) for profile in (self.own, self.twins[index]))
        return along if (own * twin.conjugate()).real >= 0 else 1 - along

    @cached_property
    def own_c(self) -> FloatArray:
        return _steadied(temperatures(self.own))

    @cached_property
    def twins_c(self) -> FloatArray:
        """(twins, steps), each in the direction of the column itself."""
        profiles = [temperatures(twin)[:: -1 if self.along_twin(i, 0) else 1] for i, twin in enumerate(self.twins)]
        return _steadied(np.array(profiles))

    @cached_property
    def departure_k(self) -> FloatArray:
        """How far each step lies above all its twins, or, if negative, below them all; 0 where unknown."""
        # Outlines of twins do not start at quite the same place, so a step is compared with its match's neighbours too.
        nearby_c = neighbourhoods(self.twins_c).reshape(-1, len(self.own_c))
        nearest_c = np.clip(self.own_c, np.fmin.reduce(nearby_c), np.fmax.reduce(nearby_c))
        return np.nan_to_num(self.own_c - nearest_c)

    @cached_property
    def resolution_k(self) -> float:
        """The smallest difference that stands out from what healthy units show in this scene."""
        matched = INSULATION & np.isfinite(self.own_c) & np.isfinite(self.twins_c).all(axis=0)
        if matched.sum() < _FEWEST_MATCHED_STEPS:
            return math.inf
        profiles = [self.own, *self.twins]
        unevenness_k = _UNEVENNESS_FACTOR * float(np.mean([profile.unevenness_k for profile in profiles]))
        disagreement_k = _DISAGREEMENT_FACTOR * float(np.ptp(self.twins_c[:, matched], axis=0).mean())
        scatter_k = math.hypot(unevenness_k, disagreement_k, self.drift_k)
        scatter_k *= _LONE_TWIN_FACTOR if len(self.twins) == 1 else 1
        shortness = max(_RESOLVED_PX / max(self.own.length_px, 1), 1)
        return max(max(scatter_k, SMALLEST_FAULT_K) * shortness**2, *(profile.uncertainty_k for profile in profiles))

    def sighting(self) -> Sighting | None:
        """Where the column is warmest against its twins, unless that is only the skirt of a warm cap. The evidence is
        0 at the resolution.
        """
        step = int(np.where(INSULATION, self.departure_k, 0).argmax())
        excess_k = float(self.departure_k[step])
        if not INSULATION[step] or excess_k <= 0 or math.isinf(self.resolution_k):
            return None
        top, bottom = run_around(self.departure_k > excess_k / 2, step)
        if self.departure_k[(top < ALONG) & (bottom > ALONG)].max() > _WARM_CAP_FACTOR * excess_k:
            return None
        evidence = _EVIDENCE_PER_DOUBLING * math.log2(excess_k / self.resolution_k)
        return Sighting(excess_k, float(ALONG[step]), (top, bottom), evidence)

    @property
    def is_precise(self) -> bool:
        """The scene is so even that the twins alone show a local fault."""
        return len(self.twins) > 1 and self.resolution_k <= _PRECISE_K

    def suffices_for(self, sighting: Sighting) -> bool:
        """Whether a sighting stands with no other evidence."""
        is_fair = len(self.twins) > 1 or self.resolution_k <= _PRECISE_K * _LONE_TWIN_FACTOR
        return self.is_precise or (is_fair and sighting.covers_unit)

    def closest_twin(self, along: float) -> int | None:
        """The twin that differs least at a place, which overstates a fault least; None if none shows that place."""
        step = step_at(along)
        gaps_k = np.abs(self.twins_c[:, step] - self.own_c[step])
        return int(np.nanargmin(gaps_k)) if np.isfinite(gaps_k).any() else None

    def offset_k(self, index: int, extent: tuple[float, float]) -> float:
        """How much warmer than a twin the column is away from a fault; infinite if too little else shows."""
        gaps_k = (self.own_c - self.twins_c[index])[INSULATION & ~steps_within(extent)]
        gaps_k = gaps_k[np.isfinite(gaps_k)]
        return middle_value(gaps_k) if gaps_k.size else math.inf


def _steadied(profile_c: FloatArray) -> FloatArray:
    """The mean of three steps, which evens out sheds and noise."""
    steadied: FloatArray = neighbourhoods(profile_c).sum(axis=-2) / 3
    return steadied


def suspects_across_frames(measurement: Measurement, others: Sequence[Measurement]) -> tuple[Suspect, ...]:
    """Further voltage suspects of an image, from like units in other images of its bay and round.

    Each image's largest column is taken as its subject; the rest may belong to any phase or bay.
    """
    subject = _subject(measurement)
    if subject is None or subject.profile is None or _is_suspect(subject, measurement):
        return ()
    twins = [
        (other, twin, twin.profile)
        for other in others
        if (twin := _subject(other)) and twin.profile and twin.kind == subject.kind and not _is_suspect(twin, other)
    ]
    if not twins:
        return ()
    comparison = Comparison(subject.profile, [profile for _, _, profile in twins], _DRIFT_K)
    sighting = comparison.sighting()
    if sighting is None or sighting.evidence < 0 or (index := comparison.closest_twin(sighting.along)) is None:
        return ()
    other, twin, profile = twins[index]
    step = step_at(sighting.along)
    x, y = subject.profile.point(sighting.along)
    twin_x, twin_y = profile.point(comparison.along_twin(index, sighting.along))
    reference = Reference(
        celsius=round(float(comparison.twins_c[index, step]), 2),
        x=round(twin_x),
        y=round(twin_y),
        basis="twin",
        why="the same place on a like unit in another image of the bay",
        equipment=twin.id,
        file=other.file,
        frame=other.frame,
    )
    suspect = Suspect(
        equipment=subject.id,
        heating="voltage",
        part="insulation",
        pattern=name_pattern(sighting, subject.kind, comparison.own_c),
        x=round(x),
        y=round(y),
        max_c=round(float(comparison.own_c[step]), 2),
        reference=reference,
        score=score_of(sighting.evidence),
        uncertainty_k=max(subject.profile.uncertainty_k, profile.uncertainty_k),
    )
    return (suspect,)


def _subject(measurement: Measurement) -> Equipment | None:
    lengths = {item.profile.length_px: item for item in measurement.equipment if item.profile}
    return lengths[max(lengths)] if lengths else None


def _is_suspect(column: Equipment, measurement: Measurement) -> bool:
    return any(suspect.equipment == column.id for suspect in measurement.suspects)
