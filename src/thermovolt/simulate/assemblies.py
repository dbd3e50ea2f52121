"""Equipment with its stands, clamps and conductors: what the sites are put together from."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from thermovolt.records.base import Point
from thermovolt.simulate.canvas import Canvas, Coat, Frame, Material, Unit
from thermovolt.simulate.designs import DESIGNS, Design
from thermovolt.simulate.parts import STEEL, draw_joint, draw_lattice, draw_pedestal, draw_wire
from thermovolt.simulate.solids import Finish, draw_block, draw_design, draw_ring, draw_turned
from thermovolt.simulate.surroundings import draw_outdoors, draw_wall


@dataclass(frozen=True)
class Model:
    """Columns of one make, as they look from here."""

    design: Design
    finish: Finish


class Site:
    """A canvas, with the load and the run of the conductors that its equipment shares."""

    def __init__(self, canvas: Canvas, random: Generator) -> None:
        self.canvas, self.random = canvas, random
        self.live = Coat(Material.CONDUCTOR, random.uniform(-0.5, 3.5))
        self._bundle = random.choice([1, 1, 2])
        self._side = random.choice([-1, 1])

    def backdrop(self, clutter: float) -> None:
        if self.random.random() < 0.15:
            draw_wall(self.canvas, self.random, whole=self.random.random() < 0.6)
        else:
            draw_outdoors(self.canvas, self.random, clutter)

    def model(self, name: str, bow: float | None = None) -> Model:
        return Model(DESIGNS[name](self.random), Finish.chosen(bow or self.canvas.elevation, self.random))

    def column(self, foot: Frame, model: Model) -> list[Frame]:
        return draw_design(self.canvas, foot, model.design, model.finish)

    def row(self, middle: Point, size: float, step: float, count: int = 3) -> list[Frame]:
        """Frames that recede to one side and lean towards the zenith, farthest first."""
        recession, frames = self.random.uniform(0, 0.2), []
        for place in np.arange(count) - (count - 1) / 2:
            x = middle[0] + self._side * place * step * (1 + recession * place / 2)
            lean_rad = self.canvas.elevation * (200 - x) / 700
            frames.append(Frame((x, middle[1] - recession * place * step), size * (1 + recession) ** place, lean_rad))
        return frames

    def beam(self, frames: list[Frame], up: float, width: float) -> None:
        first, last = np.array(frames[0].at(0, up)), np.array(frames[-1].at(0, up))
        overhang = 0.15 * (last - first)
        self.canvas.strokes([np.array([first - overhang, last + overhang])], width, STEEL)

    def connect(self, terminal: Frame, end: Point | None = None) -> None:
        """A clamp on a terminal, with its conductors, which by default leave the picture."""
        uniform = self.random.uniform
        clamp = terminal.moved(0, 0, uniform(1, 1.7), self.random.normal(0, 0.2))
        start, via = clamp.at(0, 0.9), clamp.at(0, uniform(2, 7))
        end = end or (via[0] + 250 * math.sin(clamp.lean_rad) + self._side * uniform(0, 350), -130.0)
        width = min(0.14 * clamp.size, 4.5)
        for strand in np.arange(self._bundle) * 3.0 * width:
            draw_wire(
                self.canvas, start, (via[0] + strand, via[1] + strand), (end[0] + 2 * strand, end[1]), width, self.live
            )
        self.clamp(clamp, self.live.rise_k + self.random.normal(0, 0.7))

    def clamp(self, frame: Frame, rise_k: float) -> None:
        """A joint about 1 long: a cast clamp, or a flat pad with bolts and a pressed sleeve."""
        canvas, uniform = self.canvas, self.random.uniform
        if self.random.random() < 0.25:
            draw_joint(canvas, frame, -1, rise_k)
            return
        coat = canvas.add_unit(Unit("joint", -1), Coat(Material.CONDUCTOR, rise_k))
        half, pad, stem = uniform(0.14, 0.33), uniform(0.45, 0.9), uniform(0.08, 0.14)
        canvas.box(frame, -stem, -0.15, stem, 0.3, coat.varied(-0.5))
        canvas.box(
            frame.moved(0, pad - 0.1, lean_rad=self.random.normal(0, 0.25)), -stem, 0, stem, uniform(0.3, 0.9), coat
        )
        canvas.box(frame, -half, uniform(0, 0.25), half, pad, coat.varied(0.3))
        for up in (0.5 * pad, 0.8 * pad):
            canvas.disc(frame, up, 0.6 * half, coat.varied(-0.8, 0.6))

    def standing(self, foot: Frame, model: Model) -> None:
        """A connected column on whatever carries its kind."""
        canvas, radius = self.canvas, 1 / model.design.length
        terminals = self.column(foot, model)
        if model.design.kind == "cable_termination":
            cable = Coat(Material.PAINT, 1.5, 0.15)
            draw_wire(
                canvas, foot.origin, foot.at(0, -0.8), foot.at(self._side * 0.5, -3), 0.7 * radius * foot.size, cable
            )
        elif model.design.kind == "bushing":
            tank = canvas.add_unit(Unit("transformer_tank", -1), Coat(Material.PAINT, self.random.uniform(3, 12)))
            draw_turned(canvas, foot, [-0.5, 0], [1.3 * radius] * 2, model.finish.bow, tank)
            draw_block(canvas, foot.moved(0, -2.75), 0.7, 2.6, self.random.uniform(-0.9, 0.9), tank, 9)
        elif self.random.random() < 0.25:
            draw_lattice(canvas, foot.moved(0, 0, 2.6 * radius, math.pi), 14)
        else:
            draw_pedestal(canvas, foot, radius * self.random.uniform(0.9, 1.4))
        for terminal in terminals:
            self.connect(terminal)

    def strings(self, anchor: Frame, model: Model, *, twin: bool = False) -> Frame:
        """One string or a yoked pair, clamped to its conductor. Returns the live end."""
        radius = 1 / model.design.length
        spread = 1.35 * radius * twin
        self.canvas.strokes(
            [anchor.place([(0, -0.5), (0, -0.1), (-spread, 0), (spread, 0), (0, -0.1)])],
            0.3 * radius * anchor.size,
            STEEL,
        )
        for across in {-spread, spread}:
            self.column(anchor.moved(across, 0), model)
        yoke = anchor.moved(0, 1, radius)
        self.canvas.polygon(yoke, [(-0.3 - 1.4 * twin, 0), (0.3 + 1.4 * twin, 0), (0.2, 1), (-0.2, 1)], STEEL)
        clamp = yoke.moved(0, 1)
        draw_wire(self.canvas, clamp.origin, clamp.at(0, 40), anchor.at(0.3, 9), 0.25 * clamp.size, self.live)
        jumper_end = (
            anchor.origin[0] - 1.5 * anchor.size * math.sin(anchor.lean_rad),
            anchor.origin[1] + 0.7 * anchor.size,
        )
        x, y = clamp.at(0, 2)
        draw_wire(self.canvas, (x, y), (x, y + 1.1 * anchor.size), jumper_end, 0.22 * clamp.size, self.live)
        sleeve = self.canvas.add_unit(Unit("joint", -1), self.live.varied(0.5))
        draw_turned(
            self.canvas, clamp, [0, 0.6, 0.8, self.random.uniform(2, 4.5)], [0.45, 0.45, 0.3, 0.25], 0.2, sleeve
        )
        return clamp

    def disconnector(self, base: Frame, post: Model, span: float) -> None:
        """Two posts of height 1 on a base, and the blade, which alone is outlined as the disconnector."""
        radius = 1 / post.design.length
        for side in (-1, 1):
            self.column(base.moved(side * span / 2, 0), post)
            self.connect(base.moved(side * (span / 2 + radius), 1 + 0.6 * radius, 1.1 * radius, side * 1.3))
        self.canvas.box(base, -span / 2 - 2 * radius, -radius, span / 2 + 2 * radius, 0, STEEL)
        blade, top = self.canvas.add_unit(Unit("disconnector", -1), self.live.varied(0.5)), base.moved(0, 1)
        self.canvas.box(top, -span / 2, 0.4 * radius, span / 2, radius, blade)
        for across in np.linspace(-span / 2, span / 2, self.random.integers(2, 4)):
            self.canvas.box(top, across - radius, 0, across + radius, 1.3 * radius, blade.varied(0.6, 0.8))

    def coil(self, foot: Frame, height: float) -> None:
        """An air-core reactor or line trap of radius 1, with the spider that holds its windings."""
        canvas, bow = self.canvas, self.canvas.elevation
        coat = canvas.add_unit(Unit("reactor", -1), Coat(Material.PAINT, self.random.uniform(0, 14)))
        draw_turned(canvas, foot, [0, 0.9 * height, height], [1, 1, self.random.uniform(0.8, 1)], bow, coat)
        for radius in np.linspace(0.45, 0.88, self.random.integers(0, 4)):
            draw_ring(canvas, foot, radius, bow, 0.05, coat.varied(0.3 * coat.rise_k + 1))
        angles = np.linspace(0, np.pi, 4, endpoint=False) + self.random.random()
        arms = [foot.place([(x, y), (-x, -y)]) for x, y in zip(np.cos(angles), bow * np.sin(angles), strict=True)]
        canvas.strokes(arms, 0.06 * foot.size, coat.varied(-0.4 * coat.rise_k - 1, 0.7))
        self.connect(foot.moved(self._side, 0.9 * height, 0.22, self._side * 1.2))
