"""TIFF and NumPy files, and the rules for a bare grid of numbers whose meaning the file may not state."""

import io

from thermovolt.formats import pictures
from thermovolt.formats.binary import check_size
from thermovolt.formats.content import Content
from thermovolt.formats.temperatures import measured
from thermovolt.records.read_options import ReadOptions
from thermovolt.records.thermogram import Capture, Thermogram


def recognises_tiff(content: Content) -> bool:
    return content.data.startswith((b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"))


def read_tiff(content: Content, options: ReadOptions) -> Thermogram | pictures.Picture:
    import tifffile

    with tifffile.TiffFile(io.BytesIO(content.data)) as tiff:
        page = tiff.pages.first
        check_size(page.imagelength, page.imagewidth)
        if page.bitspersample <= 8 or page.samplesperpixel > 1:
            return pictures.read(content, options)
        return measured(page.asarray(maxworkers=1), Capture(format="TIFF"))
