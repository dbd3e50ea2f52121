"""The one comparison of like parts, within an image and across the images of a bay. It needs no pixels."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property

from thermovolt.equipment.segmenter import trusted
from thermovolt.heating.columns.insulation import PLAIN_UNEVENNESS_K
from thermovolt.heating.model import DiagnosisModel, Signs, score_of, shipped_model, squashed
from thermovolt.heating.parts import current_part, with_stated_kind
from thermovolt.heating.shapes import Unit, main_subject
from thermovolt.messages import message
from thermovolt.records.context import Context
from thermovolt.records.equipment import Equipment
from thermovolt.records.measurement import Ambient, Heating, Measurement, Part, Reading

HEALTHY_EXCESS_K = 5.0
"""How much warmer than its surroundings a healthy loaded part is taken to run, at most."""
_SAME_PLACE = 1 / 3
"""Of a unit's length."""
_COMPARED = ("hot_spot", "whole_unit")
"""A warm or cold band is judged against the rest of its own unit."""
_BALANCED_SHARE = 0.2
"""Of how far a part stands above its own conductor."""
_MOST_BALANCED_K = 30.0
"""No load heats sound joints further above their conductors."""
_MOST_LEVEL_K = 6.0
"""A larger difference between two columns is no surer a fault: sun and vignetting make those too."""
_HEAD_SHARE = 0.6
_MAX_GAP = timedelta(hours=2)
_MAX_LOAD_RATIO = 1.25
_NEIGHBOURS = 12
"""Each image is compared with this many on either side of it in time, so a bay of any size takes linear time."""
_LEAST_SCATTER_K = 0.1
_WANDER_K = 0.4
"""A camera's reading of one surface wanders by about this between shots."""
_WEATHER_K_PER_HOUR = 2.0


@dataclass(frozen=True, eq=False)
class Place:
    """A reading, on its equipment and in its image."""

    shot: "Shot"
    reading: Reading
    host: Unit | None
    holder: Unit | None

    @cached_property
    def _along(self) -> float:
        unit = self.holder or self.host
        return min(max(unit.axis.place((self.reading.x, self.reading.y)), 0), 1) if unit and unit.is_long else 0.5

    @property
    def celsius(self) -> float | None:
        return None if self.shot.measurement.source == "relative" else self.reading.value

    @property
    def heating(self) -> Heating:
        is_can = self.host is not None and self.host.equipment.kind == "capacitor"
        return "current" if self.reading.aspect == "hot_spot" and not is_can else "voltage"

    @property
    def part(self) -> Part:
        return self.likely_parts[0]

    @cached_property
    def likely_parts(self) -> list[Part]:
        """One for each likely kind of its equipment, the likeliest first."""
        if self.heating == "voltage":
            return ["insulation"]
        host = self.host.equipment if self.host else None
        # Current enters a column at its head. What is warm at its foot is the tank or the frame.
        if host is None or (host.family == "column" and host.kind != "insulator_string" and self._along > _HEAD_SHARE):
            return ["unknown"]
        holder_kinds = self.holder.equipment.likely_kinds if self.holder else (None,)
        return [current_part(kind, holder_kind) for kind in host.likely_kinds for holder_kind in holder_kinds]

    @cached_property
    def sources(self) -> list["Place"]:
        """The hotter places whose heat reaches this one."""
        source = None if self.reading.warmed_by is None else self.shot.places[self.reading.warmed_by]
        return [source, *source.sources] if source else []

    def is_same_place(self, other: "Place") -> bool:
        """On like units: whether two points lie at the same end, and two joints on the same kind of apparatus."""
        unit, other_unit = self.holder or self.host, other.holder or other.host
        if not (unit and other_unit) or unit.kinds.isdisjoint(other_unit.kinds):
            return False
        along = other._along if unit.axis.alignment(other_unit.axis) >= 0 else 1 - other._along
        return self.reading.aspect == "whole_unit" or abs(self._along - along) <= _SAME_PLACE

    @cached_property
    def twins(self) -> list["Place"]:
        """The like parts in the same image."""
        return list(self.shot.like(self))

    @cached_property
    def score(self) -> float:
        return self.score_against(self.twins)

    @property
    def is_believed(self) -> bool:
        return self.score >= self.shot.model.reported_from

    def agrees_with(self, twins: Sequence["Place"]) -> bool:
        """Whether there are two twins or more, and even the coolest of them is about as warm."""
        values, above_k = [twin.reading.value for twin in twins if twin.reading.reads_true], self._above_beside_k
        if len(values) < 2 or above_k is None or above_k > _MOST_BALANCED_K:
            return False
        return self.reading.value - min(values) <= _BALANCED_SHARE * above_k

    @property
    def _above_beside_k(self) -> float | None:
        beside_c = self.reading.beside.celsius if self.reading.beside else None
        return None if beside_c is None else self.reading.value - beside_c

    def score_against(self, twins: Sequence["Place"]) -> float:
        weights = self.shot.model.log_odds[self.reading.aspect]
        signs = self.signs_against(twins)
        score = 0.0 if signs is None else score_of(self.reading.log_odds + weights.of(signs))
        return max(score, self.shot.model.reported_from) if self._is_plainly_above(twins) else score

    def _is_plainly_above(self, twins: Sequence["Place"]) -> bool:
        """A connection above two like parts or more, by more than health and their scatter allow, needs no model."""
        is_connection = self.host is not None and self.host.equipment.family == "connection"
        is_own_heat = self.reading.warmed_by is None and self.celsius is not None
        if not (is_connection and is_own_heat and sum(twin.reading.reads_true for twin in twins) > 1):
            return False
        above_k = self._above_k(twins)
        return min(above_k) >= HEALTHY_EXCESS_K + 2 * (max(above_k) - min(above_k))

    def _above_k(self, twins: Sequence["Place"]) -> list[float]:
        return [self.reading.value - twin.reading.value - self.shot.drift_k(twin.shot) for twin in twins]

    def signs_against(self, twins: Sequence["Place"]) -> Signs | None:
        """None where only a like part could show a fault, and none does."""
        twins = [twin for twin in twins if twin.reading.reads_true]
        if self.reading.aspect == "whole_unit":
            return self._signs_of_level(twins) if twins else None
        if self.reading.aspect != "hot_spot":
            return {}
        if not twins and self._above_beside_k is not None and self._above_beside_k < HEALTHY_EXCESS_K:
            return None
        return {"above_coolest_twin": squashed(max([0, *self._above_k(twins)])), "has_twins": float(bool(twins))}

    def _signs_of_level(self, twins: Sequence["Place"]) -> Signs | None:
        above_k = [self.reading.value - twin.reading.value for twin in twins]
        # A difference that is within the error of the readings says nothing.
        if min(above_k) <= max(place.reading.uncertainty_k for place in (self, *twins)) / 2:
            return None
        profiles = [place.host.equipment.profile for place in (self, *twins) if place.host]
        scatter_k = math.hypot(
            max((profile.unevenness_k for profile in profiles if profile), default=PLAIN_UNEVENNESS_K),
            max(above_k) - min(above_k),
            min(self.shot.wander_k(twin.shot) for twin in twins),
        )
        in_scatters = math.log(min(above_k) / scatter_k + 0.1)
        return {
            "above_coolest_twin": squashed(min(max(above_k), _MOST_LEVEL_K)),
            "has_two_twins": float(len(twins) > 1),
            "above_twins_in_scatters": in_scatters,
            "above_even_twins": min(max(in_scatters, 0), 2) * (len(twins) > 1) / (1 + (scatter_k / _WANDER_K) ** 2),
        }


@dataclass(frozen=True, eq=False)
class Shot:
    """A measured image with its context."""

    measurement: Measurement
    context: Context = field(default_factory=Context)
    model: DiagnosisModel = field(default_factory=shipped_model)
    _alike: dict[Unit, list[Unit]] = field(default_factory=dict, init=False, repr=False)
    """Its units that are like a unit, of this image or another, that was asked about."""

    @cached_property
    def equipment(self) -> tuple[Equipment, ...]:
        return with_stated_kind(self.measurement.equipment, self.context.kind)

    @cached_property
    def ambient(self) -> Ambient | None:
        given_c = self.context.ambient_c
        return (
            self.measurement.ambient
            if given_c is None
            else Ambient(celsius=given_c, origin="user", why=message("given by the user"))
        )

    @cached_property
    def units(self) -> dict[int | None, Unit]:
        return {item.id: Unit(item) for item in trusted(self.equipment)}

    @cached_property
    def places(self) -> list[Place]:
        readings, units = self.measurement.readings, self.units
        return [Place(self, reading, units.get(reading.equipment), units.get(reading.holder)) for reading in readings]

    @cached_property
    def _by_host(self) -> dict[Unit, list[Place]]:
        by_host: dict[Unit, list[Place]] = {}
        for place in self.places:
            if place.host and place.reading.aspect in _COMPARED:
                by_host.setdefault(place.host, []).append(place)
        return by_host

    @cached_property
    def _subject(self) -> Unit | None:
        return main_subject([unit for unit in self.units.values() if unit.kinds])

    def is_of_subject(self, place: Place) -> bool:
        """All else in an image may belong to any phase or bay."""
        if self._subject and self._subject.equipment.kind == "joint":
            return place.host is not None and place.host.equipment.kind == "joint"
        return self._subject is not None and self._subject in (place.host, place.holder)

    def like(self, place: Place) -> Iterator[Place]:
        """The warmest reading at the same place on each like unit in this image."""
        host, same_view = place.host, place.shot is self
        if host is None or place.reading.aspect not in _COMPARED or not (same_view or place.shot.is_of_subject(place)):
            return
        if host not in self._alike:
            others = (unit for unit in self._by_host if unit is not host and not host.kinds.isdisjoint(unit.kinds))
            self._alike[host] = [unit for unit in others if host.is_like(unit, same_view=same_view)]
        for unit in self._alike[host]:
            matching = [
                other
                for other in self._by_host[unit]
                if other.reading.aspect == place.reading.aspect
                and (same_view or self.is_of_subject(other))
                and place.is_same_place(other)
            ]
            if matching:
                yield max(matching, key=lambda other: other.reading.value)

    def drift_k(self, other: "Shot") -> float:
        """How much warmer everything reads here than in another image. It may excuse a difference, but make none."""
        if other is self:
            return 0.0
        here, there = self.measurement.ambient, other.measurement.ambient
        is_known = here and there and here.origin == there.origin == "scene"
        return max(here.celsius - there.celsius, 0.0) if here and there and is_known else 0.0

    def wander_k(self, other: "Shot") -> float:
        """How far two healthy columns may differ through being in two images."""
        if other is self:
            return _LEAST_SCATTER_K
        hours = abs(self.taken - other.taken) / timedelta(hours=1) if self.taken and other.taken else 0
        return _WANDER_K + _WEATHER_K_PER_HOUR * hours

    @property
    def phase(self) -> str | None:
        return (self.context.phase or "").strip().casefold() or None

    @property
    def taken(self) -> datetime | None:
        return self.measurement.capture.taken

    def is_comparable(self, other: "Shot") -> bool:
        """Whether two images may show different phases under the same load and weather."""
        one, two = self.context, other.context
        if other is self or "relative" in (self.measurement.source, other.measurement.source):
            return False
        if self.phase and self.phase == other.phase:
            return False
        if self.taken and other.taken and abs(self.taken - other.taken) > _MAX_GAP:
            return False
        loads = [(one.load_a, two.load_a), (one.load_share, two.load_share)]
        return all(a is None or b is None or max(a, b) <= _MAX_LOAD_RATIO * min(a, b) for a, b in loads)


def neighbours_in_bay(shots: Sequence[Shot]) -> list[list[Shot]]:
    """For each image of one bay, the others that it may be compared with."""
    in_time = sorted(shots, key=lambda shot: shot.taken or datetime.min)
    near = {
        shot: list(filter(shot.is_comparable, in_time[max(0, index - _NEIGHBOURS) : index + _NEIGHBOURS + 1]))
        for index, shot in enumerate(in_time)
    }
    return [near[shot] for shot in shots]
