"""Taking an image's readings: each spot with its signs, and with a reference on its own conductor or unit."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from thermovolt.heating.columns.insulation import PLAIN_UNEVENNESS_K, Insulation, conditions_of
from thermovolt.heating.falloff import Falloff
from thermovolt.heating.model import DiagnosisModel, Signs, squashed
from thermovolt.heating.points import Spot, find_spots, holder_of, is_stuck
from thermovolt.heating.scene import SKY_BELOW_K, WARMEST_CLEAR_SKY_C, Pixel, Scene
from thermovolt.heating.shapes import Unit
from thermovolt.heating.signs import point_signs
from thermovolt.messages import Message, message
from thermovolt.records.measurement import Aspect, Basis, Pattern, Reading, Reference

_FADED_WIDTHS, _FADED_CELLS = 8, 48
"""How far along its conductor a hot spot is compared: in radii at half its height, and at least."""
_PEAK_SIGNS = (
    *("first_kelvins", "rise_in_spreads", "above_near_ring", "prominence", "prominence_share", "runs_out_of_view"),
    *("beyond_any_load", "width", "as_warm_elsewhere", "near_body"),
)
_SIGHTING_SIGNS = ("prominence_share", "near_body")
"""Those of a point that also bear on insulation: on a peak there, and on what the network saw."""
_SAME_FAULT_CELLS = 8
_SAME_FAULT_DIP = 0.35
"""Of its rise: a point that a hotter one reaches with no deeper dip is part of the same fault. Bright metal between
two bolts of one part reads low, so the dip may be deeper the nearer they lie, and any at all within those cells."""
_FADED: tuple[Basis, Message] = "same_unit", message("the same conductor or wall, where the heat has faded")
_BESIDE: tuple[Basis, Message] = "surroundings", message("the conductor or structure beside it")
_SUN_C = 80.0
_SUN_CELLS = 20


@dataclass(frozen=True, eq=False)
class Reader:
    scene: Scene
    insulation: Mapping[Unit, Insulation]
    model: DiagnosisModel
    threshold: float
    """The heating model's, which is taken off the log odds of insulation."""

    @cached_property
    def _all_spots(self) -> list[Spot]:
        sighted = [Spot(pixel, unit, True) for unit, sheds in self.insulation.items() if (pixel := sheds.warmest)]
        return find_spots(self.scene, sighted)

    @cached_property
    def stuck(self) -> list[Spot]:
        """Single hot pixels, which are not read."""
        return [spot for spot in self._all_spots if is_stuck(self.scene, spot.pixel)]

    @cached_property
    def _spots(self) -> list[Spot]:
        return [spot for spot in self._all_spots if spot not in self.stuck]

    @cached_property
    def _falloff(self) -> Falloff:
        return Falloff.of(self.scene, [spot.pixel for spot in self._spots])

    @cached_property
    def sun(self) -> set[int]:
        """The spots that are a very hot disc in open sky, with nothing to hold it up."""
        falloff = self._falloff
        way_out, sky = falloff.level_at(_SUN_CELLS), falloff.around(_SUN_CELLS, 0.5)
        is_sun = (falloff.values >= _SUN_C) & (way_out < np.minimum(sky + SKY_BELOW_K, WARMEST_CLEAR_SKY_C))
        hosts = (spot.host for spot in self._spots)
        return {index for index, host in enumerate(hosts) if is_sun[index] and not (host and host.equipment.family)}

    def read(self) -> list[tuple[Reading, Signs]]:
        """Each reading, with the signs that gave its log odds."""
        is_ripple = self._falloff.values - self._falloff.pass_to_hotter < self.scene.least_contrast_k
        kept = [
            n for n, spot in enumerate(self._spots) if n not in self.sun and not (spot.is_only_a_peak and is_ripple[n])
        ]
        signs, warmed_by = point_signs(self._falloff, self._spots), self._warmed_by(kept)
        beside = self._along_conductors([n for n in kept if not self._is_on_examined_sheds(self._spots[n])])
        at_spots = [
            self._at_spot(self._spots[n], signs[n], beside.get(n), source)
            for n, source in zip(kept, warmed_by, strict=True)
        ]
        return [*at_spots, *self._of_units(at_spots)]

    def _warmed_by(self, kept: list[int]) -> list[int | None]:
        """Spots come warmest first, so the first that reaches one is the source."""
        falloff = self._falloff
        values, nearness = falloff.values[kept, None], _SAME_FAULT_CELLS / falloff.distances[np.ix_(kept, kept)].clip(1)
        rise_k = np.maximum(values - self.scene.structure.usual, self.scene.least_contrast_k)
        joined = falloff.passes[np.ix_(kept, kept)] >= values - rise_k * np.maximum(nearness, _SAME_FAULT_DIP)
        joined |= nearness >= 1
        return [int(row.argmax()) if row.any() else None for row in np.tril(joined, -1)]

    def _is_on_examined_sheds(self, spot: Spot) -> bool:
        return spot.on_sheds and spot.host in self.insulation

    def _at_spot(
        self, spot: Spot, signs: Signs, beside: Reference | None, warmed_by: int | None
    ) -> tuple[Reading, Signs]:
        pixel, host = spot.pixel, spot.host
        if host and self._is_on_examined_sheds(spot):
            signs = {name: signs[name] for name in _PEAK_SIGNS}
            return self._on_sheds("peak_on_sheds", self.insulation[host], pixel, signs, warmed_by)
        holder = holder_of(self.scene, host) if host and host.equipment.kind == "joint" else None
        fields = {"holder": holder and holder.equipment.id, "warmed_by": warmed_by}
        return self._reading("hot_spot", "hot_spot", host, pixel, signs, beside, **fields)

    def _of_units(self, at_spots: list[tuple[Reading, Signs]]) -> Iterator[tuple[Reading, Signs]]:
        for unit, sheds in self.insulation.items():
            source = next((spot.warmed_by for spot, _ in at_spots if spot.equipment == unit.equipment.id), None)
            yield self._reading("whole_unit", "whole_unit", unit, sheds.level, sheds.conditions, None, warmed_by=source)
            peaks = [
                pair for pair in at_spots if (pair[0].equipment, pair[0].aspect) == (unit.equipment.id, "peak_on_sheds")
            ]
            if peaks and (warm := sheds.warmest):
                peak, signs = min(peaks, key=lambda pair: math.dist((pair[0].x, pair[0].y), warm))
                yield self._on_sheds(
                    "warm_sheds", sheds, warm, {name: signs[name] for name in _SIGHTING_SIGNS}, peak.warmed_by
                )
            if "insulator_string" in unit.kinds and (cold := sheds.coldest()):
                yield self._on_sheds("cold_sheds", sheds, cold, {}, None)
        for unit in self.scene.units:
            # A can is its own insulation, and has no sheds.
            if unit.equipment.kind == "capacitor" and unit.equipment.hottest:
                signs = conditions_of(unit, PLAIN_UNEVENNESS_K)
                yield self._reading("whole_unit", "whole_unit", unit, unit.equipment.hottest, signs, None)

    def _reading(
        self,
        aspect: Aspect,
        pattern: Pattern,
        host: Unit | None,
        pixel: Pixel,
        signs: Signs,
        beside: Reference | None,
        **fields: Any,
    ) -> tuple[Reading, Signs]:
        scene, weights = self.scene, self.model.log_odds[aspect]
        signs = {"spread": squashed(scene.structure.warm - scene.structure.cool), **signs}
        if aspect != "hot_spot":
            signs["daylight"] = float(scene.daylight)
        value, clipping = scene.value_at(pixel), scene.clipping_at(pixel)
        reading = Reading(
            aspect=aspect,
            pattern=pattern,
            equipment=host.equipment.id if host else None,
            x=pixel[0],
            y=pixel[1],
            value=value,
            log_odds=round(weights.total(signs) - self.threshold * (aspect != "hot_spot"), 2),
            beside=beside,
            reads_true=not clipping and not scene.is_sky_cold(pixel),
            uncertainty_k=scene.uncertainty_at(pixel),
            clipped=clipping == (-1 if aspect == "cold_sheds" else 1),
            **fields,
        )
        return reading, signs

    def _on_sheds(
        self, aspect: Aspect, sheds: Insulation, pixel: Pixel, signs: Signs, warmed_by: int | None
    ) -> tuple[Reading, Signs]:
        unit, warm = sheds.column.unit, aspect != "cold_sheds"
        healthy = sheds.healthy(pixel, warm=warm)
        beside = self._reference(healthy, "same_unit", message("a healthy part of the same unit"), unit.equipment.id)
        signs, pattern = (
            {**signs, **sheds.signs(pixel, healthy, warm=warm)},
            sheds.pattern(pixel) if warm else "cold_disc",
        )
        return self._reading(aspect, pattern, unit, pixel, signs, beside, warmed_by=warmed_by)

    def _along_conductors(self, spots: list[int]) -> dict[int, Reference]:
        """For some spots, the place where the heat has faded."""
        falloff, usual = self._falloff, self.scene.structure.usual
        radii = np.maximum(_FADED_WIDTHS * falloff.radius_of((falloff.values + usual) / 2), _FADED_CELLS)
        # A tank is meant to be warm, so a patch on it is compared with the wall round it.
        on_body = [spot.host is not None and spot.host.equipment.family == "body" for spot in self._spots]
        levels = falloff.level_at(np.where(on_body, _FADED_CELLS / 2, radii))[spots]
        pixels = falloff.pixels_at_levels(spots, np.maximum(levels, np.minimum(usual, falloff.values[spots])))
        return {
            spot: self._reference(pixel, *(_FADED if level > usual + self.scene.least_contrast_k else _BESIDE))
            for spot, pixel, level in zip(spots, pixels, levels.tolist(), strict=True)
        }

    def _reference(self, pixel: Pixel, basis: Basis, why: str, equipment: int | None = None) -> Reference:
        celsius = self.scene.value_at(pixel) if self.scene.has_temperatures else None
        return Reference(celsius=celsius, x=pixel[0], y=pixel[1], basis=basis, why=why, equipment=equipment)
