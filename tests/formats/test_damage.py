"""Damage gives a thermogram or a ReadError: no other exception, no long wait and no large allocation."""

import io
import logging
import time
import tracemalloc
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.formats import build
from thermovolt import ReadError, read, read_frames
from thermovolt.formats.pictures import decode_rgb

FILES = {name: make for name, (make, _) in build.MEASURED.items()} | build.COUNTS_ONLY
PATCHES = st.sampled_from([b"\xff\xff\xff\x7f", b"\xff" * 8, bytes(4)]) | st.binary(min_size=1, max_size=4)


@cache
def intact(name):
    data = FILES[name]()
    return data, read(data).warmth


@pytest.fixture(autouse=True)
def pictures_are_refused(monkeypatch):
    """Damage can leave a plain picture, and the colour-bar reader is slow and has tests of its own."""

    def refuse(*_):
        raise ReadError("a plain picture")

    monkeypatch.setattr("thermovolt.reading._from_colours", refuse)


def read_or_none(data):
    start = time.process_time()
    tracemalloc.start()
    try:
        return [frame for frame in read_frames(data) if frame.visible is None or frame.visible.size]
    except ReadError:
        return None
    finally:
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 300e6
        assert time.process_time() - start < 5


@pytest.mark.parametrize("name", [name for name in FILES if name != "csv"])
@given(share=st.floats(0, 1))
def test_a_cut_off_file_is_refused_or_its_pixels_are_whole(name, share):
    data, warmth = intact(name)
    for frame in read_or_none(data[: int(share * (len(data) - 1))]) or ():
        assert np.array_equal(frame.warmth, warmth)


@pytest.mark.parametrize("name", FILES)
@given(patches=st.lists(st.tuples(st.randoms(use_true_random=True), PATCHES), min_size=1, max_size=4))
def test_a_corrupted_file_is_refused_or_well_formed(name, patches):
    data = bytearray(intact(name)[0])
    for random, patch in patches:
        at = random.randrange(len(data))
        data[at : at + len(patch)] = patch
    for frame in read_or_none(bytes(data)) or ():
        assert frame.warmth.ndim == 2
        assert not np.isinf(frame.warmth).any()


@pytest.mark.parametrize("name", ["dlt664", "testo", "hti"])
def test_a_cut_off_matrix_is_not_taken_for_a_plain_picture(name):
    with pytest.raises(ReadError, match="cut off"):
        read(intact(name)[0][: len(build.photo()) + 700])


@pytest.mark.parametrize(
    "data",
    [
        build.fff_block({0x20: bytes(0x400), 1: build.packed(64, {0: ("3H", 2, 65535, 65535)})}),
        build.npy(np.zeros((4, 4))).replace(b"(4, 4), }" + b" " * 10, b"(999999, 999999), }"),
        b"1,2,3\n" * 200_000,
    ],
    ids=["flir", "npy", "lines"],
)
def test_sizes_beyond_the_limits(data):
    assert read_or_none(data) is None


def picture_file(kind, mode="RGB", **options):
    stream = io.BytesIO()
    noise = np.random.default_rng(0).integers(0, 255, (24, 32, 3), np.uint8)
    Image.fromarray(noise).convert(mode).save(stream, kind, **options)
    return stream.getvalue()


@pytest.mark.parametrize(
    "data",
    [picture_file("TIFF", compression=name) for name in ("raw", "tiff_lzw", "tiff_adobe_deflate")]
    + [picture_file("JPEG", exif=b"Exif\0\0II*\0\x08\0\0\0\x01\0\x0f\x01\x02\0\x01\0\0\0" + bytes(8))],
    ids=["raw", "lzw", "deflate", "exif"],
)
def test_the_error_is_all_that_a_damaged_picture_prints(data, capfd, recwarn, monkeypatch):
    monkeypatch.setattr(logging.getLogger(), "handlers", [])
    for at in (*range(8, 130), *range(-130, 0)):
        damaged = bytearray(data)
        damaged[at] ^= 0x7F
        with pytest.raises(ReadError):
            read(bytes(damaged))
    assert (capfd.readouterr().err, recwarn.list) == ("", [])


@pytest.mark.parametrize(
    ("mode", "compression"),
    [("P", "tiff_lzw"), ("RGBA", "packbits"), ("CMYK", "tiff_lzw"), ("YCbCr", "jpeg"), ("L", "jpeg"), ("1", "group4")],
)
def test_sound_tiff_pictures_are_not_taken_for_damaged(mode, compression):
    assert decode_rgb(picture_file("TIFF", mode, compression=compression)).shape == (24, 32, 3)
