"""What a file says about its shot, kept only where it can be true. A bad field must not cost the temperatures."""

import math
import re
from datetime import datetime, timedelta

from thermovolt.records.thermogram import Position

_EPOCH = datetime(1970, 1, 1)
_LAST_SECOND = 2**32
_WIDEST_OFFSET_MINUTES = 14 * 60
_WRITTEN_OFFSET = re.compile(r"([-+])(\d\d):?(\d\d)")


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


def utc_offset(minutes: int) -> int | None:
    return minutes if abs(minutes) <= _WIDEST_OFFSET_MINUTES else None


def written_utc_offset(written: str | None) -> int | None:
    """Minutes, from such as `+05:30`."""
    found = _WRITTEN_OFFSET.fullmatch(written or "")
    return utc_offset(int(found[1] + "1") * (60 * int(found[2]) + int(found[3]))) if found else None
