"""Which reader a file needs. Most makers' files end in `.jpg`, so only content decides."""

from collections.abc import Callable
from typing import NamedTuple

from thermovolt.formats import arrays, dlt664, pictures
from thermovolt.formats.content import Content
from thermovolt.formats.flir import reader as flir
from thermovolt.records.read_options import ReadOptions
from thermovolt.records.thermogram import Thermogram


class Format(NamedTuple):
    name: str
    recognises: Callable[[Content], bool]
    read: Callable[[Content, ReadOptions], Thermogram | pictures.Picture]


PICTURE = Format("picture", pictures.recognises, pictures.read)
_FORMATS = (
    Format(flir.NAME, flir.recognises, flir.read),
    Format(dlt664.NAME, dlt664.recognises, dlt664.read),
    Format("TIFF", arrays.recognises_tiff, arrays.read_tiff),
    PICTURE,
)


def identify(content: Content) -> Format | None:
    return next((candidate for candidate in _FORMATS if candidate.recognises(content)), None)
