"""A simulated thermogram of three phases, with its photo and the exact truth.

    scene = render_scene(7, kind="arrester", weather="even_night", faults=[Fault("whole_unit", 0.5)])

One seed gives one scene: with and without faults, its images differ by exactly the faults' `added_k`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from thermovolt.equipment.regions import measure_equipment
from thermovolt.records.base import ByteArray
from thermovolt.records.equipment import Equipment
from thermovolt.records.thermogram import Capture, Thermogram
from thermovolt.simulate.cameras import detector_noise_k, sound_temperatures_c, take_photo
from thermovolt.simulate.canvas import Canvas
from thermovolt.simulate.faults import Fault, PlantedFault, plant
from thermovolt.simulate.layouts import LAYOUTS, draw_layout
from thermovolt.simulate.truth import Outline, trace_outlines
from thermovolt.simulate.weather import Weather, add_fog, choose_conditions

__all__ = ["SCENE_KINDS", "Fault", "Outline", "Scene", "render_scene"]

SCENE_KINDS = tuple(LAYOUTS)
"""What a scene can be of. Joints are in all of them; a `bushing` scene has the tank and conservator."""

_USUAL_WEATHER: tuple[Weather, ...] = ("day", "day", "night", "night", "night", "fog")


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

    def load_photo() -> ByteArray | None:
        photo = take_photo(canvas, conditions, np.random.default_rng(photo_seed))
        return add_fog(sound_c, photo, seed=seed)[1] if weather == "fog" else photo

    capture = Capture(format="simulated", photo_box=(0, 0, 1, 1))
    thermogram = Thermogram(celsius, celsius, "radiometric", capture=capture, load_visible=load_photo)
    return Scene(thermogram, trace_outlines(canvas), planted, conditions.air_c)
