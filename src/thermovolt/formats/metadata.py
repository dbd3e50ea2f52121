"""What a file says about its shot, kept only where it can be true. A bad field must not cost the temperatures."""

import math
import re
from datetime import datetime, timedelta

from pydantic import ValidationError

from thermovolt.records.errors import ReadError
from thermovolt.records.thermogram import Position, SceneParameters

SCENE_WORDS = {
    "emissivity": "emissivity",
    "distance_m": "distance",
    "reflected_c": "reflected temperature",
    "air_c": "air temperature",
    "humidity_pct": "humidity",
}

_EPOCH = datetime(1970, 1, 1)
_LAST_SECOND = 2**32
_STORED_DECIMALS = 4
"""Drops the noise that a 32-bit float adds to a typed value."""


def stated_scene(**values: float | None) -> SceneParameters:
    """Scene parameters without those that are impossible."""
    rounded = {name: round(value, _STORED_DECIMALS) for name, value in values.items() if value is not None}
    try:
        return SceneParameters(**rounded)
    except ValidationError as error:
        impossible = {problem["loc"][0] for problem in error.errors()}
        return SceneParameters(**{name: value for name, value in rounded.items() if name not in impossible})


def stated_range(low_c: float, high_c: float) -> tuple[float, float] | None:
    return (round(low_c, 3) + 0.0, round(high_c, 3) + 0.0) if -math.inf < low_c < high_c < math.inf else None


def position(latitude_deg: float, longitude_deg: float, altitude_m: float | None) -> Position | None:
    """None for 0, 0, which is how cameras say that they had no fix."""
    if not (abs(latitude_deg) <= 90 and abs(longitude_deg) <= 180) or latitude_deg == longitude_deg == 0:
        return None
    known_altitude_m = altitude_m if altitude_m is not None and math.isfinite(altitude_m) else None
    return Position(latitude_deg=latitude_deg, longitude_deg=longitude_deg, altitude_m=known_altitude_m)


def local_time(written: str | None) -> datetime | None:
    """From YYYYMMDDhhmmss, with or without separators."""
    digits = re.sub(r"\D", "", written or "")
    try:
        return datetime.fromisoformat(f"{digits[:8]}T{digits[8:14]}")
    except ValueError:
        return None


def time_since_1970(seconds: float) -> datetime | None:
    return _EPOCH + timedelta(seconds=seconds) if 0 < seconds < _LAST_SECOND else None


def required(scene: SceneParameters, *names: str) -> list[float]:
    """The parameters that a recipe cannot do without."""
    values = [getattr(scene, name) for name in names]
    if None in values:
        raise ReadError(f"the file states an impossible {SCENE_WORDS[names[values.index(None)]]}; give the right one")
    return values
