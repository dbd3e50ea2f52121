"""Whether the sun was up, since it warms one side of a column by as much as a small fault does."""

import math
from datetime import datetime, timedelta

import numpy as np

from thermovolt.records.thermogram import Position, Thermogram

_LIT_GREY = 70
"""A photo's median, of 255. A camera's own lamp or a yard's floodlights leave most of it darker."""
_TILT_DEG = 23.44


def is_daylight(thermogram: Thermogram) -> bool:
    """A time alone does not tell, since many cameras' clocks are never set."""
    taken, position = thermogram.capture.taken, thermogram.capture.position
    if taken and position and sun_elevation_deg(taken, position, thermogram.capture.utc_offset_minutes) > 0:
        return True
    photo = thermogram.small_visible
    return photo is not None and bool(np.median(photo[::16, ::16]) >= _LIT_GREY)


def sun_elevation_deg(taken: datetime, position: Position, utc_offset_minutes: int | None) -> float:
    """To a few degrees. A clock with no zone is taken to show the sun's own time, which may be an hour or two off."""
    if utc_offset_minutes is not None:
        taken += timedelta(hours=position.longitude_deg / 15, minutes=-utc_offset_minutes)
    declination = math.radians(-_TILT_DEG * math.cos(2 * math.pi * (taken.timetuple().tm_yday + 10) / 365.25))
    hour_angle = math.radians(15 * (taken.hour + taken.minute / 60 - 12))
    latitude = math.radians(position.latitude_deg)
    height = math.sin(latitude) * math.sin(declination) + math.cos(latitude) * math.cos(declination) * math.cos(
        hour_angle
    )
    return math.degrees(math.asin(min(max(height, -1), 1)))
