"""What stands behind equipment and gets no outline. It reaches well past the sheet, for a camera that is rolled."""

import math

import numpy as np
from numpy.random import Generator

from thermovolt.simulate.canvas import Canvas, Coat, Frame, Material
from thermovolt.simulate.parts import STEEL, draw_lattice, draw_wire
from thermovolt.simulate.solids import draw_block, draw_turned


def draw_outdoors(canvas: Canvas, random: Generator, clutter: float) -> None:
    """Sky with a skyline, conductors, gantries and masts; `clutter` from 0 to 1 says how many."""
    uniform = random.uniform
    if random.random() < 0.7 * clutter:
        _draw_skyline(canvas, random)
    distant, slope = STEEL.varied(uniform(-3, 0.5), 1.2), random.normal(0, 170)
    for y in uniform(-30, 300, random.poisson(1 + 6 * clutter)):
        width, sag = uniform(0.5, 1.8), uniform(10, 70)
        for twin_y in y + np.arange(random.integers(1, 3)) * 3.5 * width:
            draw_wire(canvas, (-100, twin_y - slope), (200, twin_y + sag), (500, twin_y + slope), width, distant)
    for _ in range(random.poisson(1.6 * clutter)):
        width, lying = uniform(12, 55), random.random() < 0.5
        start = (-120, uniform(-40, 300)) if lying else (uniform(0, 400), 420)
        truss = Frame(start, width, random.normal(math.pi / 2, 0.35) if lying else random.normal(0, 0.15))
        draw_lattice(canvas, truss, 680 / width, uniform(0.5, 1), distant.varied(uniform(0, 2)))
    for _ in range(random.poisson(1.2 * clutter)):
        draw_mast(
            canvas, Frame((uniform(0, 400), 420), uniform(3, 17), random.normal(0, 0.13)), uniform(300, 650), random
        )


def draw_mast(canvas: Canvas, foot: Frame, height: float, random: Generator) -> None:
    """A pole of radius 1, `height` long on the sheet: smooth, so that a network learns that it is no column."""
    coat, length = Coat(Material.MASONRY, random.normal(0.5, 1.2)), height / foot.size
    draw_turned(canvas, foot, [0, length], [1.1, 0.7], canvas.elevation, coat)
    for share in random.uniform(0.2, 1, random.integers(0, 4)):
        collar = [share * length, share * length + 0.4]
        draw_turned(
            canvas, foot, collar, [1.35 - 0.4 * share] * 2, canvas.elevation, STEEL.varied(random.normal(0, 1.5))
        )


def draw_wall(canvas: Canvas, random: Generator, *, whole: bool = True) -> None:
    """Cladding in perspective, warmer or colder than what stands before it. Unless `whole`, sky shows past a corner."""
    uniform = random.uniform
    wall, sheet = Coat(Material.MASONRY, random.normal(0.5, 3.5), 1.4), Frame((200, 150), 1, random.normal(0, 0.05))
    left, eaves = (-400, 500) if whole else (uniform(-200, 40), uniform(20, 200))
    slope, convergence = random.normal(0, 0.3), uniform(0, 7e-4)

    def panel(start: float, end: float, bottom: float, top: float, coat: Coat) -> None:
        corners = [(start, bottom), (end, bottom), (end, min(top, eaves)), (start, min(top, eaves))]
        canvas.polygon(sheet, [(x * (1 - convergence * (y + slope * x)), y + slope * x) for x, y in corners], coat)

    panel(left, 400, -500, 500, wall)
    spacing, contrast_k = uniform(9, 50), uniform(0.1, 0.9)
    for x in np.arange(max(left, -260), 260, spacing):
        panel(x, x + spacing, -500, 500, wall.varied(random.normal(0, 0.4 * contrast_k)))
        panel(x, x + uniform(0.5, 2.5), -500, 500, wall.varied(random.normal(contrast_k, contrast_k), 0.8))
    for y in uniform(-200, min(eaves, 200), random.integers(0, 5)):
        panel(left, 400, y - uniform(1, 7), y, wall.varied(random.normal(0, 1.2), 0.8))
    for x, y in uniform((left, -200), (200, min(eaves, 120)), (random.integers(0, 3), 2)):
        panel(x, x + uniform(15, 70), y - uniform(15, 90), y, wall.varied(random.normal(0, 1.5), 0.6))


def _draw_skyline(canvas: Canvas, random: Generator) -> None:
    uniform = random.uniform
    horizon, ground = Frame((0, uniform(190, 310))), Coat(Material.MASONRY, random.normal(0.5, 2))
    for x in uniform(-50, 450, random.integers(0, 4)):
        house = ground.varied(random.normal(0, 1.5), 1.5)
        draw_block(
            canvas,
            horizon.moved(x, 0),
            uniform(15, 70),
            uniform(25, 110),
            uniform(-0.9, 0.9),
            house,
            int(random.integers(5)),
        )
    for x in uniform(-50, 450, random.integers(0, 4)):
        crown = uniform(15, 45)
        leaves = random.normal((x, 1.2 * crown), (0.6 * crown, crown), (350, 1, 2)) + random.normal(0, 3.5, (350, 3, 2))
        for half in (0, 1):
            canvas.strokes(horizon.place(leaves[half::2]), 3, ground.varied(random.normal(-0.5, 0.7), 0.5))
    canvas.box(horizon, -200, -400, 600, 0, ground)
