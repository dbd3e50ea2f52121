"""What a bare grid of numbers means: temperatures in some unit, or counts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from thermovolt.formats.temperatures import ZERO_C_IN_K, celsius_from, measured, relative, scaled, with_note
from thermovolt.records.errors import ReadError
from thermovolt.records.read_options import ReadOptions, Unit
from thermovolt.records.thermogram import Capture, Source, Thermogram

_SAMPLE_SIDE = 32
_COUNTS_FROM = 1000
"""No scene's median is this high in any unit."""
_KELVIN_FROM = 200
"""A median above this could be kelvin as well as Celsius."""
_FAHRENHEIT_FROM = 55
"""A median above this is unusual in Celsius."""


def interpret(
    values: NDArray[Any], capture: Capture, options: ReadOptions, source: Source, stated_unit: Unit | None = None
) -> Thermogram:
    """Celsius is assumed only where it is the one likely meaning. Otherwise the numbers just rank the pixels."""
    typical, are_whole = _typical(values)
    unit = stated_unit or options.unit
    if typical >= _COUNTS_FROM or (are_whole and unit is None):
        if options.kelvin_per_count is not None:
            return measured(scaled(values, options.kelvin_per_count), capture, source=source)
        if typical >= _FAHRENHEIT_FROM or values.dtype.kind != "f":
            advice = "give their scale with --kelvin-per-count, or their unit with --input-unit, or export temperatures"
            return relative(values, capture, f"its numbers, typically {typical:g}, look like counts; {advice}")
    if unit is None and typical >= _KELVIN_FROM:
        advice = "give the unit with --input-unit"
        return relative(values, capture, f"its numbers, typically {typical:g}, may be kelvin or degrees; {advice}")
    if unit is None and typical >= _FAHRENHEIT_FROM:
        capture = with_note(capture, "The file states no unit and was read as Celsius; if not, give --input-unit.")
    if stated_unit and options.unit not in (None, stated_unit):
        capture = with_note(capture, f"The unit {options.unit} was not applied: the file states {stated_unit}.")
    return measured(celsius_from(values.astype(np.float32, copy=False), unit or "C"), capture, source=source)


def checked_as_celsius(thermogram: Thermogram) -> Thermogram:
    """Refuse an array of kelvin or counts that was given as Celsius: every part would be a critical fault."""
    if 2 * np.count_nonzero(thermogram.warmth >= _KELVIN_FROM) > thermogram.warmth.size:
        raise ReadError(f"most values are over {_KELVIN_FROM}, so they look like kelvin or counts; give Celsius")
    return thermogram


def _typical(values: NDArray[Any]) -> tuple[float, bool]:
    """The median of the pixels that hold something, and whether they are whole numbers."""
    rows, columns = values.shape
    for sample in (values[:: rows // _SAMPLE_SIDE + 1, :: columns // _SAMPLE_SIDE + 1], values):
        # Zero and very negative numbers are what mosaics and masks are padded with.
        held = sample[np.isfinite(sample) & (sample > -ZERO_C_IN_K) & (sample != 0)]
        if held.size:
            return float(np.partition(held, held.size // 2)[held.size // 2]), bool((held == np.rint(held)).all())
    if (values == 0).any():
        return 0.0, True
    raise ReadError("no pixel of this file has a value")
