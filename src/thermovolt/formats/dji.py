"""DJI's R-JPEG. One model can write two families of file, so the family is read from the data.

The two recipes need nothing from outside the file, and were checked against DJI's Thermal SDK.
"""

import math
import struct
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from thermovolt.formats.binary import grid, number
from thermovolt.formats.content import Content
from thermovolt.formats.damage import stored_pixels
from thermovolt.formats.exif import Exif
from thermovolt.formats.settings import OF_THE_WINDOW, required, stated_scene
from thermovolt.formats.temperatures import ZERO_C_IN_K, by_table, clipping_outside, measured, relative, with_note
from thermovolt.messages import message
from thermovolt.records.read_options import ReadOptions
from thermovolt.records.thermogram import Capture, SceneParameters, Thermogram

NAME = "DJI R-JPEG"
Floats = NDArray[np.float64]

_FAMILY_TAG = b"\xff\xd2\xd1\xff"
_H20T_START = b"\xaa\x55\x12"
_UNTAGGED_IIRP_BYTES = 224
_SHAPES = {640 * 512 * 2: (512, 640), 1280 * 1024 * 2: (1024, 1280)}
_SMALLEST_COUNTS_BYTES = min(_SHAPES)
_EXPORT = message("export a float TIFF with the DJI Thermal SDK")
_NO_RECIPE = message("DJI has not published how to convert this kind of R-JPEG; {advice}", advice=_EXPORT)

# Measured against DJI's software, which also adjusts for the air's moisture.
_ERROR_K, _NO_TABLE_ERROR_K, _AIR_CHANGED_ERROR_K = 0.1, 0.4, 1.5

_UNMEASURABLE_GAIN = 3
_IIRP_FULL_SCALE = 0xFFFC
_NO_TABLE = b"\xff" * 4
_TABLE_ONE = 16384
_TRANSMISSION_WITHOUT_TABLE = 0.83
_DISTANCE_WITHOUT_TABLE_M = 5.0
_LAST_OLD_VERSION = 256
_DISTANCE_RUNS_M = (
    (0.25, 1.2, 0.05), (1.3, 2, 0.1), (2.2, 4, 0.2), (4.5, 8, 0.5), (9, 14, 1), (16, 30, 2), (35, 50, 5),
    (60, 100, 10), (120, 300, 20), (350, 500, 50), (600, 1000, 100),
)  # fmt: skip

_H20T_SCENE = SceneParameters(emissivity=1.0, distance_m=5.0, reflected_c=23.0, humidity_pct=70.0)
"""DJI's software starts from these, whatever the file says."""
_CURVE_LENGTH = 16384
_COUNTS_PER_CURVE_STEP = 4


def recognises(content: Content) -> bool:
    if content.payloads(4, _FAMILY_TAG):
        return True
    has_counts = any(sum(map(len, content.payloads(app))) >= _SMALLEST_COUNTS_BYTES for app in (3, 4))
    return has_counts and (Exif(content).maker or "").upper().startswith("DJI")


def read(content: Content, options: ReadOptions) -> Thermogram:
    capture = Exif(content).capture(NAME)
    if content.payloads(2, b"Plug"):
        return relative(_counts(content.joined(4), "<u2"), capture, _NO_RECIPE)
    pixels, header, table = content.joined(3), content.joined(4), content.joined(5)
    if content.picture_shape is None:
        raise ValueError(message("it ends before its picture"))
    family = header[4:8] if header.startswith(_FAMILY_TAG) else None
    stated_shape = struct.unpack_from("<HH", header, 0x9D)[::-1] if family == b"iirp" else None
    counts = _counts(pixels, "<i2" if family == b"girp" else "<u2", stated_shape)
    if _has_density_filter(content, header):
        return relative(counts, capture, message("it was taken through a density filter; {advice}", advice=_EXPORT))
    if family == b"iirp":
        return _read_iirp(counts, header[32:], table, capture, options.scene)
    if family is None and header.startswith(_H20T_START):
        return _read_h20t(counts, header, table, capture, options.scene)
    if family is None and len(header) == _UNTAGGED_IIRP_BYTES:
        return _read_iirp(counts, header, table, capture, options.scene)
    return relative(counts, capture, _NO_RECIPE)


def _has_density_filter(content: Content, header: bytes) -> bool:
    """Flagged in a segment of its own, or by early firmware in the header."""
    flagged = any(any(payload[12:14]) for payload in content.payloads(7, b"DJI-IR_ND\0"))
    return flagged or header[0xA1:0xA6:2] == b"\x01\x01\xc1"


def _counts(pixels: bytes, dtype: str, stated_shape: tuple[int, ...] | None = None) -> NDArray[Any]:
    if stated_shape and 2 * math.prod(stated_shape) == len(pixels):
        return stored_pixels(pixels, 0, dtype, *stated_shape)
    if len(pixels) not in _SHAPES:
        raise ValueError(message("its {size:,} bytes of counts fit no DJI sensor", size=len(pixels)))
    return stored_pixels(pixels, 0, dtype, *_SHAPES[len(pixels)])


def _read_iirp(
    counts: NDArray[Any], parameters: bytes, table: bytes, capture: Capture, overrides: SceneParameters
) -> Thermogram:
    if parameters[0x60] == _UNMEASURABLE_GAIN:
        return relative(
            counts, capture, message("it was taken in a gain mode that does not measure; use high or low gain")
        )
    air_c, distance_m, emissivity, humidity, reflected_c = struct.unpack_from("<5f", parameters)
    stored = stated_scene(
        emissivity=emissivity, distance_m=distance_m, reflected_c=reflected_c, air_c=air_c, humidity_pct=humidity * 100
    )
    has_table = not table.startswith(_NO_TABLE)
    version = number("<H", table, 2) if has_table and table[4:8] == _NO_TABLE else None
    usable = overrides.without("humidity_pct", *OF_THE_WINDOW)
    if (version or 0) <= _LAST_OLD_VERSION and usable.air_c is None:
        # For older cameras DJI's software has one setting for both.
        usable = usable.model_copy(update={"air_c": usable.reflected_c})
    scene = stored.overridden_by(usable)
    emissivity, distance_m, reflected_c, air_c = required(scene, "emissivity", "distance_m", "reflected_c", "air_c")
    if has_table:
        targets_k, transmissions, used_m = _transmissions(table, version, distance_m)
    else:
        targets_k, transmissions, used_m = (
            np.zeros(1),
            np.full(1, _TRANSMISSION_WITHOUT_TABLE),
            _DISTANCE_WITHOUT_TABLE_M,
        )
    capture = capture.model_copy(update={"scene": scene.model_copy(update={"distance_m": used_m})})
    if used_m != distance_m:
        if has_table:
            note = message("This camera corrects for the air only up to {used_m:g} m, so that was used.", used_m=used_m)
        else:
            note = message("This camera corrects for the air only at {used_m:g} m, so that was used.", used_m=used_m)
        capture = with_note(capture, note)

    def celsius(levels: Floats) -> Floats:
        apparent_k = estimate_k = levels // 4 / 16
        # The transmission depends on the target's temperature, so the first answer picks a better one.
        for _ in range(2):
            air = np.interp(estimate_k, targets_k, transmissions)
            stray = (1 - emissivity) * air * (reflected_c + ZERO_C_IN_K) ** 4 + (1 - air) * (air_c + ZERO_C_IN_K) ** 4
            estimate_k = np.sqrt(np.sqrt((apparent_k**4 - stray) / (emissivity * air)))
        return estimate_k - ZERO_C_IN_K

    return measured(
        by_table(counts, celsius),
        capture,
        uncertainty_k=_AIR_CHANGED_ERROR_K
        if scene.air_c != stored.air_c
        else _ERROR_K
        if has_table
        else _NO_TABLE_ERROR_K,
        clipping=clipping_outside(counts, 0, _IIRP_FULL_SCALE),
    )


def _steps(*runs: tuple[float, float, float]) -> Floats:
    return np.concatenate([np.arange(first, last + step / 2, step) for first, last, step in runs])


def _transmissions(table: bytes, version: int | None, distance_m: float) -> tuple[Floats, Floats, float]:
    """Target temperatures, the air's transmission for each, and the distance used: some tables stop changing early."""
    distances_m = _steps(*_DISTANCE_RUNS_M)
    if (version or 0) < 64:
        targets_k, distances_m = _steps((248.15, 1623.15, 25)), distances_m[:64]
    elif (version or 0) <= _LAST_OLD_VERSION:
        targets_k = _steps((248.15, 1273.15, 25))
    else:
        targets_k = _steps((248.15, 823.15, 25), (873.15, 1873.15, 50))
    cells = grid(table, 0 if version is None else 256, "<u2", len(targets_k), len(distances_m))
    # A table for fewer temperatures ends in erased flash, which would be a transmission of 4.
    is_filled = (cells <= _TABLE_ONE).all(axis=1)
    targets_k, cells = targets_k[is_filled], cells[is_filled]
    changes = np.flatnonzero((cells != cells[:, -1:]).any(axis=0))
    if changes.size:
        distance_m = min(distance_m, round(float(distances_m[changes[-1] + 1]), 2))
    column = float(np.interp(distance_m, distances_m, np.arange(len(distances_m))))
    left = min(int(column), len(distances_m) - 2)
    return targets_k, cells[:, left : left + 2] @ np.array([left + 1 - column, column - left]) / _TABLE_ONE, distance_m


def _read_h20t(
    counts: NDArray[Any], header: bytes, curve_bytes: bytes, capture: Capture, overrides: SceneParameters
) -> Thermogram:
    scene = _H20T_SCENE.overridden_by(overrides.without("air_c", *OF_THE_WINDOW))
    capture = capture.model_copy(update={"scene": scene})
    emissivity, distance_m, reflected_c, humidity_pct = required(
        scene, "emissivity", "distance_m", "reflected_c", "humidity_pct"
    )
    stored = struct.unpack_from("<HHHh", header, 0x44)
    if scene == _H20T_SCENE and stored != (distance_m, humidity_pct, emissivity * 100, reflected_c * 10):
        note = message(
            "The file states {distance_m} m, {humidity_pct} % humidity and an emissivity of {emissivity_pct} "
            "%, which DJI's software ignores too.",
            distance_m=stored[0],
            humidity_pct=stored[1],
            emissivity_pct=stored[2],
        )
        capture = with_note(capture, note)
    curve = np.frombuffer(curve_bytes, "<i2", _CURVE_LENGTH)
    step_of = partial(_h20t_curve_step, header=header, curve=curve, distance_m=distance_m, humidity_pct=humidity_pct)
    gain_pct, offset_tenths = struct.unpack_from("<Hh", header, 0x54)

    def celsius(levels: Floats) -> Floats:
        apparent, reflected = (curve[step_of(levels)] / 10 + 273) ** 4, (reflected_c + 273) ** 4
        corrected_c = ((apparent - reflected) / emissivity + reflected) ** 0.25 - 273
        return np.asarray(corrected_c * gain_pct / 100 + offset_tenths / 10)

    temperatures = by_table(counts, celsius)
    # The curve is flat beyond the calibrated range.
    ends = curve[step_of(np.array([counts.min(), counts.max()], np.float64))]
    low = float(np.nanmin(temperatures)) if ends[0] <= curve[0] else -np.inf
    high = float(np.nanmax(temperatures)) if ends[1] >= curve[-1] else np.inf
    return measured(temperatures, capture, uncertainty_k=_ERROR_K, clipping=clipping_outside(temperatures, low, high))


def _h20t_curve_step(
    levels: Floats, header: bytes, curve: NDArray[np.int16], distance_m: float, humidity_pct: float
) -> NDArray[np.intp]:
    """Where counts fall on the calibration curve, once the sensor's drift and the air's loss are taken out."""

    def stored(offset: int, layout: str = "<f") -> float:
        return float(number(layout, header, offset))

    calibrated_at_c = stored(0x58, "<h") / 10 if stored(0x58, "<h") >= -2735 else stored(0x64)

    def lens_drift(lens_c: float) -> float:
        return stored(0x28) * (lens_c - calibrated_at_c) ** 2 + stored(0x2C) * (lens_c - calibrated_at_c)

    shutter_c = stored(0xA4)
    shutter = _COUNTS_PER_CURVE_STEP * int(np.searchsorted(curve, round(shutter_c * 10)))
    drift = stored(0x3C) - stored(0x38) - stored(0x24) * (shutter_c - calibrated_at_c)
    drift += lens_drift(stored(0xA8)) - lens_drift(stored(0x88))
    beyond_m = distance_m - 50
    by_distance = 1 + (stored(0x4C, "<i") * beyond_m**2 - stored(0x50, "<i") * beyond_m) / 100_000
    loss = (1 + (humidity_pct - 70) / 448) * by_distance
    signal = ((levels - stored(0x146, "<H")) * stored(0x34) / 79 + shutter + drift) / loss
    if not np.isfinite(signal).all():
        raise ValueError(message("its calibration is impossible"))
    return np.clip(np.rint(signal / _COUNTS_PER_CURVE_STEP), 0, _CURVE_LENGTH - 1).astype(np.intp)
