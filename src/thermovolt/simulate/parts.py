"""The things that scenes are built from. The numbers are proportions, as fractions of each part's own size."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from thermovolt.records.base import Point
from thermovolt.simulate.canvas import Canvas, Coat, Frame, Material, Unit

STEEL = Coat(Material.STEEL)
_CURVE_STEPS = np.linspace(0, 1, 20)[:, None]


@dataclass(frozen=True)
class ColumnShape:
    """A shed column of height 1. The three phases of a group share one."""

    kind: str
    radius: float
    sheds: int
    core: float = 0.76
    """The trunk's radius over the sheds'."""
    taper: float = 1.0
    sections: int = 1
    head: tuple[float, float] = (0.05, 0.7)
    """Height of the top fitting, and its radius over the sheds'."""
    foot: tuple[float, float] = (0.05, 1.0)
    rise_k: float = 0.3


_COLUMNS = {
    shape.kind: shape
    for shape in (
        ColumnShape("arrester", 0.13, 17, head=(0.06, 0.62), foot=(0.07, 1.12), rise_k=0.4),
        ColumnShape("current_transformer", 0.12, 11, taper=0.88, head=(0.27, 1.4), foot=(0.13, 1.35), rise_k=1.0),
        ColumnShape("voltage_transformer", 0.125, 11, head=(0.17, 0.98), foot=(0.27, 1.75), rise_k=1.0),
        ColumnShape("breaker", 0.095, 26, core=0.8, sections=2, head=(0.04, 1.12), foot=(0.04, 1.2), rise_k=0.6),
        ColumnShape("bushing", 0.17, 9, core=0.58, taper=0.72, head=(0.14, 0.42), foot=(0.07, 0.9), rise_k=2.0),
        ColumnShape("post_insulator", 0.15, 11, core=0.62, head=(0.07, 0.55), foot=(0.07, 0.7), rise_k=0.0),
        ColumnShape("insulator_string", 0.15, 8, core=0.36, head=(0.04, 0.2), foot=(0.04, 0.2), rise_k=0.1),
        ColumnShape("cable_termination", 0.085, 6, core=0.52, head=(0.14, 0.36), foot=(0.22, 0.55), rise_k=0.6),
    )
}


def choose_column(kind: str, random: Generator) -> ColumnShape:
    usual = _COLUMNS[kind]
    return replace(
        usual, radius=usual.radius * random.uniform(0.9, 1.45), sheds=round(usual.sheds * random.uniform(0.85, 1.25))
    )


def draw_column(canvas: Canvas, frame: Frame, shape: ColumnShape, phase: int) -> None:
    """Painted from the top down, since a camera on the ground sees each shed in front of the one above."""
    bottom, top = shape.foot[0], 1 - shape.head[0]
    unit = Unit(shape.kind, phase, (frame.at(0, bottom), frame.at(0, top)), shape.sheds)
    insulation = canvas.add_unit(unit, Coat(Material.INSULATION, shape.rise_k))
    cap = replace(insulation, material=Material.CAP)
    canvas.drum(frame, top, 1, shape.radius * shape.head[1], cap, taper=0.9)
    pitch = (top - bottom) / shape.sheds
    for shed in reversed(range(shape.sheds)):
        up = bottom + (shed + 0.5) * pitch
        radius = shape.radius * (1 + (shape.taper - 1) * shed / shape.sheds)
        if shed and shed % math.ceil(shape.sheds / shape.sections) == 0:
            canvas.drum(frame, up - 0.3 * pitch, up + 0.3 * pitch, radius * 1.15, cap)
        else:
            canvas.drum(frame, up, up + 0.5 * pitch, radius, insulation.varied(-0.3, 1.25), taper=shape.core)
        canvas.drum(frame, up - 0.6 * pitch, up - 0.05 * pitch, radius * shape.core, insulation.varied(0.2, 0.8))
    foot_radius = shape.radius * shape.foot[1]
    if shape.kind.endswith("transformer"):
        draw_cabinet(canvas, frame, foot_radius, bottom, replace(insulation, material=Material.PAINT).varied(0.8))
    else:
        canvas.drum(frame, 0, bottom, foot_radius, cap)


def draw_cabinet(canvas: Canvas, frame: Frame, half_width: float, height: float, coat: Coat) -> None:
    """A box with its front, one side and the lip of its lid."""
    corner, drop = -0.45 * half_width, 0.5 * half_width * canvas.elevation
    side = [(-half_width, -drop), (corner, 0), (corner, height), (-half_width, height - drop)]
    canvas.polygon(frame, side, coat.varied(-0.5, 0.7))
    canvas.box(frame, corner, -drop, half_width, height, coat)
    canvas.box(frame, corner, 0.94 * height, 1.04 * half_width, height, coat.varied(-0.8, 1.15))


def draw_joint(canvas: Canvas, frame: Frame, phase: int, rise_k: float) -> None:
    """A bolted clamp of height 1."""
    coat = canvas.add_unit(Unit("joint", phase), Coat(Material.CONDUCTOR, rise_k))
    canvas.box(frame, -0.17, -0.1, 0.17, 1.05, coat)
    body = [(-0.22, 0.08), (0.25, 0.08), (0.33, 0.3), (0.3, 0.8), (0.15, 0.95), (-0.2, 0.92), (-0.31, 0.7), (-0.3, 0.3)]
    canvas.polygon(frame, body, coat.varied(0.2), radius=0.4)
    for up in (0.3, 0.62):
        canvas.box(frame, -0.42, up, 0.43, up + 0.14, coat.varied(-0.25, 0.7))


def draw_wire(canvas: Canvas, start: Point, via: Point, end: Point, width: float, coat: Coat) -> None:
    """A conductor that leaves `start` and reaches `end` bent towards `via`."""
    steps = _CURVE_STEPS
    canvas.strokes([(1 - steps) ** 2 * start + 2 * steps * (1 - steps) * via + steps**2 * end], width, coat)


def draw_lattice(canvas: Canvas, frame: Frame, length: float, taper: float = 1.0, coat: Coat = STEEL) -> None:
    """A truss of width 1, with its far face showing through the near one."""
    ups = np.linspace(0, length, max(2, round(length / 0.9)) + 1)
    half_widths = np.linspace(0.5, 0.5 * taper, len(ups))
    zigzag = half_widths * (-1.0) ** np.arange(len(ups))
    for face, shade in ((frame.moved(0.22, -0.3, size=0.96), coat.varied(-0.4, 0.7)), (frame, coat)):
        chords = [face.place(np.column_stack([side * half_widths, ups])) for side in (-1, 1)]
        braces = [face.place(np.column_stack([side * zigzag, ups])) for side in (-1, 1)]
        canvas.strokes(braces, 0.05 * frame.size, shade.varied(-0.2))
        canvas.strokes(chords, 0.11 * frame.size, shade)


def draw_pedestal(canvas: Canvas, frame: Frame, half_width: float) -> None:
    """A steel stand from the frame's origin down out of the picture."""
    canvas.box(frame, -1.5 * half_width, -0.05, 1.5 * half_width, 0, STEEL.varied(0.1))
    canvas.box(frame, -0.6 * half_width, -3, 0.6 * half_width, -0.05, STEEL)
    canvas.box(frame, -0.6 * half_width, -3, -0.3 * half_width, -0.05, STEEL.varied(-0.3, 0.7))
