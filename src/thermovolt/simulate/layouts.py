"""Arrangements of three phases as a thermographer frames them. Lengths are on the canvas's sheet."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from thermovolt.simulate.canvas import DESIGN_HEIGHT, Canvas, Coat, Frame, Material, Unit
from thermovolt.simulate.parts import (
    STEEL,
    ColumnShape,
    choose_column,
    draw_cabinet,
    draw_column,
    draw_joint,
    draw_lattice,
    draw_pedestal,
    draw_wire,
)

PHASES = (0, 1, 2)
"""From left to right."""


@dataclass(frozen=True)
class _Site:
    canvas: Canvas
    random: Generator
    kind: str
    load_rise_k: float
    """How much the load warms a sound connection."""
    wire_reach: float
    """How far to the side the droppers run."""

    def row(self, foot_y: float, height: float, span: float = 0.58) -> list[tuple[int, Frame]]:
        """Three frames that recede to one side and lean as the camera's tilt and roll make them, farthest first."""
        recession, roll_rad = self.random.uniform(-0.16, 0.16), self.random.normal(0, 0.04)
        middle_x = self.canvas.width * self.random.uniform(0.46, 0.54)
        frames = []
        for phase in PHASES:
            step = phase - 1
            scale = 1 + recession * step
            x = middle_x + step * self.canvas.width * span / 2 * (1 + recession * step / 2)
            lean_rad = roll_rad - 0.12 * self.canvas.elevation * step
            frames.append((phase, Frame((x, foot_y - 45 * recession * step), height * scale, lean_rad)))
        return sorted(frames, key=lambda placed: placed[1].size)

    def connect(self, frame: Frame, phase: int, reach: float | None = None) -> None:
        """A clamp at the frame's origin, with a dropper to the busbar overhead."""
        start = frame.at(0, 0.9)
        end = (start[0] + (self.wire_reach if reach is None else reach) * self.random.uniform(0.7, 1.3), -25.0)
        wire = Coat(Material.CONDUCTOR, 0.7 * self.load_rise_k, phase=phase)
        draw_wire(self.canvas, start, frame.at(0, self.random.uniform(3, 5)), end, 0.17 * frame.size, wire)
        draw_joint(self.canvas, frame, phase, self.load_rise_k)

    def column_with_clamp(self, frame: Frame, shape: ColumnShape, phase: int, clamp: float) -> None:
        self.connect(frame.moved(0, 1 + 0.3 * shape.radius * self.canvas.elevation, size=clamp), phase)
        draw_column(self.canvas, frame, shape, phase)

    def beam(self, row: list[tuple[int, Frame]], below: float, depth: float) -> Frame:
        """A frame that runs along the row from beyond its left end, `depth` wide."""
        left, _, right = (np.array(frame.at(0, -below)) for _, frame in sorted(row, key=lambda placed: placed[0]))
        run = right - left
        return Frame(tuple(left - 0.6 * run), depth, math.atan2(run[0], -run[1]))


def draw_layout(canvas: Canvas, kind: str, random: Generator, *, plain: bool) -> None:
    """Draw a three-phase group that shows `kind`, before a backdrop that is nearly empty if `plain`."""
    site = _Site(canvas, random, kind, random.uniform(0.4, 2.0), random.choice([-1, 1]) * random.uniform(30, 130))
    _draw_backdrop(site, plain=plain)
    LAYOUTS[kind](site)


def _draw_backdrop(site: _Site, *, plain: bool) -> None:
    canvas, random = site.canvas, site.random
    distant = STEEL.varied(random.uniform(-2.0, -0.5), 1.2)
    slope = random.uniform(-90, 90)
    for y in random.uniform(0, 170, random.integers(1, 6)):
        ends = (-10.0, y), (canvas.width + 10, y + slope)
        draw_wire(canvas, ends[0], (canvas.width / 2, y + slope / 2 + 18), ends[1], random.uniform(0.4, 1.1), distant)
    if plain:
        return
    for _ in range(random.integers(0, 3)):
        tower = Frame((random.uniform(0, canvas.width), 320), random.uniform(22, 48), random.normal(0, 0.06))
        draw_lattice(canvas, tower, 360 / tower.size, random.uniform(0.5, 0.9), distant)
    if random.random() < 0.35:
        gantry = Frame((-20, random.uniform(10, 110)), random.uniform(14, 30), math.pi / 2 + random.normal(0, 0.15))
        draw_lattice(canvas, gantry, (canvas.width + 60) / gantry.size, coat=distant)
    if random.random() < 0.5:
        ground, sheet = Coat(Material.MASONRY, random.uniform(-0.5, 2.0)), Frame((0, DESIGN_HEIGHT))
        left, height = random.uniform(-80, canvas.width), random.uniform(25, 70)
        canvas.box(sheet, left, 0, left + random.uniform(70, 170), height, ground.varied(0.6, 1.5))
        canvas.box(sheet, 0, 0, canvas.width, random.uniform(8, 24), ground)


def _standing_columns(site: _Site) -> None:
    shape = choose_column(site.kind, site.random)
    height = site.random.uniform(175, 205) if site.kind == "breaker" else site.random.uniform(125, 175)
    row = site.row(site.random.uniform(250, 272), height, site.random.uniform(0.46, 0.6))
    site.canvas.box(site.beam(row, 0.06, 11), -0.5, 0, 0.5, 60, STEEL.varied(-0.1, 0.85))
    for phase, frame in row:
        if site.kind == "cable_termination":
            cable = Coat(Material.PAINT, 1.0, tone=0.15)
            draw_wire(site.canvas, frame.origin, frame.at(0, -0.4), (site.canvas.width / 2, 380), 0.07 * height, cable)
        else:
            draw_pedestal(site.canvas, frame, shape.radius)
        site.column_with_clamp(frame, shape, phase, clamp=20 / height)


def _transformer(site: _Site) -> None:
    canvas, random = site.canvas, site.random
    oil = Coat(Material.PAINT, random.uniform(8, 16))
    lid_y, side = random.uniform(218, 238), random.choice([-1, 1])
    drum = Frame((canvas.width * (0.5 + 0.56 * side), lid_y - 52), 1, -side * math.pi / 2)
    canvas.box(drum, -side * 150, 38, side * 5, 44, STEEL.varied(2))
    canvas.drum(drum, 0, 78, 31, canvas.add_unit(Unit("conservator", -1), oil.varied(-0.6 * oil.rise_k)))
    shape, height = choose_column("bushing", random), random.uniform(100, 130)
    tank = canvas.add_unit(Unit("transformer_tank", -1), oil)
    for phase, upright in site.row(lid_y - 20, height, random.uniform(0.36, 0.46)):
        frame = upright.moved(-0.15 * side, 0, lean_rad=0.13 * (phase - 1))
        site.column_with_clamp(frame, shape, phase, clamp=19 / height)
        canvas.drum(frame, -0.4, -0.02, 1.2 * shape.radius, tank.varied(-1.0))
    body = Frame((canvas.width * (0.5 - 0.03 * side), DESIGN_HEIGHT + 20), 1, random.normal(0, 0.02))
    half_width, top = 0.38 * canvas.width, DESIGN_HEIGHT + 20 - lid_y
    draw_cabinet(canvas, body, half_width, top, tank)
    for rib in np.linspace(-0.35, 0.9, 7) * half_width:
        canvas.box(body, rib, 0, rib + 5, 0.85 * top, tank.varied(-1.5, 0.8))
    for bolt in np.linspace(-0.42, 1, 24) * half_width:
        canvas.box(body, bolt, 0.9 * top, bolt + 2.5, 0.94 * top, tank.varied(-2.0, 0.5))


def _disconnectors(site: _Site) -> None:
    canvas = site.canvas
    shape = replace(choose_column("post_insulator", site.random), radius=0.21, sheds=6)
    row = site.row(site.random.uniform(205, 235), site.random.uniform(56, 66), span=0.64)
    draw_lattice(canvas, site.beam(row, 0.45, 26), 30)
    for phase, frame in row:
        canvas.box(frame, -0.8, -0.16, 0.8, 0, STEEL)
        for side in (-1, 1):
            site.connect(frame.moved(0.62 * side, 1.16, 0.27, 0.35 * side), phase, site.wire_reach + 40 * side)
            draw_column(canvas, frame.moved(0.55 * side, 0), shape, phase)
        blade = canvas.add_unit(Unit("disconnector", phase), Coat(Material.CONDUCTOR, site.load_rise_k))
        canvas.box(frame, -0.72, 1.04, 0.72, 1.15, blade)
        for across in (-0.55, 0, 0.55):
            canvas.box(frame, across - 0.13, 1.0, across + 0.13, 1.19, blade.varied(0.3, 0.8))


def _hanging_strings(site: _Site) -> None:
    canvas, random = site.canvas, site.random
    shape, swing_rad = choose_column("insulator_string", random), random.normal(0, 0.2)
    row = site.row(random.uniform(50, 75), random.uniform(95, 130))
    draw_lattice(canvas, site.beam(row, -0.2, 36), 22)
    for phase, hook in row:
        frame = hook.moved(0, 0, lean_rad=swing_rad).moved(0, -1.08)
        canvas.box(frame, -0.015, 0.95, 0.015, 1.15, STEEL)
        draw_column(canvas, frame, shape, phase)
        clamp = frame.moved(0, -0.17, size=0.16)
        x, y = clamp.at(0, 0.3)
        wire = Coat(Material.CONDUCTOR, 0.7 * site.load_rise_k, phase=phase)
        for end in ((x - 150, 330.0), (x + 110, 330.0)):
            draw_wire(canvas, (x, y), ((x + end[0]) / 2, y + 15), end, 2.6, wire)
        draw_joint(canvas, clamp, phase, site.load_rise_k)


def _fuses(site: _Site) -> None:
    canvas, random = site.canvas, site.random
    row, tilt_rad = site.row(random.uniform(195, 220), random.uniform(70, 95)), random.uniform(-0.35, 0.35)
    canvas.drum(Frame((canvas.width * random.uniform(0.3, 0.7), 330)), 0, 360, 13, Coat(Material.MASONRY, 0.8))
    canvas.box(site.beam(row, -0.45, 15), -0.5, 0, 0.5, 50, STEEL)
    for phase, upright in row:
        frame = upright.moved(0, 0, lean_rad=tilt_rad)
        live = Coat(Material.CONDUCTOR, site.load_rise_k, phase=phase)
        draw_wire(canvas, frame.origin, frame.at(0, -1), (frame.origin[0] - site.wire_reach, 330), 2.4, live)
        site.connect(frame.moved(0, 1, size=0.19), phase)
        metal = canvas.add_unit(Unit("fuse", phase), live)
        porcelain = replace(metal, material=Material.INSULATION, rise_k=0.3)
        for up in np.linspace(0.82, 0.1, 7):
            canvas.drum(frame, up, up + 0.12, 0.14, porcelain, taper=0.65)
        canvas.box(frame, 0.2, 0.02, 0.28, 0.98, metal.varied(0.5))
        for up in (0, 0.92):
            canvas.box(frame, -0.08, up, 0.32, up + 0.08, metal)


def _capacitors(site: _Site) -> None:
    canvas = site.canvas
    shape = replace(choose_column("bushing", site.random), sheds=5)
    row, rise_k = site.row(site.random.uniform(235, 260), site.random.uniform(80, 105)), site.random.uniform(4, 9)
    canvas.box(site.beam(row, -0.3, 14), -0.5, 0, 0.5, 50, STEEL)
    for phase, frame in row:
        for across in (-0.15, 0.19):
            site.column_with_clamp(frame.moved(across, 0.98, size=0.42), shape, phase, clamp=0.3)
        draw_cabinet(canvas, frame, 0.35, 1, canvas.add_unit(Unit("capacitor", phase), Coat(Material.PAINT, rise_k)))


def _reactors(site: _Site) -> None:
    canvas = site.canvas
    shape = replace(choose_column("post_insulator", site.random), radius=0.24, sheds=5)
    row, rise_k = site.row(site.random.uniform(225, 250), site.random.uniform(60, 80)), site.random.uniform(6, 14)
    for phase, frame in row:
        draw_pedestal(canvas, frame, 0.2)
        site.connect(frame.moved(0, 1.6 + 0.4 * canvas.elevation, size=0.22), phase)
        coil = canvas.add_unit(Unit("reactor", phase), Coat(Material.PAINT, rise_k))
        canvas.drum(frame, 0.65, 1.6, 0.42, coil)
        draw_column(canvas, frame.moved(0, 0, size=0.62), shape, phase)


LAYOUTS: dict[str, Callable[[_Site], None]] = {
    "arrester": _standing_columns,
    "current_transformer": _standing_columns,
    "voltage_transformer": _standing_columns,
    "breaker": _standing_columns,
    "post_insulator": _standing_columns,
    "cable_termination": _standing_columns,
    "bushing": _transformer,
    "disconnector": _disconnectors,
    "insulator_string": _hanging_strings,
    "fuse": _fuses,
    "capacitor": _capacitors,
    "reactor": _reactors,
}
