"""Another emissivity, reflected temperature or window for files that hold finished temperatures and no calibration."""

from dataclasses import replace

import numpy as np

from thermovolt.formats.settings import OF_THE_AIR, required
from thermovolt.formats.temperatures import ZERO_C_IN_K, measured, with_note
from thermovolt.messages import message
from thermovolt.records.base import FloatArray
from thermovolt.records.thermogram import SceneParameters, Thermogram

# Planck's B of long-wave cameras: Planck's second constant over an effective wavelength of 10 µm, and of 9 µm.
_TYPICAL_B_K = 1430.0
_EXTREME_B_K = 1600.0
_NOTE = message(
    "The file holds no calibration, so the new settings were applied with the response of a typical long-wave camera."
)


def with_surface(thermogram: Thermogram, overrides: SceneParameters) -> Thermogram:
    """Undo the file's emissivity and reflected temperature, if it states both, and apply the user's settings."""
    old = thermogram.capture.scene
    new = old.overridden_by(overrides.without(*OF_THE_AIR))
    if new == old or thermogram.celsius is None or old.emissivity is None or old.reflected_c is None:
        return thermogram
    new = with_window_temperature(new)
    celsius = _corrected(thermogram.celsius, _TYPICAL_B_K, old, new)
    spread_k = np.nan_to_num(np.abs(celsius - _corrected(thermogram.celsius, _EXTREME_B_K, old, new)))
    capture = with_note(thermogram.capture.model_copy(update={"scene": new}), _NOTE)
    corrected = measured(celsius, capture, uncertainty_k=spread_k + np.float32(thermogram.uncertainty_k))
    return replace(corrected, clipping=thermogram.clipping, load_visible=thermogram.load_visible)


def with_window_temperature(scene: SceneParameters) -> SceneParameters:
    """A window whose temperature nobody states is taken to be as warm as the surroundings."""
    if scene.window_c is not None or scene.window_transmission in (None, 1):
        return scene
    return scene.model_copy(update={"window_c": scene.reflected_c})


def _corrected(celsius: FloatArray, b_k: float, old: SceneParameters, new: SceneParameters) -> FloatArray:
    old_emissivity, old_reflected_c = required(old, "emissivity", "reflected_c")
    emissivity, reflected_c = required(new, "emissivity", "reflected_c")

    def radiance(temperature_c: FloatArray | float) -> FloatArray:
        return np.asarray(1 / np.expm1(b_k / (temperature_c + ZERO_C_IN_K)), np.float32)

    leaving = old_emissivity * radiance(celsius) + (1 - old_emissivity) * radiance(old_reflected_c)
    if old.window_transmission is not None:
        leaving = old.window_transmission * leaving + (1 - old.window_transmission) * radiance(old_reflected_c)
    if new.window_transmission is not None and new.window_c is not None:
        leaving = (leaving - (1 - new.window_transmission) * radiance(new.window_c)) / new.window_transmission
    emitted = (leaving - (1 - emissivity) * radiance(reflected_c)) / emissivity
    return np.asarray(b_k / np.log1p(1 / emitted) - ZERO_C_IN_K, np.float32)
