"""The physical signs by which heat made at a point differs from ordinary warmth."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from thermovolt.heating.falloff import Falloff
from thermovolt.heating.model import squashed, squashed_each
from thermovolt.heating.points import Spot
from thermovolt.heating.scene import SKY_BELOW_K, Pixel
from thermovolt.heating.shapes import Unit
from thermovolt.records.base import FloatArray
from thermovolt.records.equipment import Family

AGAINST = {"width", "only_wires", "as_warm_elsewhere", "spread", "near_body", "on_body", "has_twins"}
AGAINST |= {"runs_out_of_view", "unevenness", "daylight", "fittings_unknown", "cut_by_the_edge"}
"""The signs, here and in other modules, that speak against a fault. Fitting holds each weight to its direction."""
_SOFTENING_K = 1.0
"""Added to a difference before dividing by it."""
_PLAIN_K = 6.0
"""Up to this every kelvin counts alike, since that is where faults and ordinary warmth overlap."""


def point_signs(falloff: Falloff, spots: Sequence[Spot]) -> list[dict[str, float]]:
    """Distances are in cells."""
    scene, values, structure = falloff.scene, falloff.values, falloff.scene.structure
    floor, spread_k = structure.usual - SKY_BELOW_K, structure.warm - structure.cool
    height_k = np.maximum(values - floor, 0) + _SOFTENING_K

    def above(levels: FloatArray) -> FloatArray:
        """Sky is not cool metal, so it counts as little cooler than the structure."""
        return values - np.maximum(levels, np.minimum(floor, values))

    def nearness(reach: float, *families: Family) -> NDArray[np.float64]:
        units, reach_px = [unit for unit in scene.units if unit.equipment.family in families], reach * scene.cell_px
        gaps_px = [_gap_px(units, spot.pixel, 3 * reach_px) for spot in spots]
        return np.exp(np.divide(gaps_px, -reach_px))

    hosts = [spot.host and spot.host.equipment.family for spot in spots]

    def on(family: Family | None) -> NDArray[np.bool_]:
        return np.array([host == family for host in hosts], np.bool_)

    connections, prominence_k = values[on("connection")], above(falloff.pass_to_hotter)
    is_as_warm = (np.abs(values[:, None] - values) <= height_k[:, None] / 5) & (prominence_k > 0.3 * height_k)
    in_the_open = on(None) * np.clip((structure.usual - falloff.around(16, 0.6)) / 4, 0, 1)
    near_body = nearness(10, "body")
    runs_out = np.where(on("connection"), 0, 1 - above(falloff.pass_out_of_view) / height_k)
    above_far_k = above(falloff.around(80, 0.9))
    # From 0 to 1, these two lift the excuses that hold only for a few kelvin.
    large = np.clip((above_far_k - 8) / 12, 0, 1) * (1 - runs_out)
    beyond = np.clip((above(np.maximum(falloff.around(40, 0.9), structure.warm)) - 12) / 18, 0, 1)
    signs = {
        # How warm it is.
        "rise": squashed_each(values - structure.usual),
        "first_kelvins": np.clip(values - structure.usual, -SKY_BELOW_K, _PLAIN_K),
        "above_warm_structure": np.clip(values - structure.warm, -SKY_BELOW_K, _PLAIN_K),
        "rise_in_spreads": squashed_each((values - structure.usual) / (spread_k + _SOFTENING_K)),
        "above_connections": squashed_each(
            values - (np.median(connections) if connections.size > 1 else structure.usual)
        ),
        "above_near_ring": squashed_each(above(falloff.around(16, 0.9))),
        "above_far_ring": squashed_each(above_far_k),
        "large": large,
        "beyond_any_load": beyond,
        # Whether the heat is made here: it is on the skirt of nothing hotter, and fades before it leaves the view.
        "prominence": squashed_each(prominence_k),
        "prominence_share": prominence_k / height_k,
        "fades": np.clip(above(falloff.level_at(32)), 0, _PLAIN_K),
        "runs_out_of_view": runs_out,
        "width": np.log(falloff.radius_of(values - height_k / 2)),
        # Load and sun warm many things alike.
        "as_warm_elsewhere": np.log1p((is_as_warm & (falloff.distances > 15)).sum(axis=1)),
        "spread": squashed(spread_k) * (1 - large),
        "only_wires": structure.only_wires,
        # Whether current flows here. A clamp that has no outline hangs in the open; a lamp sits on steel.
        "on_connection": on("connection") * [spot.host.sureness if spot.host else 0 for spot in spots],
        "near_connection": nearness(5, "connection"),
        "near_equipment": nearness(30, "connection", "column"),
        "in_the_open": in_the_open,
        "on_a_wire": on(None) * np.clip((structure.usual - falloff.around(6, 0.6)) / 4, 0, 1),
        "no_kinds": not any(unit.equipment.family for unit in scene.units),
        "on_body": on("body"),
        "patch_on_body": near_body * np.clip(above(falloff.around(24, 0.9)), 0, 3 * _PLAIN_K),
        "near_body": near_body * (1 - beyond),
    }
    table = np.empty((len(spots), len(signs)))
    for index, column in enumerate(signs.values()):
        table[:, index] = column
    return [dict(zip(signs, row, strict=True)) for row in table.tolist()]


def _gap_px(units: Sequence[Unit], pixel: Pixel, reach_px: float) -> float:
    """To the nearest of some units. Each that is found shortens the search."""
    gap_px = math.inf
    for unit in units:
        gap_px = min(gap_px, -unit.depth_px(pixel, min(reach_px, gap_px)))
        if gap_px <= 0:
            return 0
    return gap_px
