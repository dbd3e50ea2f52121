"""FLIR's counts to temperatures.

The air's transmission is applied once over the whole distance, which reproduces FLIR's own exports.
"""

import math
import struct
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from thermovolt.formats.flir.container import byte_order
from thermovolt.formats.settings import OF_THE_AIR, required, stated_scene
from thermovolt.formats.temperatures import ZERO_C_IN_K
from thermovolt.messages import message
from thermovolt.records.base import FloatArray
from thermovolt.records.errors import ReadError
from thermovolt.records.thermogram import SceneParameters

_SATURATED_VAPOUR_POLYNOMIAL = (1.5587, 0.06939, -0.00027816, 0.00000068455)
_LARGEST_HUMIDITY_FRACTION = 2
"""Some cameras store a percentage."""


@dataclass(frozen=True)
class Planck:
    """A camera's response to a black body: count = r / (exp(b / kelvin) - f) - o."""

    r: float
    b: float
    f: float
    o: float

    def count(self, celsius: float) -> float:
        return self.r / (float(np.exp(self.b / (celsius + ZERO_C_IN_K))) - self.f) - self.o


@dataclass(frozen=True)
class Conversion:
    """The object's own signal is gain x count + offset."""

    planck: Planck
    gain: float
    offset: float

    def celsius(self, counts: NDArray[Any]) -> FloatArray:
        """NaN where the signal is too weak to have a temperature."""
        planck = self.planck
        signal = counts.astype(np.float32) + (self.offset + planck.o) / self.gain
        signal[signal <= 0] = np.nan
        return np.asarray(planck.b / np.log(planck.r / self.gain / signal + planck.f) - ZERO_C_IN_K, np.float32)


def planck_of(camera: memoryview) -> Planck | None:
    """None if the camera was never calibrated."""
    order = byte_order(camera)
    r1, b, f = struct.unpack_from(order + "3f", camera, 0x58)
    o, r2 = struct.unpack_from(order + "if", camera, 0x308)
    return Planck(r1 / r2, b, f, o) if r1 > 0 and r2 > 0 and b > 0 else None


def scene_of(camera: memoryview) -> SceneParameters:
    emissivity, distance_m, reflected_k, air_k, window_k, window, humidity = struct.unpack_from(
        byte_order(camera) + "6f4xf", camera, 0x20
    )
    return stated_scene(
        emissivity=emissivity,
        distance_m=distance_m,
        reflected_c=reflected_k - ZERO_C_IN_K,
        air_c=air_k - ZERO_C_IN_K,
        humidity_pct=humidity if humidity > _LARGEST_HUMIDITY_FRACTION else humidity * 100,
        window_transmission=window or 1.0,
        window_c=window_k - ZERO_C_IN_K,
    )


def conversion_of(camera: memoryview, planck: Planck, scene: SceneParameters) -> Conversion:
    """A count is the sum of what the object emits and reflects, and what the air and a window at the lens emit."""
    emissivity, reflected_c, window = required(scene, "emissivity", "reflected_c", "window_transmission")
    distance_m, air_c, humidity_pct = required(scene, *OF_THE_AIR)
    air = _air_transmission(
        struct.unpack_from(byte_order(camera) + "5f", camera, 0x70), distance_m, air_c, humidity_pct
    )
    if not air > 0:
        raise ReadError(
            message(
                "by the camera's model of the air, nothing is measurable through {distance_m:g} m of it",
                distance_m=distance_m,
            )
        )
    from_window = (1 - window) * planck.count(*required(scene, "window_c")) if window < 1 else 0
    from_air = window * (1 - air) * planck.count(air_c)
    reflected = window * air * (1 - emissivity) * planck.count(reflected_c)
    gain = 1 / (window * air * emissivity)
    return Conversion(planck, gain, -gain * (from_window + from_air + reflected))


def _air_transmission(constants: tuple[float, ...], distance_m: float, air_c: float, humidity_pct: float) -> float:
    alpha1, alpha2, beta1, beta2, share = constants
    saturated = math.exp(sum(factor * air_c**power for power, factor in enumerate(_SATURATED_VAPOUR_POLYNOMIAL)))
    root_water, root_distance = math.sqrt(humidity_pct / 100 * saturated), math.sqrt(distance_m)
    first = math.exp(-root_distance * (alpha1 + beta1 * root_water))
    second = math.exp(-root_distance * (alpha2 + beta2 * root_water))
    return share * first + (1 - share) * second
