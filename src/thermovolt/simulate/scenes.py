"""Simulated thermograms with their photos and the exact truth: three phases to order, or anything for training.

    scene = render_scene(7, kind="arrester", weather="even_night", faults=[Fault("whole_unit", 0.5)])

One seed gives one scene: with and without faults, its images differ by exactly the faults' `added_k`.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from thermovolt.equipment.regions import measure_equipment
from thermovolt.records.base import ByteArray, FloatArray
from thermovolt.records.equipment import Equipment
from thermovolt.records.thermogram import Capture, PhotoLoader, Thermogram
from thermovolt.simulate.assemblies import Site
from thermovolt.simulate.cameras import detector_noise_k, sound_temperatures_c, take_photo
from thermovolt.simulate.canvas import DESIGN_HEIGHT, SUPERSAMPLING, Canvas, View
from thermovolt.simulate.faults import Fault, PlantedFault, plant, plant_on
from thermovolt.simulate.flaws import overlay_holes, roughened
from thermovolt.simulate.layouts import LAYOUTS, draw_layout
from thermovolt.simulate.sites import SITES
from thermovolt.simulate.truth import Outline, trace_outlines
from thermovolt.simulate.weather import Weather, add_fog, choose_any_conditions, choose_conditions

__all__ = ["SCENE_KINDS", "Fault", "Outline", "Scene", "render_scene", "varied_scene"]

SCENE_KINDS = tuple(LAYOUTS)
"""What a scene can be of. Joints are in all of them; a `bushing` scene has the tank and conservator."""

_USUAL_WEATHER: tuple[Weather, ...] = ("day", "day", "night", "night", "night", "fog")
_VARIED_SIZES = ((384, 288), (384, 288), (368, 296), (288, 384))
_THREE_PHASE_SHARE, _HOLED_SHARE, _FAULTY_SHARE = 0.12, 0.25, 0.25


@dataclass(frozen=True, eq=False)
class Scene:
    thermogram: Thermogram
    """Its photo shows exactly the same view, at twice the resolution."""
    outlines: tuple[Outline, ...]
    faults: tuple[PlantedFault, ...]
    air_c: float

    @property
    def equipment(self) -> tuple[Equipment, ...]:
        """The outlines as a perfect segmenter would give them."""
        return tuple(
            measure_equipment(self.thermogram, o.id, o.kind, 1.0, o.points).model_copy(
                update={"insulation": o.insulation}
            )
            for o in self.outlines
        )


def render_scene(
    seed: int,
    *,
    kind: str | None = None,
    weather: Weather | None = None,
    faults: Sequence[Fault] = (),
    size: tuple[int, int] = (384, 288),
    air_c: float | None = None,
) -> Scene:
    """Render a scene `size` (width, height) pixels large. The seed picks whatever is not given."""
    choices, layout, air, photo_seed = np.random.SeedSequence(seed).spawn(4)
    random = np.random.default_rng(choices)
    canvas = Canvas(*size, elevation=random.uniform(0.15, 0.42))
    kind = kind or SCENE_KINDS[random.integers(len(SCENE_KINDS))]
    weather = weather or _USUAL_WEATHER[random.integers(len(_USUAL_WEATHER))]
    if kind not in SCENE_KINDS:
        raise ValueError(f"there is no scene of {kind!r}; choose from {', '.join(SCENE_KINDS)}")
    draw_layout(canvas, kind, np.random.default_rng(layout), plain=weather == "even_night")

    random = np.random.default_rng(air)
    conditions = choose_conditions(weather, random)
    if air_c is not None:
        conditions = replace(conditions, air_c=air_c)
    sound_c = sound_temperatures_c(canvas, conditions, random)
    if weather == "fog":
        sound_c, _ = add_fog(sound_c, None, seed=seed)
    planted = tuple(plant(canvas, fault, kind) for fault in faults)
    celsius = sound_c + detector_noise_k(sound_c.shape, conditions, random) + sum(fault.added_k for fault in planted)

    def load_photo(_at_least: int | None) -> ByteArray | None:
        photo = take_photo(canvas, conditions, np.random.default_rng(photo_seed))
        return add_fog(sound_c, photo, seed=seed)[1] if weather == "fog" else photo

    return Scene(_thermogram(celsius, load_photo), trace_outlines(canvas), planted, conditions.air_c)


def varied_scene(seed: int) -> Scene:
    """A scene for training, of any site, framing and camera. It may have a fault, NaN holes or no equipment."""
    random = np.random.default_rng(seed)
    size = _VARIED_SIZES[random.integers(len(_VARIED_SIZES))]
    roll_rad = random.normal(0, 0.05) if random.random() < 0.8 else random.uniform(-0.8, 0.8)
    view = View((random.normal(200, 15), random.normal(DESIGN_HEIGHT / 2, 8)), random.uniform(0.95, 1.15), roll_rad)
    elevation = random.uniform(0.08, 0.55)
    if random.random() < _THREE_PHASE_SHARE:
        canvas = Canvas(*size, elevation, replace(view, zoom=view.zoom + abs(roll_rad)))
        draw_layout(canvas, str(random.choice(SCENE_KINDS)), random, plain=False)
    else:
        canvas = Canvas(*size, elevation, view)
        shares = np.array(list(SITES.values()))
        list(SITES)[random.choice(len(SITES), p=shares / shares.sum())](Site(canvas, random))

    conditions = choose_any_conditions(random)
    celsius = roughened(sound_temperatures_c(canvas, conditions, random), canvas, random)
    celsius += detector_noise_k(celsius.shape, conditions, random)
    holes = overlay_holes(celsius.shape, random) if random.random() < _HOLED_SHARE else None
    outlines = trace_outlines(canvas, holes)
    planted = _any_fault(canvas, outlines, random) if random.random() < _FAULTY_SHARE else ()
    celsius += sum(fault.added_k for fault in planted)
    if holes is not None:
        celsius[holes] = np.nan
    thermogram = _thermogram(celsius, lambda _: take_photo(canvas, conditions, np.random.default_rng(seed)))
    return Scene(thermogram, outlines, planted, conditions.air_c)


def _any_fault(canvas: Canvas, outlines: Sequence[Outline], random: Generator) -> tuple[PlantedFault, ...]:
    """A hot joint or a warm band on sheds, so that a network does not take either for a change of part."""
    suited = [outline for outline in outlines if outline.insulation or outline.kind == "joint"]
    if not suited:
        return ()
    outline = suited[random.integers(len(suited))]
    unit = canvas.units[outline.id - 1]
    if not (unit.axis and outline.insulation):
        return (plant_on(canvas, outline.id, Fault("hot_spot", random.uniform(4, 40), unit.phase)),)
    middle = np.mean(outline.insulation[0], axis=0) * SUPERSAMPLING / canvas.pixels_per_unit
    position = math.dist(unit.axis[0], middle) / math.dist(*unit.axis)
    return (plant_on(canvas, outline.id, Fault("local_band", random.uniform(1, 7), unit.phase, position)),)


def _thermogram(celsius: FloatArray, load_photo: PhotoLoader) -> Thermogram:
    capture = Capture(format="simulated", photo_box=(0, 0, 1, 1))
    return Thermogram(celsius, celsius, "radiometric", capture=capture, load_visible=load_photo)
