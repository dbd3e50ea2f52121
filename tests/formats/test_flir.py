import struct
import tracemalloc
from datetime import datetime

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from tests.formats import build
from tests.formats.build import SCENE_C, fff, flir_counts, flir_jpeg
from thermovolt import ReadError, read, read_frames
from thermovolt.formats.orientation import turned
from thermovolt.records.errors import NotAThermogramError


@pytest.mark.parametrize("coding", ["raw", "png", "jpegls"])
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("directory_order", "<>")
def test_every_coding_and_byte_order(coding, order, directory_order):
    thermogram = read(flir_jpeg(fff(coding=coding, order=order, directory_order=directory_order)))
    assert_allclose(thermogram.celsius, SCENE_C, atol=0.01)
    assert thermogram.visible is None
    assert thermogram.clipping is None


def test_air_constants_come_from_the_file():
    air = (1.239e-8, 1.1095e-8, 0.00318, 0.0031802, 0.732)
    assert_allclose(read(fff(air=air)).celsius, SCENE_C, atol=0.01)
    assert abs(read(fff(flir_counts(SCENE_C, air=air))).celsius - SCENE_C).max() > 0.1


@pytest.mark.parametrize(
    "override", [{"emissivity": 0.6}, {"distance_m": 80}, {"reflected_c": -20}, {"air_c": 0}, {"humidity_pct": 95}]
)
def test_overrides_are_recomputed_from_the_counts(override):
    data = fff(flir_counts(SCENE_C, **override))
    thermogram = read(data, **override)
    assert abs(read(data).celsius - SCENE_C).max() > 0.1
    assert_allclose(thermogram.celsius, SCENE_C, atol=0.01)
    assert override.items() <= thermogram.capture.scene.model_dump().items()
    assert not thermogram.capture.notes


def test_humidity_stored_as_a_percentage():
    assert_allclose(read(fff(camera={0x3C: ("f", 50)})).celsius, SCENE_C, atol=0.01)


def test_an_impossible_stored_emissivity_can_be_replaced():
    data = fff(camera={0x21: ("3s", bytes(3))})
    with pytest.raises(ReadError, match="impossible emissivity"):
        read(data)
    assert_allclose(read(data, emissivity=0.95).celsius, SCENE_C, atol=0.01)


@pytest.mark.parametrize("planck_o", [build.OFFSET, 9000])
def test_a_count_of_zero_is_no_measurement(planck_o):
    counts = flir_counts(SCENE_C)
    counts[2, 3] = 0
    celsius = read(fff(counts, camera={0x308: ("if", planck_o, build.R2)})).celsius
    assert np.argwhere(np.isnan(celsius)).tolist() == [[2, 3]]


def test_values_outside_the_calibrated_range_are_marked_whatever_the_emissivity():
    scene = SCENE_C.copy()
    scene[0, :3] = 140, -35, 110
    for emissivity in (0.95, 0.5):
        thermogram = read(fff(flir_counts(scene)), emissivity=emissivity)
        assert thermogram.clipping[0, :3].tolist() == [1, -1, 0]
        assert np.count_nonzero(thermogram.clipping) == 2
    assert thermogram.capture.calibrated_range_c == (-20, 120)


def test_display_range():
    low, high = flir_counts(np.array([10.0, 50.0])).tolist()
    data = fff(order=">", camera={0x338: ("ii", (low + high) // 2, high - low)})
    assert read(data).scale_c == pytest.approx((10, 50), abs=0.02)


def test_photo_alignment_position_time_and_marks():
    thermogram = read(flir_jpeg(fff(records=build.flir_extras())))
    capture = thermogram.capture
    assert thermogram.visible.shape == (60, 80, 3)
    assert capture.photo_box == pytest.approx((0.35, 0.15, 0.85, 0.65))
    assert capture.position.model_dump() == {"latitude_deg": -12.5, "longitude_deg": -77.25, "altitude_m": 150}
    assert capture.taken == datetime(2023, 11, 15, 0, 13, 20)
    assert capture.taken_with_zone.isoformat() == "2023-11-15T00:13:20+02:00"
    assert [(mark.shape, mark.points, mark.label) for mark in capture.marks] == [
        ("spot", ((7, 4),), "Sp1"),
        ("box", ((2, 3), (11, 7)), "Bx1"),
        ("line", ((0, 1), (5, 6)), "Li1"),
    ]


def test_a_large_photo_is_also_decoded_small_and_upright():
    photo = np.zeros((1944, 2592, 3), np.uint8)
    photo[:972] = 200
    thermogram = turned(read(fff(records={0x0E: bytes(0x20) + build.encode(photo, "JPEG")})), 1)
    assert (thermogram.small_visible.shape, thermogram.visible.shape) == ((648, 486, 3), (2592, 1944, 3))
    assert_allclose(thermogram.small_visible[300, [100, 400], 0], (200, 0), atol=2)


def test_a_png_photo_holds_luma_and_chroma():
    planes = np.asarray(Image.new("RGB", (8, 6), (200, 40, 90)).convert("YCbCr"))
    thermogram = read(fff(records={0x0E: bytes(0x20) + build.encode(planes, "PNG")}))
    assert_allclose(thermogram.visible[0, 0], (200, 40, 90), atol=3)


def test_a_damaged_photo_does_not_cost_the_temperatures():
    thermogram = read(fff(records=build.flir_extras() | {0x0E: bytes(0x20) + build.photo()[:200]}))
    assert_allclose(thermogram.celsius, SCENE_C, atol=0.01)
    assert thermogram.visible is None


def test_text_that_is_not_utf8():
    assert read(fff(camera={0xD4: ("32s", b"Cam\xe9ra\0\xff")})).capture.model == "Cam\ufffdra"


def test_a_dji_make_with_flir_content_and_a_larger_picture():
    thermogram = read(flir_jpeg(picture=build.photo(90, 120, exif=build.exif({0x010F: "DJI"}))))
    assert_allclose(thermogram.celsius, SCENE_C, atol=0.01)


def _thumbnail_orientation(value):
    return b"Exif\0\0II*\0" + struct.pack("<IHIHHHIII", 8, 0, 14, 1, 0x0112, 3, 1, value, 0)


@pytest.mark.parametrize(
    ("turns", "picture"),
    [
        (1, build.photo(48, 36, exif=_thumbnail_orientation(8))),
        (3, build.photo(48, 36, exif=_thumbnail_orientation(6))),
        (2, build.photo(36, 48, exif=_thumbnail_orientation(3))),
        (3, build.photo(36, 48, exif=build.exif({0x0112: 6}))),
        (3, build.encode(np.rot90((SCENE_C > 26) * (SCENE_C < 99) * 200, 3), quality=95)),
    ],
    ids=["left", "right", "upside down", "turned in a viewer", "no tag"],
)
def test_counts_photo_and_marks_turn_with_the_picture(turns, picture):
    thermogram = read(flir_jpeg(fff(records=build.flir_extras()), picture))
    assert_allclose(thermogram.celsius, np.rot90(SCENE_C, turns), atol=0.01)
    assert thermogram.visible.shape[:2] == ((80, 60) if turns % 2 else (60, 80))
    ((x, y),) = thermogram.capture.marks[0].points
    assert thermogram.celsius[int(y), int(x)] == thermogram.celsius.max()
    left, top = {1: (0.15, 0.15), 2: (0.15, 0.35), 3: (0.35, 0.35)}[turns]
    assert thermogram.capture.photo_box == pytest.approx((left, top, left + 0.5, top + 0.5))


def test_a_flir_photo_has_no_temperatures():
    colours = np.random.default_rng(0).integers(0, 255, (12, 16, 3)).repeat(8, 0).repeat(8, 1)
    with pytest.raises(NotAThermogramError):
        read(flir_jpeg(build.fff_block({0x2B: bytes(64)}), build.encode(colours)))


def test_frames_are_found_by_length_and_not_by_their_marker():
    frames = [flir_counts(SCENE_C + frame) for frame in range(5)]
    frames[0][9, :2] = np.frombuffer(b"FFF\0", "<u2")
    taken = list(read_frames(b"".join(map(fff, frames)), every=2))
    assert [thermogram.frame for thermogram in taken] == [0, 2, 4]
    assert [thermogram.celsius[0, 0] for thermogram in taken] == pytest.approx([20, 22, 24], abs=0.01)


@pytest.mark.parametrize(
    ("data", "frames"),
    [(fff() * 6, [1, 4]), (build.irb(frames=3), [1]), (flir_jpeg(), [])],
    ids=["seq", "irb", "still"],
)
def test_starting_at_a_later_frame(data, frames):
    assert [thermogram.frame for thermogram in read_frames(data, start=1, every=3)] == frames


def test_frames_before_a_cut_are_kept():
    frames = read_frames((fff() * 3)[:-100])
    assert [next(frames).frame, next(frames).frame] == [0, 1]
    with pytest.raises(ReadError, match="cut off"):
        next(frames)


def test_a_sequence_is_streamed(tmp_path):
    frame = fff(np.tile(flir_counts(SCENE_C), (8, 8)))
    (tmp_path / "long.seq").write_bytes(frame * 150)
    read(frame)
    tracemalloc.start()
    count = sum(1 for _ in read_frames(tmp_path / "long.seq"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 150
    assert peak < 15 * len(frame)
