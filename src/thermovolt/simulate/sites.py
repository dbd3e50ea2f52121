"""Equipment as other cameras meet it: close up, in whole yards, on walls, on poles and indoors.

Each site is drawn round the middle of a sheet of 400 x 300, of which the camera may see any part.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from thermovolt.simulate.assemblies import Site
from thermovolt.simulate.canvas import Coat, Frame, Material, Unit
from thermovolt.simulate.parts import STEEL, draw_lattice, draw_pedestal, draw_wire
from thermovolt.simulate.solids import draw_block, draw_ring, draw_turned
from thermovolt.simulate.surroundings import draw_mast, draw_outdoors, draw_wall

_STANDING = (
    *["arrester", "voltage_transformer", "breaker"] * 2,
    *["oil_current_transformer", "inverted_current_transformer"] * 2,
    *["arrester", "post", "post", "cable_termination", "bushing"],
)
"""The designs that stand alone, each as often as it is to be drawn."""


def _close_up(site: Site) -> None:
    random, uniform = site.random, site.random.uniform
    site.backdrop(uniform(0, 0.6))
    name = str(random.choice(_STANDING))
    subject = site.model(name)
    for x in uniform(0, 400, random.choice([0, 0, 1, 2])):
        neighbour = subject if random.random() < 0.5 else site.model(str(random.choice(_STANDING)))
        site.standing(Frame((x, uniform(280, 370)), uniform(110, 240), (200 - x) / 1500), neighbour)
    if random.random() < 0.3:
        site.strings(Frame((uniform(0, 400), uniform(20, 280)), uniform(40, 90), uniform(1, 5.3)), site.model("string"))
    height = uniform(190, 280) if random.random() < 0.45 else subject.design.length * uniform(16, 38)
    top = uniform(15, max(60, 290 - height)) if random.random() < 0.8 else uniform(min(260 - height, -20), 0)
    middle = Frame((random.normal(200, 28), 150), 1, random.normal(0, 0.06))
    site.standing(middle.moved(0, 150 - top - height, height), subject)


def _yard(site: Site) -> None:
    random, uniform = site.random, site.random.uniform
    site.backdrop(uniform(0.5, 1))
    if random.random() < 0.6:
        string, lean_rad = site.model("string"), uniform(1.2, 5)
        for hook in site.row((200, uniform(30, 110)), uniform(30, 60), uniform(60, 130)):
            site.strings(hook.moved(0, 0, lean_rad=lean_rad), string)
    for height in np.sort(uniform(45, 190, random.integers(1, 4))):
        row = site.row((uniform(100, 300), uniform(215, 290)), height, height * uniform(0.45, 0.9))
        if random.random() < 0.25:
            post, span = site.model("post"), uniform(0.5, 1.1)
            for frame in row:
                draw_pedestal(site.canvas, frame, 0.08)
                site.disconnector(frame.moved(0, 0, 0.6), post, span)
        else:
            model = site.model(str(random.choice([name for name in _STANDING if name != "bushing"])))
            for frame in row:
                site.standing(frame, model)


def _tension_strings(site: Site) -> None:
    random, uniform = site.random, site.random.uniform
    site.backdrop(uniform(0, 0.6))
    count, twin = random.integers(1, 4), random.random() < 0.45
    model = site.model("string", random.choice([-1, 1]) * uniform(0.1, 0.5))
    length = min(uniform(170, 330) / count**0.6, 24 * model.design.length)
    beam = Frame((200, 150), length, uniform(0, 2 * math.pi)).moved(0, -uniform(0.5, 0.9))
    draw_lattice(site.canvas, beam.moved(-5, -0.45, 0.4, math.pi / 2), 25)
    for place in np.arange(count) - (count - 1) / 2:
        site.strings(
            beam.moved(place * uniform(0.7, 0.9), 0, 1 + 0.1 * place, random.normal(0, 0.08)), model, twin=twin
        )


def _wall_bushings(site: Site) -> None:
    canvas, random, uniform = site.canvas, site.random, site.random.uniform
    draw_outdoors(canvas, random, 0.5)
    whole, side = random.random() < 0.7, random.choice([-1, 1])
    draw_wall(canvas, random, whole=whole)
    lean_rad = side * uniform(0.3, 1.9) if whole else -uniform(0.5, 1.6)
    bushing, post = site.model("wall_bushing", -uniform(0.15, 0.55)), site.model("post")
    length, rings = bushing.design.length * uniform(4.5, 13), random.choice([0, 0, 1, 2])
    first = Frame((random.normal(200, 30), random.normal(160, 25)), length, lean_rad).moved(0, -0.55)
    step, plate = uniform((110, -70), (220, 70)), STEEL.varied(random.normal(1, 4))
    for place in range(random.choice([1, 1, 2, 3])):
        foot = replace(first, origin=tuple(first.origin + step * (0, 1, -1)[place]))
        radius = length / bushing.design.length
        skew, half = random.normal(0, 0.4), uniform(1.5, 2.3)
        canvas.polygon(
            Frame(foot.origin, radius),
            [(-half, -2 - skew), (half, skew - 2), (half, 2 + skew), (-half, 2 - skew)],
            plate,
        )
        tip = site.column(foot, bushing)[0]
        x, y = tip.at(random.normal(0, 4), uniform(7, 14))
        site.connect(tip, (x, y))
        for ring in range(rings):
            draw_ring(canvas, tip.moved(0, 0.5 + 2.4 * ring), 2.5, 0.45, 0.8 / rings, site.live.varied(-1))
        draw_wire(canvas, (x, y), (x, y), (x + 500 * math.sin(lean_rad), y - 200), 0.5 * radius, site.live)
        if random.random() < 0.75:
            height = post.design.length * radius * uniform(0.6, 1)
            stand = Frame((x, y), height, random.normal(0, 0.05)).moved(0, -1)
            site.column(stand, post)
            draw_turned(canvas, stand, [-6, 0], [1.1 / post.design.length] * 2, canvas.elevation, STEEL)


def _roof_bushings(site: Site) -> None:
    random, uniform = site.random, site.random.uniform
    site.backdrop(uniform(0, 0.6))
    bushing, slant_rad, eaves_y = site.model("wall_bushing"), random.normal(0, 0.45), uniform(210, 280)
    for foot in site.row((200, eaves_y), uniform(110, 220), uniform(70, 130)):
        slanted = foot.moved(0, 0, lean_rad=slant_rad)
        site.connect(site.column(slanted, bushing)[0])
        draw_turned(site.canvas, slanted, [-0.6, 0], [1.4 / bushing.design.length] * 2, bushing.finish.bow, STEEL)
    house = Coat(Material.MASONRY, random.normal(1, 2.5), 1.4)
    draw_block(site.canvas, Frame((200, eaves_y + 310)), 260, 300, uniform(-0.9, 0.9), house, 12, -0.4)


def _power_transformer(site: Site) -> None:
    canvas, random, uniform = site.canvas, site.random, site.random.uniform
    site.backdrop(uniform(0.2, 1))
    oil, side = Coat(Material.PAINT, uniform(3, 18)), random.choice([-1, 1])
    lid = Frame((random.normal(200, 25), uniform(150, 250)), uniform(70, 170))
    drum = lid.moved(0.5 * side, uniform(0.45, 0.7), 1, side * uniform(1.3, 1.8))
    for across in (0.6, 0.9):
        canvas.box(lid, side * across, -0.5, side * across + 0.04, 0.5, STEEL.varied(1))
    conservator = canvas.add_unit(Unit("conservator", -1), oil.varied(-0.6 * oil.rise_k))
    draw_turned(canvas, drum, [0, uniform(0.3, 0.9)], [uniform(0.17, 0.26)] * 2, uniform(0.3, 0.9), conservator)
    tank = canvas.add_unit(Unit("transformer_tank", -1), oil)
    for name, height, across in (("bushing", uniform(0.5, 1), -0.2), ("short_bushing", uniform(0.2, 0.35), 0.1)):
        model, splay_rad = site.model(name), uniform(0, 0.3)
        for place in (-1, 0, 1):
            foot = lid.moved(side * across + 0.45 * place * height**0.6, 0.06, height, place * splay_rad)
            site.connect(site.column(foot, model)[0])
            draw_turned(canvas, foot, [-0.5 / height, 0], [1.2 / model.design.length] * 2, canvas.elevation, tank)
    corner = side * uniform(0.5, 0.95)
    canvas.box(lid, -9, -9, 9, -1.1, Coat(Material.MASONRY, uniform(-1, 3)))
    draw_block(canvas, lid.moved(0, -1.2), 1, 1.2, corner, tank, int(random.integers(0, 8)))
    for across in uniform(-0.8, 0.8, random.integers(0, 3)):
        draw_block(
            canvas, lid.moved(across, -1.2), 0.35, uniform(0.7, 1), corner, tank.varied(-2), 9, -0.3 * oil.rise_k
        )


def _capacitor_bank(site: Site) -> None:
    canvas, random, uniform = site.canvas, site.random, site.random.uniform
    site.backdrop(uniform(0.2, 0.8))
    height, half_width, corner = uniform(35, 110), uniform(0.14, 0.33), uniform(-0.8, 0.8)
    bushing, post, can = site.model("short_bushing"), site.model("short_post"), Coat(Material.PAINT, uniform(2, 12))
    step = height * half_width * uniform(2.2, 3.2)
    row, tiers = site.row((200, 170 + height), height, step, int(np.clip(300 / step, 3, 7))), random.integers(1, 3)
    for tier in reversed(range(tiers)):
        shelf = [frame.moved(0, 1.75 * tier + 0.5 * (2 - tiers)) for frame in row]
        for frame in shelf:
            for across in (-0.5, 0.5) if half_width > 0.22 else (0,):
                site.column(frame.moved(across * half_width, 0.93, 0.35), bushing)
            coat = canvas.add_unit(Unit("capacitor", -1), can.varied(random.normal(0, 0.7)))
            draw_block(canvas, frame, half_width, 1, corner, coat)
        canvas.strokes([np.array([frame.at(0, 1.3) for frame in shelf])], 0.025 * height, site.live)
        site.beam(shelf, -0.08, 0.11 * height)
        for frame, across in ((shelf[0], -1.6), (shelf[-1], 1.6)):
            canvas.box(frame, across * half_width - 0.04, -0.1, across * half_width + 0.04, 1.7, STEEL)
    for frame in (shelf[0], shelf[-1]):
        site.column(frame.moved(0, -0.7, 0.56), post)
        draw_pedestal(canvas, frame.moved(0, -0.7), 0.12)


def _reactors(site: Site) -> None:
    random, uniform = site.random, site.random.uniform
    site.backdrop(uniform(0.2, 1))
    count, mount = int(random.integers(1, 4)), random.choice(["legs", "legs", "column", "string"])
    radius, height = uniform(35, 70) / count**0.5, uniform(1, 2) if mount == "legs" else uniform(1.8, 3)
    model = site.model({"legs": "short_post", "column": "voltage_transformer", "string": "string"}[mount])
    for foot in site.row((random.normal(200, 25), uniform(130, 200)), radius, radius * uniform(2.6, 3.8), count):
        if mount == "string":
            site.column(foot.moved(0, height, 2.2), model)
        site.coil(foot, height)
        if mount == "string":
            continue
        length = uniform(0.9, 1) if mount == "legs" else 0.35 * model.design.length
        for across, up in ((0, -0.8), (-0.75, 0.3), (0.75, 0.3)) if mount == "legs" else ((0, 0),):
            leg = foot.moved(across, up * site.canvas.elevation - length, length)
            site.column(leg, model)
            draw_pedestal(site.canvas, leg, 1.2 / model.design.length)


def _pole_transformer(site: Site) -> None:
    canvas, random, uniform = site.canvas, site.random, site.random.uniform
    site.backdrop(uniform(0, 0.5))
    size = uniform(20, 45) if random.random() < 0.65 else uniform(60, 130)
    lid = Frame((random.normal(200, 25), uniform(150, 230)), size, random.normal(0, 0.04))
    pole, arm_up = lid.moved(uniform(-1, 1), 0), uniform(2.4, 4)
    draw_mast(canvas, pole.moved(0, -10, 0.3), size * (11.5 + arm_up), random)
    cutouts = site.row(pole.at(0, arm_up), 0.85 * size, size * uniform(0.9, 1.6))
    site.beam(cutouts, 0.45, 0.16 * size)
    body, bushing, tilt_rad = site.model("short_post"), site.model("short_bushing"), random.normal(0, 0.3)
    for across, upright in zip((-0.55, 0, 0.55), sorted(cutouts, key=lambda frame: frame.origin), strict=True):
        frame = upright.moved(0, 0, lean_rad=tilt_rad)
        draw_wire(canvas, frame.at(0, 1), frame.at(0, 2), frame.at(1, 8), 0.03 * size, site.live)
        fuse = canvas.add_unit(Unit("fuse", -1), site.live)
        radii = 0.11 + 0.04 * (np.arange(17) % 2)
        draw_turned(canvas, frame, np.linspace(0.05, 0.95, 17), radii, body.finish.bow, fuse.varied(-site.live.rise_k))
        canvas.polygon(
            frame, [(0, 0), (0.3, -0.05), (0.3, 1.03), (0, 1), (0, 0.93), (0.22, 0.93), (0.22, 0.07), (0, 0.07)], fuse
        )
        site.connect(site.column(lid.moved(across, -0.1, uniform(0.55, 0.6)), bushing)[0], frame.origin)
    tank, height = (
        canvas.add_unit(Unit("transformer_tank", -1), Coat(Material.PAINT, uniform(5, 25))),
        uniform(1.4, 2.2),
    )
    if random.random() < 0.3:
        draw_turned(canvas, lid, [-height, -0.3, -0.29, -0.2], [0.8, 0.8, 0.86, 0.86], canvas.elevation, tank)
    else:
        draw_block(
            canvas,
            lid.moved(0, -height),
            1,
            height,
            uniform(-0.8, 0.8),
            tank,
            int(random.integers(5, 13)),
            -uniform(1, 4),
        )
    cable = Coat(Material.PAINT, uniform(0, 8), 0.15)
    for _ in range(random.integers(0, 7)):
        start, via, end = (
            lid.at(uniform(-0.7, 0.7), 0),
            lid.at(uniform(-2, 2), uniform(-2, 1.5)),
            pole.at(0, uniform(-5, 1)),
        )
        draw_wire(canvas, start, via, end, 0.045 * size, cable)


def _indoor_disconnectors(site: Site) -> None:
    canvas, random, uniform = site.canvas, site.random, site.random.uniform
    draw_wall(canvas, random)
    if random.random() < 0.45:
        post, span, lean_rad = (
            site.model("short_post", -uniform(0.15, 0.5)),
            uniform(1.2, 2),
            random.normal(math.pi / 2, 0.25),
        )
        for frame in site.row((170, 150), uniform(45, 80), uniform(90, 130)):
            site.disconnector(frame.moved(0, 0, lean_rad=lean_rad), post, span)
        return
    # From the front, the posts are seen end on.
    reach, half_width, bars = uniform(2, 3.4), uniform(0.22, 0.42), random.choice([1, 2])
    porcelain, size = Coat(Material.INSULATION, random.normal(2, 1.5)), uniform(20, 36)
    offset, live = uniform(-0.3, 0.3), site.live.varied(uniform(1, 5))
    for place in (-1, 0, 1):
        pole = Frame((200 + place * size * uniform(3.2, 3.4), 150), size)
        for up in (-reach, reach):
            coat = canvas.add_unit(Unit("post_insulator", -1, (pole.at(0, up), pole.at(0, up))), porcelain)
            for shed in range(3):
                face = pole.moved((0.1 * place + offset) * (shed - 2) / 2, up)
                draw_turned(canvas, face, [0, 0], [1 - 0.1 * shed] * 2, -1, coat.varied(0.4 * shed))
            canvas.box(pole, -half_width, up, half_width, 5 * up, live)
            site.clamp(pole.moved(0, 1.45 * up - 0.5, 1.3), live.rise_k + 0.5)
        blade = canvas.add_unit(Unit("disconnector", -1), live.varied(random.normal(0, 1.5)))
        for across in (-half_width, half_width) if bars == 2 else (0,):
            canvas.box(pole, across - 0.25 / bars, -reach, across + 0.25 / bars, reach, blade)
        for up in (-reach, reach):
            canvas.box(pole, -half_width - 0.15, up - 0.5, half_width + 0.15, up + 0.5, blade.varied(1, 0.8))


def _no_equipment(site: Site) -> None:
    site.backdrop(1)


SITES: dict[Callable[[Site], None], float] = {
    _close_up: 36,
    _yard: 12,
    _tension_strings: 7,
    _wall_bushings: 11,
    _roof_bushings: 2,
    _power_transformer: 6,
    _capacitor_bank: 5,
    _reactors: 6,
    _pole_transformer: 7,
    _indoor_disconnectors: 5,
    _no_equipment: 3,
}
"""Each with its share in percent."""
