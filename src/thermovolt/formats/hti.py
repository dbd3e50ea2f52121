"""HTI's JPEG: the screen, the photo, then temperatures in tenths of a degree and the shot's details."""

import struct

from thermovolt.formats.binary import text
from thermovolt.formats.content import JPEG_START, Content, jpeg_end, starts_with
from thermovolt.formats.damage import stored_pixels
from thermovolt.formats.metadata import local_time
from thermovolt.formats.pictures import lazy_photo
from thermovolt.formats.settings import with_settings
from thermovolt.formats.temperatures import measured, scaled
from thermovolt.messages import message
from thermovolt.records.read_options import ReadOptions
from thermovolt.records.thermogram import Capture, Thermogram

NAME = "HTI JPEG"
_SIZE = struct.Struct("<HH")
_DETAILS = struct.Struct("<4x20s20x20s24xI")
_SIDES = range(16, 1281)


def recognises(content: Content) -> bool:
    """Two undeclared JPEGs and then a believable size, or a cut inside the second."""
    if content.has_more_pictures or not starts_with(content.trailer, JPEG_START):
        return False
    at = _photo_end(content)
    if at is None:
        return True
    return at + _SIZE.size <= len(content.data) and all(side in _SIDES for side in _SIZE.unpack_from(content.data, at))


def read(content: Content, options: ReadOptions) -> Thermogram:
    data, at = content.data, _photo_end(content)
    if at is None:
        raise ValueError(message("it ends inside its photo"))
    columns, rows = _SIZE.unpack_from(data, at)
    tenths = stored_pixels(data, at + _SIZE.size, "<i2", rows, columns)
    grey_at = at + _SIZE.size + tenths.nbytes
    if _SIZE.unpack_from(data, grey_at) != (columns, rows):
        raise ValueError(message("its two sizes differ"))
    model, time, emissivity_pct = _DETAILS.unpack_from(data, grey_at + _SIZE.size + tenths.size)
    capture = Capture(format=NAME, maker="HTI", model=text(model), taken=local_time(text(time)))
    capture = with_settings(capture, emissivity=emissivity_pct / 100)
    return measured(scaled(tenths, 0.1, 0), capture, photo=lazy_photo(data[len(data) - len(content.trailer) : at]))


def _photo_end(content: Content) -> int | None:
    return jpeg_end(content.data, len(content.data) - len(content.trailer))
