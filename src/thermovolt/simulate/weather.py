"""The air and light of a scene, and fog for any image, rendered or real."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np
from numpy.random import Generator

from thermovolt.records.base import ByteArray, FloatArray

Weather = Literal["day", "night", "fog", "even_night"]
"""`even_night` is still and overcast, as a precise survey demands: like units then agree to within the noise."""

_THERMAL_EXTINCTION = 0.3
"""Long-wave infrared is dimmed by this share of the optical depth that visible light meets."""
_THICKEST_OPTICAL_DEPTH = 3.0
_AIR_PERCENTILE = 70
_FOG_PATCHINESS = 0.15


@dataclass(frozen=True)
class Conditions:
    air_c: float
    sky_k: float
    """The sky at the top of the image, relative to the air."""
    clouds_k: float
    sun_k: float
    """What a surface that faces the sun gains."""
    sun_side: float
    """From -1 (left) to 1 (right)."""
    scatter_k: float
    """The standard deviation between sound like units."""
    noise_k: float
    daylight: bool


def choose_conditions(weather: Weather, random: Generator) -> Conditions:
    air_c, side = random.uniform(12, 26), random.uniform(-1, 1)
    if weather == "day":
        return Conditions(
            air_c + 4, random.uniform(-24, -8), random.uniform(0, 2), random.uniform(1, 4), side, 0.2, 0.07, True
        )
    if weather == "even_night":
        return Conditions(air_c, random.uniform(-5, -3.5), 0.1, 0, side, 0.02, 0.04, False)
    return Conditions(air_c, random.uniform(-12, -4), random.uniform(0, 1), 0, side, 0.1, 0.06, weather == "fog")


def choose_any_conditions(random: Generator) -> Conditions:
    """From a sky 45 K below the air to one warmer than the equipment, and from a quiet detector to a poor one."""
    daylight, uniform = bool(random.random() < 0.5), random.uniform
    sky_k = uniform(2, 9) if random.random() < 0.1 else -float(np.exp(uniform(1, 3.8)))
    sun_k, noise_k = uniform(0, 4) * daylight, float(np.exp(uniform(-3.5, -1.5)))
    return Conditions(
        uniform(-5, 35), sky_k, uniform(0, 1.5), sun_k, uniform(-1, 1), uniform(0.1, 0.6), noise_k, daylight
    )


def smooth_noise(shape: tuple[int, ...], cells: tuple[int, int], random: Generator) -> FloatArray:
    """A field of about unit spread that varies over a grid of `cells` (rows, columns)."""
    coarse = random.standard_normal(cells, dtype=np.float32)
    return np.asarray(cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC), dtype=np.float32)


def add_fog(
    thermal: FloatArray, photo: ByteArray | None, density: float = 0.7, seed: int = 0
) -> tuple[FloatArray, ByteArray | None]:
    """Both images as they would look through patchy fog of `density`, from 0 (clear) to 1 (photo nearly blank).

    `thermal` may be in any unit. Each pixel moves towards the fog's own temperature or light by Beer and Lambert's law.
    """
    random = np.random.default_rng(seed)
    depth = _THICKEST_OPTICAL_DEPTH * density * (1 + _FOG_PATCHINESS * smooth_noise((24, 32), (3, 4), random))
    air = np.float32(np.nanpercentile(thermal[::4, ::4], _AIR_PERCENTILE))
    passed = np.exp(-_THERMAL_EXTINCTION * cv2.resize(depth, thermal.shape[::-1]))
    foggy_thermal = (air + (thermal - air) * passed).astype(np.float32)
    if photo is None:
        return foggy_thermal, None
    airlight = np.float32(np.percentile(photo[::4, ::4], 90))
    passed = np.exp(-cv2.resize(depth, photo.shape[1::-1]))[..., None]
    return foggy_thermal, np.rint(airlight + (photo - airlight) * passed).astype(np.uint8)
