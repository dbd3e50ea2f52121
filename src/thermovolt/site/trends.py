"""The readings of taught parts, and the findings that only a part's own past or own limits can give."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter
from statistics import median

import numpy as np

from thermovolt.equipment.segmenter import trusted
from thermovolt.grading.projections import LOAD_EXPONENTS, MIN_LOAD_SHARE
from thermovolt.heating.parts import current_part
from thermovolt.heating.shapes import Unit
from thermovolt.messages import message
from thermovolt.records.equipment import Equipment
from thermovolt.records.inspection import SEVERITY_RANK, Finding, Inspection
from thermovolt.records.measurement import Basis, Measurement, Reference, Suspect
from thermovolt.records.views import Limits, Recognition, View
from thermovolt.records.visits import Figures, PartReading
from thermovolt.site.following import load_factors, load_ratio

FEWEST_PAST, MOST_PAST = 3, 200
_LEAST_DEPARTURE_K = 5.0
_IN_SUN = 2.0
"""Times as much by day."""
_SCATTERS = 4.0
_USUAL_PERCENTILE = 90
_UNKNOWN_LOAD_SHARE = 0.5
"""Of a part's usual rise: what a load that nobody gave may add."""
_SCORE = 0.6
_OWN = ("own_past", "own_limit")
_TREND_EXPONENT = sum(LOAD_EXPONENTS) / 2


def read_parts(
    inspection: Inspection, time: datetime, survey: str = "", recognition: Recognition | None = None
) -> dict[int, PartReading]:
    """By the ids of the taught parts that have temperatures."""
    units = [Unit(item) for item in trusted(inspection.equipment) if item.max_c is not None]
    ambient, context, readings = inspection.ambient, inspection.context, {}
    for unit in units:
        item = unit.equipment
        if item.taught_part is None or item.max_c is None:
            continue
        twins_c = [other.equipment.max_c or 0.0 for other in units if other is not unit and unit.is_like(other)]
        readings[item.taught_part] = PartReading(
            time=time,
            survey=survey,
            max_c=item.max_c,
            rise_k=round(item.max_c - ambient.celsius, 2) if ambient else None,
            difference_k=round(item.max_c - min(twins_c), 2) if twins_c else None,
            backdrop_c=recognition.backdrop_c if recognition and not (ambient and ambient.origin == "user") else None,
            load_a=context.load_a,
            load_pct=context.load_of_rating_pct,
            severity=next((found.severity for found in inspection.findings if found.equipment == item.id), None),
        )
    return readings


def usable_load_ratio(before: Figures, now: Figures) -> float | None:
    """None if a load is unknown, or the two are too far apart to bring a figure from one to the other."""
    ratio = load_ratio(before, now)
    return ratio if ratio is not None and MIN_LOAD_SHARE <= ratio <= 1 / MIN_LOAD_SHARE else None


def at_load_of(reading: PartReading, latest: Figures) -> PartReading | None:
    """A current-carrying part's reading as it would be at another load; None if that cannot be told."""
    if (ratio := usable_load_ratio(reading, latest)) is None:
        return None
    figures = {"rise_k": reading.rise_k, "difference_k": reading.difference_k}
    return reading.model_copy(update={name: k and k * ratio**_TREND_EXPONENT for name, k in figures.items()})


def carries_current(kind: str) -> bool:
    """Whether its heat goes with the load."""
    return kind not in ("arrester", "voltage_transformer", "post_insulator", "insulator_string", "capacitor")


@dataclass(frozen=True)
class OwnStandards:
    """Judges the taught parts of one graded image."""

    view: View
    inspection: Inspection
    measurement: Measurement
    past_of: Callable[[int], Sequence[PartReading]]
    """A part's earliest readings."""

    def suspects(self) -> list[Suspect]:
        """On the parts that have no finding yet."""
        readings = read_parts(self.inspection, datetime.min, "", self.measurement.recognition)
        items = {item.taught_part: item for item in self.inspection.equipment}
        departures = {part: self._departure(items[part], now) for part, now in readings.items()}
        suspects = []
        for part, now in readings.items():
            if self._is_explained(items[part]):
                continue
            if passed := self._passed_limit(part, now):
                suspects.append(
                    self._suspect(
                        items[part], passed[1], message("its own limit, {limit}", limit=passed[0]), "own_limit"
                    )
                )
            elif (departure := departures[part]) and departure.over_usual_k - _common_k(
                departures, part
            ) >= departure.least_k:
                why = message(
                    "what this part would read, by its own {readings} earlier readings", readings=departure.readings
                )
                suspects.append(self._suspect(items[part], departure.over_usual_k, why, "own_past"))
        return suspects

    def held_to_limits(self, graded: Inspection) -> Inspection:
        """With each finding on a part that is past its own limit at least as grave as the limit says."""
        readings = read_parts(graded, datetime.min)
        parts = {item.id: item.taught_part for item in graded.equipment}

        def held(finding: Finding) -> Finding:
            part = parts.get(finding.equipment or -1)
            passed = part is not None and part in readings and self._passed_limit(part, readings[part])
            if not passed or (finding.review and finding.review.decision == "regraded"):
                return finding
            update: dict[str, object] = {
                "notes": (*finding.notes, message("It is past its own limit, {limit}.", limit=passed[0]))
            }
            if SEVERITY_RANK[passed[2].severity] > SEVERITY_RANK[finding.severity]:
                action = message("Act as the site requires when this limit is passed.")
                update |= {"severity": passed[2].severity, "severity_range": None, "action": action}
            return finding.model_copy(update=update)

        findings = sorted(map(held, graded.findings), key=lambda finding: finding.urgency, reverse=True)
        return graded.model_copy(update={"findings": tuple(findings)})

    def _is_explained(self, item: Equipment) -> bool:
        """It has a finding, or the heat of one reaches into its outline."""
        unit = Unit(item)
        near_px = max(unit.axis.width_px, 4)
        # One that a reviewer upheld, and that only this class can find again, must be found again.
        findings = (
            found
            for found in (*self.inspection.findings, *self.inspection.dismissed)
            if found.reference.basis not in _OWN
        )
        return any(
            item.id in (found.equipment, found.holder) or unit.depth_px((found.x, found.y)) > -near_px
            for found in findings
        )

    def _passed_limit(self, number: int, now: PartReading) -> tuple[str, float, Limits] | None:
        """The limit in words, and by how much it is passed."""
        part = self.view.part(number)
        if part is None or (limits := part.limits) is None:
            return None
        figures: tuple[tuple[float | None, float | None, Callable[[float], str]], ...] = (
            (limits.max_c, now.max_c, lambda limit: message("{limit:g} °C", limit=limit)),
            (limits.rise_k, now.rise_k, lambda limit: message("a rise of {limit:g} K", limit=limit)),
            (limits.difference_k, now.difference_k, lambda limit: message("{limit:g} K over its twins", limit=limit)),
        )
        for limit, value, words in figures:
            if limit is not None and value is not None and value > limit:
                return words(limit), value - limit, limits
        return None

    def _departure(self, item: Equipment, now: PartReading) -> "_Departure | None":
        assert item.taught_part is not None
        past = list(_comparable(self.past_of(item.taught_part), now, carries_current(item.kind)))
        by_backdrop = all(each.backdrop_c is not None for each in (now, *(reading for reading, _ in past)))
        heat_of = _over_backdrop if by_backdrop else attrgetter("rise_k")
        if (heat := _Growth.of(heat_of, past, now)) is None:
            return None
        own = (each.uncertainty_k for each in self.measurement.readings if each.equipment == item.id)
        least_k = max(
            _LEAST_DEPARTURE_K * (_IN_SUN if self.measurement.daylight else 1),
            _SCATTERS * heat.scatter_k,
            _UNKNOWN_LOAD_SHARE * heat.usual_k * (now.load_a is None and now.load_pct is None),
            2 * max(own, default=0),
        )
        # A backdrop that has only cooled, as a wall does at night, makes no part warmer.
        unloaded = [(reading, 1.0) for reading, _ in past]
        witnesses = _Growth.of(attrgetter("rise_k"), past, now), _Growth.of(attrgetter("max_c"), unloaded, now)
        over_twins = _Growth.of(attrgetter("difference_k"), past, now)
        is_borne_out = any(each and each.over_usual_k >= least_k / 2 for each in witnesses)
        is_alone = over_twins is None or over_twins.over_usual_k >= least_k / 2
        return _Departure(heat.over_usual_k, least_k if is_borne_out and is_alone else math.inf, len(past))

    def _suspect(self, item: Equipment, excess_k: float, why: str, basis: Basis) -> Suspect:
        assert item.hottest
        assert item.max_c is not None
        (x, y), is_current = item.hottest, carries_current(item.kind)
        return Suspect(
            equipment=item.id,
            heating="current" if is_current else "voltage",
            part=current_part(item.kind, None) if is_current else "insulation",
            pattern="hot_spot" if is_current else "local_spot",
            x=x,
            y=y,
            max_c=item.max_c,
            reference=Reference(
                celsius=round(item.max_c - excess_k, 2), x=x, y=y, basis=basis, why=why, equipment=item.id
            ),
            score=_SCORE,
        )


@dataclass(frozen=True)
class _Growth:
    """One figure of a part, against its past."""

    usual_k: float
    over_usual_k: float
    scatter_k: float

    @classmethod
    def of(
        cls, figure: Callable[[PartReading], float | None], past: Sequence[tuple[PartReading, float]], now: PartReading
    ) -> "_Growth | None":
        # What lies below zero is sky or shade, and no load changes it.
        values = [k + max(k, 0) * (factor - 1) for reading, factor in past if (k := figure(reading)) is not None]
        if len(values) < FEWEST_PAST or (today := figure(now)) is None:
            return None
        # The older half sets what is usual, so that a slow climb cannot drag it along.
        usual_k = float(np.percentile(values[: max(len(values) // 2, FEWEST_PAST)], _USUAL_PERCENTILE))
        return cls(usual_k, today - usual_k, float(np.median(np.abs(np.diff(values)))))


@dataclass(frozen=True)
class _Departure:
    over_usual_k: float
    least_k: float
    """That would be a finding."""
    readings: int


def _over_backdrop(reading: PartReading) -> float | None:
    return None if reading.max_c is None or reading.backdrop_c is None else reading.max_c - reading.backdrop_c


def _common_k(departures: Mapping[int, _Departure | None], part: int) -> float:
    """How much the other parts have warmed too: by sun, by load or by an ambient that is wrong."""
    others_k = [each.over_usual_k for number, each in departures.items() if each and number != part]
    return max(median(others_k), 0) if others_k else 0.0


def _comparable(past: Sequence[PartReading], now: PartReading, with_load: bool) -> Iterator[tuple[PartReading, float]]:
    """Each sound reading, with the most that today's load would multiply its heat by."""
    for reading in past:
        ratio = load_ratio(reading, now) if with_load else None
        if reading.severity is None and (ratio is None or MIN_LOAD_SHARE <= ratio <= 1 / MIN_LOAD_SHARE):
            yield reading, max(load_factors(ratio or 1))
