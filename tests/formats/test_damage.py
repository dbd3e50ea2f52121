"""Damage gives a thermogram or a ReadError: no other exception, no long wait and no large allocation."""

import io
import logging
import time
import tracemalloc
from functools import cache

import imagecodecs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, TiffImagePlugin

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


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("fill", [b"\0", b"\xff"], ids=["zeros", "erased"])
def test_an_interrupted_copy_is_refused_or_has_lost_less_than_a_row(name, fill):
    data, warmth = intact(name)
    for kept in np.linspace(0, len(data), 25, endpoint=False, dtype=int):
        try:
            frames = list(read_frames(data[:kept].ljust(len(data), fill)))
        except ReadError:
            continue
        for frame in frames:
            assert frame.warmth.shape == warmth.shape
            assert np.array_equal(frame.warmth[:-1], warmth[:-1]), kept


NOISY_C = build.SCENE_C.repeat(5, 0).repeat(5, 1) + np.random.default_rng(0).normal(0, 0.1, (90, 120))
LARGE = {
    "dlt664": lambda: build.dlt664(NOISY_C),
    "testo": lambda: build.bmt(NOISY_C),
    "irg": lambda: build.irg(celsius=NOISY_C),
    "fff": lambda: build.fff(build.flir_counts(NOISY_C)),
    "csq": lambda: build.fff(build.flir_counts(NOISY_C), coding="jpegls"),
    "dji": lambda: build.dji(NOISY_C),
    "tiff": lambda: build.tiff(NOISY_C.astype(np.float32)),
    "tiff lzw": lambda: build.tiff(NOISY_C.astype(np.float32), compression="lzw"),
    "npy counts": lambda: build.npy(build.flir_counts(NOISY_C)),
    "csv": lambda: "\n".join(build.lines(NOISY_C)).encode(),
}


@pytest.mark.parametrize("name", LARGE)
@pytest.mark.parametrize(
    "block", [bytes(4096), b"\xff" * 4096, np.random.default_rng(1).bytes(4096)], ids=["zeros", "erased", "foreign"]
)
def test_a_lost_block_among_the_pixels_is_refused(name, block):
    data = LARGE[name]()
    assert read(data).warmth.shape == NOISY_C.shape
    at = len(data) // 2
    with pytest.raises(ReadError):
        read(data[:at] + block + data[at + len(block) :])


@pytest.mark.parametrize(
    "make",
    [lambda picture: build.flir_jpeg(picture=picture), lambda picture: build.irg(tail=picture)],
    ids=["screen", "photo"],
)
def test_a_copy_interrupted_after_the_temperatures_keeps_them_with_a_doubt(make):
    data = make(build.encode(np.random.default_rng(0).integers(0, 255, (72, 96, 3))))
    assert not read(data + bytes(1000)).capture.doubts
    thermogram = read(data[:-1000] + bytes(1000))
    assert np.array_equal(thermogram.celsius, read(data).celsius)
    assert "copy it again" in thermogram.capture.doubts[0]


def test_a_sequence_whose_later_frames_are_blank_does_not_just_end():
    frames = read_frames(build.fff() * 2 + bytes(3 * len(build.fff())))
    assert [next(frames).frame, next(frames).frame] == [0, 1]
    with pytest.raises(ReadError, match="blank"):
        next(frames)


@pytest.mark.parametrize("shape", ["sky", "footprint", "letterbox"])
def test_zeros_that_belong_to_the_scene_are_no_damage(shape):
    y, x = np.indices(NOISY_C.shape)
    is_zero = {
        "sky": y < 30 + 5 * np.sin(x / 9),
        "footprint": abs(x - 60) + abs(y - 45) > 40,
        "letterbox": abs(y - 45) > 30,
    }[shape]
    scene = np.where(is_zero, 0, NOISY_C).astype(np.float32)
    for data in (build.dlt664(scene), build.tiff(scene)):
        assert np.array_equal(read(data).celsius, scene)


@pytest.mark.parametrize("kind", ["JPEG", "BMP", "PNG"])
def test_an_interrupted_copy_of_a_picture_is_refused(kind):
    data = picture_file(kind)
    with pytest.raises(ReadError, match="damaged"):
        read(data[: len(data) * 7 // 10].ljust(len(data), b"\0"))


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


@pytest.mark.parametrize("orientation", [1, 3, 6])
@pytest.mark.parametrize(
    ("mode", "compression"),
    [
        *((mode, "tiff_lzw") for mode in ("RGB", "P", "LA", "CMYK")),
        *(("RGBA", "packbits"), ("YCbCr", "jpeg"), ("L", "jpeg"), ("1", "group4")),
    ],
)
def test_a_compressed_tiff_picture_is_decoded_once_and_rightly(mode, compression, orientation, monkeypatch):
    data = picture_file("TIFF", mode, compression=compression, tiffinfo={274: orientation})
    expected = np.array(Image.open(io.BytesIO(data)).convert("RGB"))
    calls = []
    for owner, name in ((imagecodecs, "tiff_decode"), (TiffImagePlugin.TiffImageFile, "_load_libtiff")):
        decode = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda source, decode=decode: calls.append(decode) or decode(source))
    assert np.array_equal(decode_rgb(data), expected)
    assert len(calls) == 1
