"""Any supported file to thermograms."""

import io
import sys
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

from thermovolt.formats import SUFFIXES, TEXT_SUFFIXES, pairing
from thermovolt.formats.binary import MAX_FILE_BYTES, blaming_the_file
from thermovolt.formats.content import Content, lacks_jpeg_end
from thermovolt.formats.damage import ends_blank
from thermovolt.formats.flir import container
from thermovolt.formats.flir import reader as flir
from thermovolt.formats.pictures import Picture, lazy_photo
from thermovolt.formats.registry import TEXT, identify
from thermovolt.formats.settings import SETTINGS, doubts_about
from thermovolt.formats.temperatures import EXPORT_ADVICE, Stack, with_doubt, with_note
from thermovolt.messages import both, message
from thermovolt.records.errors import InputError, NotAThermogramError, ReadError
from thermovolt.records.read_options import ReadOptions
from thermovolt.records.thermogram import Thermogram

FileSource = str | PathLike[str] | bytes
_DEFAULTS = ReadOptions()
_INTERRUPTED = message(
    "The end of the file is blank, as after an interrupted copy, and a picture in it is lost; copy it again."
)


def read(source: FileSource, options: ReadOptions | None = None, **fields: Any) -> Thermogram:
    """Read a file, given by path or as bytes; of a sequence, the first frame.

    The fields of `options` may also be given by name, as in `read(path, emissivity=0.9)` or
    `read(path, scale_c=(20, 60))`. Raises ReadError, which names the cause.
    """
    with closing(read_frames(source, options, **fields)) as frames:
        return next(frames)


def read_frame(source: FileSource, frame: int, options: ReadOptions | None = None) -> Thermogram | None:
    """One frame, without decoding the others; None if the file ends before it."""
    with closing(read_frames(source, options, start=frame)) as frames:
        return next(frames, None)


def read_frames(
    source: FileSource, options: ReadOptions | None = None, *, every: int = 1, start: int = 0, **fields: Any
) -> Generator[Thermogram, None, None]:
    """Every `every`th frame from `start`, without decoding the others. A still image is a sequence of one.

    FLIR sequences are streamed in constant memory.
    """
    if every < 1 or start < 0:
        raise InputError(f"every must be 1 or more and start 0 or more, not {every} and {start}")
    options = options or _DEFAULTS
    if fields:
        options = options.updated(**fields)
    file = source if isinstance(source, bytes | Path) else Path(source)
    path = file if isinstance(file, Path) else None
    with _opened(file) if isinstance(file, Path) else io.BytesIO(file) as stream:
        for thermogram in _decode(stream, options, range(start, sys.maxsize, every), path):
            yield _noting_unused(_with_photo(thermogram, path), _unused_overrides(options, thermogram))


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    try:
        if not path.is_file():
            raise ReadError(
                message("{path} is not a file", path=str(path))
                if path.exists()
                else message("{path} does not exist", path=str(path))
            )
        with path.open("rb", buffering=0) as stream:
            yield stream
    except OSError as error:
        raise ReadError(message("cannot read {path}: {cause}", path=str(path), cause=str(error.strerror))) from error


def _decode(stream: BinaryIO, options: ReadOptions, wanted: range, path: Path | None) -> Iterator[Thermogram]:
    if stream.read(len(container.SIGNATURE)) == container.SIGNATURE:
        return _measured(flir.read_sequence(stream, options, wanted), flir.SEQUENCE_NAME, options)
    content = _whole(stream)
    format_name, decoded = _read_content(content, options, path)
    if isinstance(decoded, Stack):
        return _measured(decoded.frames(wanted), format_name, options)
    if 0 not in wanted:
        return iter(())
    if isinstance(decoded, Picture):
        return iter([_from_colours(decoded, options, path)])
    if ends_blank(content.data) and (
        lacks_jpeg_end(content.data) or (decoded.load_visible and decoded.visible is None)
    ):
        decoded = replace(decoded, capture=with_doubt(decoded.capture, _INTERRUPTED))
    return _measured(iter([decoded]), format_name, options)


def _with_photo(thermogram: Thermogram, path: Path | None) -> Thermogram:
    photo = pairing.find_photo(path) if path and thermogram.load_visible is None else None
    return replace(thermogram, load_visible=lazy_photo(photo)) if photo else thermogram


def _measured(frames: Iterator[Thermogram], format_name: str, options: ReadOptions) -> Iterator[Thermogram]:
    """Guards the decoding of each frame, and not the caller's work between frames."""
    while True:
        with blaming_the_file(format_name):
            thermogram = next(frames, None)
        if thermogram is None:
            return
        if thermogram.celsius is not None and (doubts := tuple(doubts_about(thermogram.capture.scene))):
            thermogram = replace(thermogram, capture=with_doubt(thermogram.capture, *doubts))
        yield _noting_unused(thermogram, _scale_options(options, thermogram))


def _whole(stream: BinaryIO) -> Content:
    size = stream.seek(0, io.SEEK_END)
    if not size:
        raise ReadError(message("the file is empty"))
    if size > MAX_FILE_BYTES:
        raise ReadError(
            message(
                "the file has {size:,} MiB; one image may have {most} MiB", size=size >> 20, most=MAX_FILE_BYTES >> 20
            )
        )
    stream.seek(0)
    return Content(stream.read())


def _read_content(
    content: Content, options: ReadOptions, path: Path | None
) -> tuple[str, Thermogram | Stack | Picture]:
    with blaming_the_file(message("image")):
        file_format = identify(content)
    if file_format is None:
        raise ReadError(message("the format is not known; {advice}", advice=EXPORT_ADVICE))
    try:
        with blaming_the_file(file_format.name):
            return file_format.name, file_format.read(content, options)
    except NotAThermogramError:
        # Such as an error page saved by a failed download, which must not be passed over like a read-me.
        if file_format is TEXT and path and path.suffix.lower() in SUFFIXES.difference(TEXT_SUFFIXES):
            raise ReadError(
                message("this {suffix} file holds text and no image; copy it again", suffix=path.suffix)
            ) from None
        raise


def _from_colours(picture: Picture, options: ReadOptions, path: Path | None) -> Thermogram:
    if path and pairing.is_named_as_photo(path):
        raise NotAThermogramError(message("by its name this is a visible photo, not a thermogram"))
    from thermovolt.colourbar.picture import read_picture  # Brings in OpenCV, which measured files do not need.

    unit = options.picture.unit or options.unit
    return read_picture(picture.rgb, options.picture.model_copy(update={"unit": unit}), picture.capture)


def _scale_options(options: ReadOptions, thermogram: Thermogram) -> list[str]:
    """The scales that the user gave and that mean nothing for a file of measurements or counts."""
    given = {
        message("colour scale"): options.picture != _DEFAULTS.picture,
        message("kelvin per count"): thermogram.celsius is None and options.kelvin_per_count is not None,
    }
    return [name for name, is_given in given.items() if is_given]


def _unused_overrides(options: ReadOptions, thermogram: Thermogram) -> list[str]:
    """Readers record the parameters they used, so whatever differs from the user's was not applied."""
    used = thermogram.capture.scene
    return [SETTINGS[name].name for name, value in options.scene if value not in (None, getattr(used, name))]


def _noting_unused(thermogram: Thermogram, unused: list[str]) -> Thermogram:
    if not unused:
        return thermogram
    note = message("The given {settings} could not be applied to this kind of file.", settings=both(unused))
    return replace(thermogram, capture=with_note(thermogram.capture, note))
