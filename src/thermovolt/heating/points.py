"""Where an image is read: the warmest point of each part, and each peak, with what it lies on."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from thermovolt.equipment.regions import Region
from thermovolt.heating.scene import Pixel, Scene, square
from thermovolt.heating.shapes import Unit, within

_OUTLINE_ERROR_CELLS = 3.0
_APART_CELLS = 4
_SHOULDER_CELLS = 25
_PEAKS_PER_ORDER = 12
_STUCK_PIXEL_SHARE = 0.1
"""A lens spreads at least this share of a point's excess to the next pixel. A faulty detector element does not."""


@dataclass(frozen=True, eq=False)
class Spot:
    pixel: Pixel
    host: Unit | None
    on_sheds: bool = False
    is_only_a_peak: bool = False
    """It is not the warmest point of a part, nor what the heating network saw."""


def find_spots(scene: Scene, further: Sequence[Spot] = ()) -> list[Spot]:
    """Warmest first. Of those that lie together on one host, only the warmest is kept."""
    own, tops = [], set[Pixel]()
    for unit in scene.units:
        # Where outlines overlap, current heats a connection before what holds it.
        if unit.equipment.family == "connection":
            own += [Spot(pixel, unit) for pixel in _tops(scene, unit)]
        else:
            tops.update(_tops(scene, unit))
    placed = [_placed(scene, pixel, pixel not in tops) for pixel in {*tops, *_peaks(scene)}]
    kept: dict[Unit | None, list[Spot]] = {}
    for spot in sorted(
        [*own, *further, *placed], key=lambda spot: (-scene.value_at(spot.pixel), spot.is_only_a_peak, spot.pixel)
    ):
        others = kept.setdefault(spot.host, [])
        near = [
            n for n, other in enumerate(others) if math.dist(spot.pixel, other.pixel) <= _APART_CELLS * scene.cell_px
        ]
        if not near:
            others.append(spot)
        elif not spot.is_only_a_peak:
            others[near[0]] = replace(others[near[0]], is_only_a_peak=False)
    return sorted((spot for spots in kept.values() for spot in spots), key=lambda spot: -scene.value_at(spot.pixel))


def holder_of(scene: Scene, joint: Unit) -> Unit | None:
    """What a joint is the terminal of."""
    centre = joint.axis.point(0.5)
    reach_px = joint.axis.length_px / 2 + _OUTLINE_ERROR_CELLS * scene.cell_px
    touching = [
        (unit.equipment.family == "connection", depth_px, index)
        for index, unit in enumerate(scene.units)
        if unit.is_long and (depth_px := unit.depth_px(centre, reach_px)) >= -reach_px
    ]
    return scene.units[max(touching)[2]] if touching else None


def is_stuck(scene: Scene, pixel: Pixel) -> bool:
    x, y = pixel
    window = sorted(scene.pixels[max(0, y - 1) : y + 2, max(0, x - 1) : x + 2].ravel().tolist())
    if len(window) < 4 or scene.pixels.item(y, x) < window[-1]:
        return False
    usual = window[len(window) // 2 - 1]
    excess = window[-1] - usual
    return bool(excess > 2 * scene.least_contrast_k and window[-2] - usual < _STUCK_PIXEL_SHARE * excess)


def _tops(scene: Scene, unit: Unit) -> Iterator[Pixel]:
    """The warmest point of a joint or tank, of each third of a long contact, of a column's head, sheds and foot."""
    region = Region.inside(scene.to_cells(unit.points), scene.grid.shape)
    is_connection = unit.equipment.family == "connection"
    rows, columns = region.window
    values, zones = (
        scene.grid[rows, columns],
        [(region.mask if is_connection else region.core) & scene.measured[rows, columns]],
    )
    if unit.is_long:
        along = unit.axis.places(scene.centres_px[0][columns], scene.centres_px[1][rows])
        middle = (along >= 1 / 3) & (along < 2 / 3) if is_connection else within(unit.insulation, along)
        ends = zones[0] & ~middle
        zones = [ends & (along <= 0.5), zones[0] & middle, ends & (along > 0.5)]
    for zone in zones:
        if (inside := values[zone]).size:
            top = np.flatnonzero(zone & (values == inside.max()))
            if top.size > 1:
                cells = np.array(np.unravel_index(top, zone.shape))
                top = top[((cells - cells.mean(axis=1, keepdims=True)) ** 2).sum(axis=0).argmin()]
            yield scene.warmest_pixel(*region.pixel(top.item()))


def _peaks(scene: Scene) -> Iterator[Pixel]:
    """The warmest summits of the image, and the sharpest."""
    grid, widened = scene.grid, cv2.dilate(scene.grid, square(2 * _APART_CELLS + 1))
    is_summit = (grid >= widened) & scene.measured
    is_summit &= grid > scene.structure.usual + scene.least_contrast_k
    # A flat or saturated top is one summit: it is stood for by its cell nearest the middle.
    rows, columns = np.divmod(np.flatnonzero(is_summit), grid.shape[1])
    owners = np.asarray(cv2.connectedComponents(is_summit.view(np.uint8))[1][rows, columns], np.intp) - 1
    offsets = (place - (np.bincount(owners, place) / np.bincount(owners))[owners] for place in (rows, columns))
    by_offset = np.argsort(np.hypot(*offsets), kind="stable")
    middles = by_offset[np.unique(owners[by_offset], return_index=True)[1]]
    rows, columns = rows[middles], columns[middles]
    widened = np.ascontiguousarray(widened[::2, ::2])
    shoulders = cv2.morphologyEx(widened, cv2.MORPH_OPEN, square(_SHOULDER_CELLS // 2 | 1))[rows // 2, columns // 2]
    for height in (grid[rows, columns], grid[rows, columns] - np.maximum(shoulders, scene.structure.usual)):
        # They must lie well apart, or the ripples on one hot part would crowd out another.
        best = np.argsort(-height, kind="stable")[: 10 * _PEAKS_PER_ORDER]
        ys, xs = rows[best].astype(np.int32), columns[best].astype(np.int32)
        is_close = (ys[:, None] - ys) ** 2 + (xs[:, None] - xs) ** 2 < (2 * _APART_CELLS) ** 2
        is_first = is_close.argmax(axis=1) == np.arange(best.size) if best.size else np.zeros(0, np.bool_)
        for index in best[is_first][:_PEAKS_PER_ORDER].tolist():
            yield scene.warmest_pixel(int(columns[index]), int(rows[index]))


def _placed(scene: Scene, pixel: Pixel, is_only_a_peak: bool) -> Spot:
    def claim(unit: Unit, depth_px: float) -> float:
        """In cells. Sheds that a point lies well inside of outbid a connection that it only touches."""
        depth = min(depth_px / scene.cell_px, _OUTLINE_ERROR_CELLS)
        if unit.equipment.family == "connection":
            return depth + (2 * _OUTLINE_ERROR_CELLS if depth >= 0 else _OUTLINE_ERROR_CELLS)
        return depth - (unit.equipment.family != "column") * _OUTLINE_ERROR_CELLS

    reach_px = _OUTLINE_ERROR_CELLS * scene.cell_px
    depths_px = {unit: unit.depth_px(pixel, reach_px) for unit in scene.units}
    touching = [unit for unit, depth_px in depths_px.items() if depth_px >= -reach_px]
    host = max(touching, key=lambda unit: claim(unit, depths_px[unit]), default=None)
    return Spot(pixel, host, host is not None and _is_on_sheds(scene, host, pixel), is_only_a_peak)


def _is_on_sheds(scene: Scene, unit: Unit, pixel: Pixel) -> bool:
    along = unit.axis.place(pixel)
    margin = _OUTLINE_ERROR_CELLS * scene.cell_px / unit.axis.length_px
    return unit.equipment.family == "column" and any(
        start - margin <= along <= end + margin for start, end in unit.insulation
    )
