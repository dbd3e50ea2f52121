"""What a bare grid of numbers means: temperatures in some unit, counts, or no image at all."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from thermovolt.formats.damage import intact
from thermovolt.formats.telemetry import without_telemetry
from thermovolt.formats.temperatures import ZERO_C_IN_K, celsius_from, measured, relative, scaled, with_doubt, with_note
from thermovolt.formats.units import StatedUnit
from thermovolt.messages import message
from thermovolt.records.errors import NotAThermogramError, ReadError
from thermovolt.records.read_options import ReadOptions
from thermovolt.records.thermogram import Capture, Source, Thermogram

SMALLEST_SIDE = 8
"""Of the smallest thermopile arrays."""
NARROWEST_CAMERA = 80

_SAMPLE_SIDE = 32
_COUNTS_FROM = 1000
"""No scene's median is this high in any unit."""
_KELVIN_FROM = 200
"""A median above this could be kelvin as well as Celsius."""
_FAHRENHEIT_FROM = 50
"""A median above this is hotter than any air in Celsius, and an ordinary day in Fahrenheit."""
_WARM_PART = 0.95
"""The quantile that stands for the structure, where the median is cold sky."""
_CONVENTION_FAHRENHEIT_FROM = 80
"""The same where Celsius is the format's convention: a camera's high range can lift a whole scene by tens of kelvin."""
_STRETCHED_RANGES = ((0, 100), (0, 255))
_STANDARDISED_WITHIN = 0.01
_UNRELATED_COLUMNS_STEP = 5
_UNRELATED_COLUMNS_RATIO = 10
_ASSUMED = message("The file states no unit, so Celsius was assumed; if that is wrong, give its unit.").at_terminal(
    "give --input-unit", instead_of="give its unit"
)
_MAY_BE_FAHRENHEIT = message(
    "It was graded as Celsius, but could be Fahrenheit under a cold sky; say which."
).at_terminal("say which with --input-unit", instead_of="say which")


def interpret(
    values: NDArray[Any],
    capture: Capture,
    options: ReadOptions,
    source: Source,
    stated: StatedUnit | None = None,
    *,
    is_celsius_by_convention: bool = False,
) -> Thermogram:
    """Celsius is assumed, with a note, where it is the one likely meaning. Otherwise the numbers rank the pixels."""
    _check_is_image(values)
    values, telemetry_note = without_telemetry(values)
    if telemetry_note:
        capture = with_note(capture, telemetry_note)
    if source != "table":
        intact(values)
    if stated == "radiance":
        return relative(values, capture, message("it states that its numbers are radiance; export temperatures"))
    held = _sample(values)
    typical, are_whole = float(held[held.size // 2]), bool((held == np.rint(held)).all())
    unit = None if stated == "counts" else stated or options.unit
    if stated == "counts" or typical >= _COUNTS_FROM or (are_whole and unit is None):
        if options.kelvin_per_count is not None:
            return measured(scaled(values, options.kelvin_per_count), capture, source=source)
        if stated == "counts" or typical >= _KELVIN_FROM or values.dtype.kind != "f":
            note = (
                message(
                    "its numbers, typically {typical:g}, look like counts; give their scale, or their unit, or export "
                    "temperatures",
                    typical=typical,
                )
                .at_terminal("their scale with --kelvin-per-count", instead_of="their scale")
                .at_terminal("their unit with --input-unit", instead_of="their unit")
            )
            return relative(values, capture, note)
    if unit is None:
        if _is_rescaled(values, typical):
            return relative(values, capture, message("its numbers were rescaled to a fixed range; export temperatures"))
        if typical >= (_CONVENTION_FAHRENHEIT_FROM if is_celsius_by_convention else _FAHRENHEIT_FROM):
            return _asking_for_unit(values, capture, typical)
        if held[int(held.size * _WARM_PART)] >= _FAHRENHEIT_FROM and not is_celsius_by_convention:
            capture = with_doubt(capture, _MAY_BE_FAHRENHEIT)
        capture = with_note(capture, _ASSUMED)
    elif options.unit not in (None, unit):
        capture = with_note(
            capture,
            message("The unit {given} was not applied: the file states {unit}.", given=str(options.unit), unit=unit),
        )
    return measured(celsius_from(values.astype(np.float32, copy=False), unit or "C"), capture, source=source)


def checked_as_celsius(thermogram: Thermogram) -> Thermogram:
    """Refuse an array of kelvin or counts that was given as Celsius: every part would be a critical fault."""
    if 2 * np.count_nonzero(thermogram.warmth >= _KELVIN_FROM) > thermogram.warmth.size:
        raise ReadError(
            message(
                "most values are over {limit}, so they look like kelvin or counts; give Celsius", limit=_KELVIN_FROM
            )
        )
    return thermogram


def _asking_for_unit(values: NDArray[Any], capture: Capture, typical: float) -> Thermogram:
    """Every limit of a standard falls elsewhere in another unit, so no grade can be given."""
    if typical >= _KELVIN_FROM:
        question = message(
            "The file states no unit, and its numbers could be kelvin, Celsius or Fahrenheit; say which."
        ).at_terminal("say which with --input-unit", instead_of="say which")
    else:
        question = message(
            "The file states no unit, and its numbers could be Celsius or Fahrenheit; say which."
        ).at_terminal("say which with --input-unit", instead_of="say which")
    note = message("its numbers, typically {typical:.0f}, need their unit", typical=typical).at_terminal(
        "their unit from --input-unit", instead_of="their unit"
    )
    return relative(values, with_doubt(capture, question), note)


def _check_is_image(values: NDArray[Any]) -> None:
    rows, columns = values.shape
    if min(rows, columns) < SMALLEST_SIDE:
        raise NotAThermogramError(
            message(
                "this is not a thermal image: its numbers are {columns} wide and {rows} high",
                columns=columns,
                rows=rows,
            )
        )
    if columns < NARROWEST_CAMERA:
        across, down = (np.median(np.nan_to_num(np.abs(np.diff(values.astype(float), axis=axis)))) for axis in (1, 0))
        if across > max(_UNRELATED_COLUMNS_STEP, _UNRELATED_COLUMNS_RATIO * down):
            raise NotAThermogramError(
                message("this is not a thermal image: each of its columns holds another quantity")
            )


def _is_rescaled(values: NDArray[Any], typical: float) -> bool:
    """Whether the numbers were prepared for display or a network: within ±1, stretched to a round top, or z-scores."""
    low, high = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    if -1 <= low <= high <= 1 or (low, high) in _STRETCHED_RANGES:
        return True
    return bool(abs(typical) <= 1 and max(abs(np.nanmean(values)), abs(np.nanstd(values) - 1)) < _STANDARDISED_WITHIN)


def _sample(values: NDArray[Any]) -> NDArray[Any]:
    """Some of the pixels that hold something, in rising order."""
    rows, columns = values.shape
    for sample in (values[:: rows // _SAMPLE_SIDE + 1, :: columns // _SAMPLE_SIDE + 1], values):
        # Zero and very negative numbers are what mosaics and masks are padded with.
        held = sample[np.isfinite(sample) & (sample > -ZERO_C_IN_K) & (sample != 0)]
        if held.size:
            return np.sort(held)
    raise ReadError(message("no pixel of this file has a value"))
