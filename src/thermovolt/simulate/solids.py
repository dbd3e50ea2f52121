"""Painting turned and boxed solids, and whole columns from their designs, at any slant and from either end.

`bow` is the height of a solid's cross-section over its width: positive where the camera sees its underside.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from thermovolt.simulate.canvas import Canvas, Coat, Frame, Material, Unit
from thermovolt.simulate.designs import Design, Piece

_HALF_TURN = np.linspace(0, np.pi, 13)
_ARC = np.column_stack([np.cos(_HALF_TURN), np.sin(_HALF_TURN)])
"""From right to left over the top."""
_CIRCLE = np.vstack([_ARC, -_ARC])
_SHED_STEPS = np.array([0, 0.14, 0.3, 0.55, 0.75, 0.9])
_SHED_REACH = np.array([0.8, 1, 0.85, 0.25, 0, 0.1])
"""One shed's silhouette: how far it stands out of the core at each step of its pitch."""


@dataclass(frozen=True)
class Finish:
    """How like columns look from one place."""

    bow: float
    narrowing: float
    """How much thinner perspective makes the top."""
    rise_k: float
    metal_k: float
    """Fittings against the porcelain: bare metal mirrors the cold sky, painted metal holds the sun."""
    underside_k: float
    """The sheltered side of a shed against its top."""

    @classmethod
    def chosen(cls, bow: float, random: Generator) -> "Finish":
        underside_k = random.choice([-0.5, 1, 1, 1]) * random.uniform(0.15, 1.5)
        return cls(bow, bow * random.uniform(0, 0.6), random.normal(0.5, 1), random.normal(0.8, 1.5), underside_k)


def draw_turned(canvas: Canvas, frame: Frame, ups: ArrayLike, radii: ArrayLike, bow: float, coat: Coat) -> None:
    """A solid of revolution about the frame's axis, with the end that faces the camera."""
    side = np.column_stack([radii, ups])
    bottom, top = (_ARC * (radius, radius * abs(bow)) for radius in side[[0, -1], 0])
    widest = side[:, 0].max()
    canvas.polygon(
        frame, np.vstack([side, side[-1] * (0, 1) + top, side[::-1] * (-1, 1), side[0] * (0, 1) - bottom]), coat, widest
    )
    radius, up = side[0 if bow > 0 else -1]
    canvas.polygon(frame, _CIRCLE * (radius, radius * bow) * 0.95 + (0, up), coat.varied(0.6, 0.6), 2 * widest)


def draw_ring(canvas: Canvas, frame: Frame, radius: float, bow: float, width: float, coat: Coat) -> None:
    canvas.strokes([frame.place(_CIRCLE * (radius, radius * bow))], width * frame.size, coat)


def draw_block(
    canvas: Canvas,
    frame: Frame,
    half_width: float,
    height: float,
    corner: float,
    coat: Coat,
    ribs: int = 0,
    rib_k: float = -1.5,
) -> None:
    """A box from below. Its nearest upright edge is at `corner`, from -1 (left) to 1; `ribs` are its cooling fins."""
    edge = corner * half_width
    left, right = (0.9 * canvas.elevation * half_width * math.sqrt(1 - corner**2) * (1 + s * corner) for s in (-1, 1))
    base = np.array([(-half_width, -left), (edge, 0), (half_width, -right), (-edge, -left - right)])
    rise = np.array([0, height])
    canvas.polygon(frame, base, coat.varied(-0.6, 0.5))
    for end, shade in ((base[0], coat.varied(-0.7, 0.75)), (base[2], coat)):
        canvas.polygon(frame, [base[1], end, end + rise, base[1] + rise], shade)
        if ribs:
            run = (end - base[1]) / ribs
            fin = base[1] + np.array([0.04 * rise, 0.4 * run + 0.04 * rise, 0.4 * run + 0.9 * rise, 0.9 * rise])
            canvas.polygons(frame, fin + (np.arange(ribs)[:, None, None] + 0.3) * run, shade.varied(rib_k, 0.7))
    lid = base[:3] * (1.05, 1) + rise
    canvas.polygon(frame, np.vstack([lid, lid[::-1] - 0.04 * rise]), coat.varied(-0.9, 1.15))


def draw_design(canvas: Canvas, foot: Frame, design: Design, finish: Finish) -> list[Frame]:
    """A column of height 1. Returns its terminals, each pointing outwards and one shed's radius large.

    Head, flanges and tank belong to its outline, and the grading ring does not, as in real labels.
    """
    frame, bow = foot.moved(0, 0, size=1 / design.length), finish.bow
    bottoms = np.cumsum([0] + [piece.length for piece in design.pieces]).tolist()
    scales = [1 - finish.narrowing * up / design.length for up in bottoms]
    shedded = [index for index, piece in enumerate(design.pieces) if piece.form == "sheds"]
    axis = frame.at(0, bottoms[shedded[0]] + min(bow, 0)), frame.at(0, bottoms[shedded[-1] + 1] + max(bow, 0))
    porcelain = canvas.add_unit(Unit(design.kind, -1, axis), Coat(Material.INSULATION, finish.rise_k))
    metal = replace(porcelain, material=Material.CAP).varied(finish.metal_k)
    terminals = []
    _draw_grading_ring(
        canvas, frame.moved(0, design.length, scales[-1]), design, bow, replace(metal, unit=0), near=False
    )
    for index, drawn in sorted(enumerate(design.pieces), key=lambda numbered: -bow * numbered[0]):
        piece = replace(
            drawn, radius=drawn.radius * scales[index], taper=drawn.taper * scales[index + 1] / scales[index]
        )
        seat = frame.moved(0, bottoms[index])
        if piece.form == "sheds":
            _draw_sheds(canvas, seat, piece, design, finish, porcelain)
        else:
            _draw_fitting(canvas, seat, piece, bow, metal.varied(0.3 * finish.metal_k * (index % 3 - 1)))
        if piece.live:
            terminals += [seat.moved(side * piece.radius, 0.4 * piece.length, lean_rad=side * 1.5) for side in (-1, 1)]
    top = frame.moved(0, design.length, scales[-1])
    _draw_grading_ring(canvas, top, design, bow, replace(metal, unit=0), near=True)
    tip = top.moved(0, 0.6 * max(bow, 0) * design.pieces[-1].radius)
    return terminals if design.kind == "current_transformer" else [tip, *terminals[:1]]


def _draw_sheds(canvas: Canvas, seat: Frame, piece: Piece, design: Design, finish: Finish, coat: Coat) -> None:
    count = max(2, round(piece.length / design.pitch))
    pitch, sheds = piece.length / count, np.arange(count)[:, None]
    reach = np.where(sheds % 2, design.small_shed, 1) * _SHED_REACH
    ups = (sheds + _SHED_STEPS) * pitch
    radii = piece.radius * (1 + (piece.taper - 1) * ups / piece.length) * (design.core + (1 - design.core) * reach)
    draw_turned(canvas, seat, ups.ravel(), radii.ravel(), finish.bow, coat)
    rims, roots = _arcs(ups[1:, 1], radii[1:, 1], finish.bow), _arcs(ups[:-1, 4], radii[:-1, 4], finish.bow)
    undersides = np.concatenate([rims, roots[:, ::-1]], axis=1)
    for alternate in (0, 1):  # Neighbours may overlap, and overlaps within one call would be left unfilled.
        canvas.polygons(seat, undersides[alternate::2], coat.varied(finish.underside_k, 0.6), piece.radius)


def _arcs(ups: NDArray[np.float64], radii: NDArray[np.float64], bow: float) -> NDArray[np.float64]:
    """The near halves of circles round the axis."""
    return np.asarray(_ARC * (1, bow) * radii[:, None, None] + ups[:, None, None] * (0, 1), dtype=np.float64)


def _draw_fitting(canvas: Canvas, seat: Frame, piece: Piece, bow: float, coat: Coat) -> None:
    length, radius = piece.length, piece.radius
    match piece.form:
        case "box":
            draw_block(canvas, seat, radius, length, -0.5, replace(coat, material=Material.PAINT))
        case "barrel":
            lying, girth = seat.moved(-radius, 0.42 * length, lean_rad=math.pi / 2), length / 2
            draw_turned(canvas, lying, [1.85 * radius, 2 * radius], [1.1 * girth] * 2, 0.3, coat.varied(-1))
            draw_turned(canvas, lying, [0, 1.85 * radius], [girth] * 2, 0.3, coat)
            draw_turned(canvas, lying, [0, 0.15 * radius], [1.1 * girth] * 2, 0.3, coat.varied(-1))
        case "dome":
            shoulder = min(length, 0.5 * radius) * (1 - _ARC[:6, 1])
            draw_turned(
                canvas, seat, [0, *(length - shoulder)], radius * np.append(1, 0.5 + _ARC[:6, 0] / 2), bow, coat
            )
        case "flange":
            waist = np.array([0.8, 0.85, 1, 1, 0.85, 0.8])
            draw_turned(canvas, seat, length * np.array([0, 0.3, 0.33, 0.67, 0.7, 1]), radius * waist, bow, coat)
            seam = _arcs(length * np.array([0.42, 0.58]), np.full(2, radius), bow)
            canvas.polygon(seat, np.vstack([seam[0], seam[1, ::-1]]), coat.varied(-1.2, 0.7), radius)
        case _:
            draw_turned(canvas, seat, [0, length], [radius, radius * piece.taper], bow, coat)


def _draw_grading_ring(canvas: Canvas, top: Frame, design: Design, bow: float, coat: Coat, *, near: bool) -> None:
    if design.ring is None:
        return
    radius, drop = design.ring
    half = _ARC * (radius, radius * 1.3 * bow * (1 if near else -1)) - (0, drop)
    struts = [top.place([(0, 0), (0.55 * x, 0.1 * y), (x, y)]) for x, y in half[[2, 10]]]
    canvas.strokes(struts, 0.09 * top.size, coat)
    canvas.strokes([top.place(half)], (0.1 + 0.04 * radius) * top.size, coat)
