"""Another emissivity or reflected temperature for files that hold finished temperatures and no calibration."""

from dataclasses import replace

import numpy as np

from thermovolt.formats.metadata import required
from thermovolt.formats.temperatures import ZERO_C_IN_K, measured, with_note
from thermovolt.records.base import FloatArray
from thermovolt.records.thermogram import SceneParameters, Thermogram

# Planck's B of long-wave cameras: Planck's second constant over an effective wavelength of 10 µm, and of 9 µm.
_TYPICAL_B_K = 1430.0
_EXTREME_B_K = 1600.0
_NOTE = (
    "The file holds no calibration, so the new emissivity or reflected temperature was applied "
    "with the response of a typical long-wave camera."
)


def with_surface(thermogram: Thermogram, overrides: SceneParameters) -> Thermogram:
    """Undo the file's emissivity and reflected temperature, if it states both, and apply the user's."""
    old = thermogram.capture.scene
    new = old.overridden_by(overrides.without("distance_m", "air_c", "humidity_pct", "window_transmission", "window_c"))
    if new == old or thermogram.celsius is None or old.emissivity is None or old.reflected_c is None:
        return thermogram
    celsius = _corrected(thermogram.celsius, _TYPICAL_B_K, old, new)
    spread_k = np.nan_to_num(np.abs(celsius - _corrected(thermogram.celsius, _EXTREME_B_K, old, new)))
    capture = with_note(thermogram.capture.model_copy(update={"scene": new}), _NOTE)
    corrected = measured(celsius, capture, uncertainty_k=spread_k + np.float32(thermogram.uncertainty_k))
    return replace(corrected, clipping=thermogram.clipping, load_visible=thermogram.load_visible)


def _corrected(celsius: FloatArray, b_k: float, old: SceneParameters, new: SceneParameters) -> FloatArray:
    old_emissivity, old_reflected_c = required(old, "emissivity", "reflected_c")
    emissivity, reflected_c = required(new, "emissivity", "reflected_c")

    def radiance(temperature_c: FloatArray | float) -> FloatArray:
        return np.asarray(1 / np.expm1(b_k / (temperature_c + ZERO_C_IN_K)), np.float32)

    leaving = old_emissivity * radiance(celsius) + (1 - old_emissivity) * radiance(old_reflected_c)
    emitted = (leaving - (1 - emissivity) * radiance(reflected_c)) / emissivity
    return np.asarray(b_k / np.log1p(1 / emitted) - ZERO_C_IN_K, np.float32)
