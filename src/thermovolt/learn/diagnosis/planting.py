"""Simulated faults on real frames. Real ones are few, mostly large, and in the middle of the picture."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.random import Generator

from thermovolt.equipment.regions import Region
from thermovolt.heating.columns.column import Column, cut_columns
from thermovolt.heating.scene import Pixel, Scene
from thermovolt.heating.shapes import Unit
from thermovolt.learn.chance import log_uniform
from thermovolt.learn.heating.faults import FAULT_EDGE, draw_fault
from thermovolt.records.base import FloatArray, Mask
from thermovolt.records.measurement import Aspect

_CONTACT_K, _ON_TANK_K, _SHEDS_K, _WHOLE_UNIT_K = (4.5, 60.0), (12.0, 40.0), (2.0, 9.0), (3.0, 10.0)
_PATCH_SHAPE = (64, 16)
_SHORTEST_PX = 28
_WHOLE_UNIT_SHARE = 0.12


@dataclass(frozen=True, eq=False)
class Planted:
    aspect: Aspect
    size_k: float
    added_k: FloatArray

    @cached_property
    def peak(self) -> Pixel:
        y, x = divmod(int(np.abs(self.added_k).argmax()), self.added_k.shape[1])
        return x, y

    @property
    def core(self) -> Mask:
        return np.asarray(np.abs(self.added_k) >= FAULT_EDGE * np.abs(self.added_k).max())


def plant_faults(random: Generator, scene: Scene, healthy: Sequence[Unit]) -> list[Planted]:
    """A hot contact and faults on two columns, as far as the `healthy` equipment allows."""
    connections = [
        unit for unit in healthy if unit.equipment.family in ("connection", "body") and unit.equipment.hottest
    ]
    planted = [_hot_contact(random, scene, connections[random.integers(len(connections))])] if connections else []
    columns = cut_columns(scene.pixels, [unit for unit in healthy if unit.axis.length_px >= _SHORTEST_PX], _PATCH_SHAPE)
    for index in random.permutation(len(columns))[:2].tolist():
        if fault := _on_column(random, columns[index]):
            planted.append(fault)
    return planted


def _hot_contact(random: Generator, scene: Scene, unit: Unit) -> Planted:
    """Heat that fades along the connection and its wires. Sky and half-filled pixels take none, or their share."""
    x, y = unit.equipment.hottest or (0, 0)
    is_tank = unit.equipment.family == "body"
    here, size_k = scene.value_at((x, y)), log_uniform(random, *(_ON_TANK_K if is_tank else _CONTACT_K))
    rows, columns = np.ogrid[: scene.pixels.shape[0], : scene.pixels.shape[1]]
    reach_px = max(unit.axis.width_px * log_uniform(random, 0.4, 1.5) / (10 if is_tank else 1), 2 * scene.cell_px)
    fading = np.exp(-np.hypot(columns - x, rows - y, dtype=np.float32) / reach_px / math.e) ** 2
    region, inside = Region.inside(unit.points, fading.shape), np.full(fading.shape, 0.3, np.float32)
    inside[region.window][region.mask] = 1
    sky = min(float(np.quantile(scene.pixels[region.window], 0.05)), here - 1)
    shape = (
        fading * cv2.GaussianBlur(inside, (0, 0), scene.cell_px) * np.clip((scene.pixels - sky) / (here - sky), 0, 1)
    )
    return Planted("hot_spot", size_k, shape * ((size_k + max(scene.structure.usual - here, 0)) / shape.max()))


def _on_column(random: Generator, column: Column) -> Planted | None:
    patch, added_k = column.patch, np.zeros_like(column.image_c)
    aspect: Aspect = "whole_unit"
    if random.random() < _WHOLE_UNIT_SHARE:
        size_k, cells = log_uniform(random, *_WHOLE_UNIT_K), patch.mask.astype(np.float32)
    else:
        size_k = log_uniform(random, *_SHEDS_K)
        cells = draw_fault(random, patch.mask, patch.axis.length_px / patch.axis.width_px)
        aspect = "warm_sheds" if cells.max() > 0 else "cold_sheds"
        if aspect == "cold_sheds" and column.unit.equipment.kind != "insulator_string":
            aspect, cells = "warm_sheds", -cells
    added_k[patch.region.window] = size_k * patch.paste(cells)
    return Planted(aspect, size_k, added_k) if added_k.any() else None
