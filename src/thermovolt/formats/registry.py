"""Which reader a file needs. Most makers' files end in `.jpg`, so only content decides."""

from collections.abc import Callable
from typing import NamedTuple

from thermovolt.formats import arrays, dji, dlt664, fluke, hti, infiray, infratec, pictures, tables, testo, uncalibrated
from thermovolt.formats.content import Content
from thermovolt.formats.flir import reader as flir
from thermovolt.formats.temperatures import Stack
from thermovolt.messages import message
from thermovolt.records.read_options import ReadOptions
from thermovolt.records.thermogram import Thermogram


class Format(NamedTuple):
    name: str
    recognises: Callable[[Content], bool]
    read: Callable[[Content, ReadOptions], Thermogram | Stack | pictures.Picture]


PICTURE = Format(message("picture"), pictures.recognises, pictures.read)
TEXT = Format(tables.NAME, tables.recognises_text, tables.read_text)
_FORMATS = (
    Format(flir.NAME, flir.recognises, flir.read),
    Format(dlt664.NAME, dlt664.recognises, dlt664.read),
    Format(infiray.JPEG_NAME, infiray.recognises_jpeg, infiray.read_jpeg),
    Format(dji.NAME, dji.recognises, dji.read),
    Format(testo.NAME, testo.recognises, testo.read),
    Format(hti.NAME, hti.recognises, hti.read),
    Format(uncalibrated.HIKMICRO_NAME, uncalibrated.recognises_hikmicro, uncalibrated.read_hikmicro),
    Format(uncalibrated.UNI_T_NAME, uncalibrated.recognises_uni_t, uncalibrated.read_uni_t),
    Format(fluke.NAME, fluke.recognises_zip, fluke.read_zip),
    Format(fluke.NAME, fluke.recognises_old, fluke.read_old),
    Format(infiray.IRG_NAME, infiray.recognises_irg, infiray.read_irg),
    Format(infratec.NAME, infratec.recognises, infratec.read),
    Format(arrays.TIFF_NAME, arrays.recognises_tiff, arrays.read_tiff),
    Format(arrays.NPY_NAME, arrays.recognises_npy, arrays.read_npy),
    Format(arrays.PNG_NAME, arrays.recognises_png, arrays.read_png),
    Format(tables.XLSX_NAME, tables.recognises_xlsx, tables.read_xlsx),
    PICTURE,
    TEXT,
)


def identify(content: Content) -> Format | None:
    return next((candidate for candidate in _FORMATS if candidate.recognises(content)), None)
