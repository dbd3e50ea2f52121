from datetime import datetime

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL.TiffImagePlugin import IFDRational

from tests.formats import build
from tests.formats.build import SCENE_C
from thermovolt import ReadError, read, read_frames
from thermovolt.palettes import colourise


@pytest.mark.parametrize("name", build.MEASURED)
def test_each_format_gives_the_temperatures_it_was_built_from(name):
    make, step_k = build.MEASURED[name]
    thermogram = read(make())
    assert_allclose(thermogram.celsius, SCENE_C, atol=step_k)
    assert thermogram.celsius.dtype == np.float32
    assert thermogram.source == ("table" if name in ("csv", "xlsx") else "radiometric")
    states_no_unit = name.startswith(("tiff", "npy", "csv", "xlsx"))
    assert (thermogram.capture.notes, thermogram.capture.doubts) == ((build.ASSUMED,) * states_no_unit, ())


@pytest.mark.parametrize("name", build.COUNTS_ONLY)
def test_counts_with_no_recipe_never_become_temperatures(name):
    thermogram = read(build.COUNTS_ONLY[name](), scale_c=(20, 70), kelvin_per_count=0.04, emissivity=0.5)
    assert (thermogram.source, thermogram.celsius, thermogram.scale_c) == ("relative", None, None)
    assert thermogram.warmth.argmax() == SCENE_C.argmax()
    why, scales, overrides = thermogram.capture.notes
    assert "warmer and colder only" in why
    assert "colour scale and kelvin per count could not be applied" in scales
    assert "emissivity could not be applied" in overrides


@pytest.mark.parametrize(
    ("data", "advice"),
    [
        (build.fluke_old(counts_type=0x10), "compressed.*SmartView"),
        (build.irg(variant=b"\x12\x34"), "scale.*not known.*CSV"),
        (build.irg(flag=7), "scale.*not known.*CSV"),
        (build.irb(compression=2), "no published layout.*CSV"),
    ],
    ids=["fluke compressed", "irg variant", "irg flag", "irb coding"],
)
def test_refusals_name_the_export_that_works(data, advice):
    with pytest.raises(ReadError, match=advice):
        read(data)


def test_dlt664_details():
    capture = read(build.dlt664()).capture
    assert (capture.maker, capture.taken, capture.remark) == ("Maker", datetime(2024, 5, 6, 7, 8, 9), "A相")
    assert (capture.position.latitude_deg, capture.position.longitude_deg) == (30.25, 120.5)
    assert capture.scene.model_dump(exclude_none=True) == {
        "emissivity": 0.9,
        "distance_m": 10,
        "reflected_c": 25,
        "air_c": 30,
        "humidity_pct": 50,
    }


def test_a_matrix_with_no_signature_or_settings():
    data = build.dlt664()
    assert_allclose(read(data[: len(build.photo()) + 20 + 4 * SCENE_C.size]).celsius, SCENE_C, atol=0.001)


def test_dlt664s_signature_on_another_layout_leaves_the_picture():
    scene = SCENE_C.repeat(8, 0).repeat(8, 1).clip(20, 45)
    picture = build.encode(colourise(scene, 20, 45), quality=100, subsampling=0)
    footer = bytes.fromhex("1409020a08310310") + build.dlt664()[-16:]
    thermogram = read(picture + b"YFIR" + bytes(range(256)) * 50 + footer, scale_c=(20, 45), palette="iron")
    assert thermogram.celsius[100, 100] == pytest.approx(scene[100, 100], abs=1.5)
    assert "Only the picture was read" in thermogram.capture.notes[0]


def test_finished_temperatures_take_a_new_emissivity_as_a_calibrated_camera_would():
    counts = build.flir_counts(SCENE_C, emissivity=0.6, distance_m=0, reflected_c=25)
    shown = read(build.fff(counts), emissivity=0.9, distance_m=0, reflected_c=25).celsius
    thermogram = read(build.dlt664(shown), emissivity=0.6)
    assert_allclose(thermogram.celsius, SCENE_C, atol=0.02)
    assert 0.1 < thermogram.uncertainty_k.max() < 2
    assert "typical long-wave camera" in thermogram.capture.notes[0]


def test_dji_emissivity():
    apparent_c = (0.8 * (SCENE_C + 273.15) ** 4 + 0.2 * 273.15**4) ** 0.25 - 273.15
    assert_allclose(read(build.dji(apparent_c), emissivity=0.8, reflected_c=0).celsius, SCENE_C, atol=0.08)


@pytest.mark.parametrize(("given_m", "used_m"), [(2, 2), (5, 5), (25, 5)])
def test_dji_reports_the_distance_that_its_table_reaches(given_m, used_m):
    """As on the M2EA, the table stops changing at 5 m, which is its 40th column, and ends within its 25th row."""
    cells = np.tile(np.interp(np.arange(64), (0, 39), (16384, 12288)), 56).astype("<u2")
    table = cells[: 24 * 64 + 54].tobytes().ljust(cells.nbytes, b"\xff")
    thermogram = read(build.dji(table=table), distance_m=given_m)
    assert thermogram.capture.scene.distance_m == used_m
    assert (abs(thermogram.celsius - SCENE_C).max() < 0.05) == (used_m == 5)
    assert any("only up to 5 m" in note for note in thermogram.capture.notes) == (given_m > 5)


def test_dji_with_no_table_reports_the_distance_of_its_fixed_transmission():
    capture = read(build.dji(table=b"\xff" * 64, header={32: ("5f", 25, 12, 1, 0.5, 25)})).capture
    assert capture.scene.distance_m == 5
    assert "only at 5 m" in capture.notes[0]


@pytest.mark.parametrize(
    ("written", "minutes"), [("+05:30", 330), ("-03:00", -180), ("   :  ", None), ("+99:00", None)]
)
def test_the_time_zone_in_exif(written, minutes):
    tags = {0x8769: {0x9003: "2020:06:23 15:17:15", 0x9011: written}}
    capture = read(build.with_segments(build.dji(), (1, build.exif(tags)))).capture
    assert (capture.taken, capture.utc_offset_minutes) == (datetime(2020, 6, 23, 15, 17, 15), minutes)
    assert capture.taken_with_zone.isoformat() == "2020-06-23T15:17:15" + (written if minutes else "")


def test_an_unknown_model_and_its_position():
    place = {1: "S", 2: tuple(map(IFDRational, (12, 30, 36))), 3: "E", 4: tuple(map(IFDRational, (7, 15, 0)))}
    tags = {0x0110: "Not yet made", 0x8825: place | {6: IFDRational(305, 2)}, 0x8769: {0x9003: "2020-06-23 15:17:15"}}
    capture = read(build.with_segments(build.dji(), (1, build.exif(tags)))).capture
    assert (capture.model, capture.taken) == ("Not yet made", datetime(2020, 6, 23, 15, 17, 15))
    assert list(dict(capture.position).values()) == pytest.approx([-12.51, 7.25, 152.5])


def test_fluke_holds_values_to_its_range_and_marks_them():
    thermogram = read(build.fluke_zip(SCENE_C + 20))
    assert thermogram.celsius[4, 7] == pytest.approx(80)
    assert np.argwhere(thermogram.clipping).tolist() == [[4, 7]]


def test_a_lower_emissivity_is_not_held_to_flukes_range():
    thermogram = read(build.fluke_zip(counts=build.fluke_counts(SCENE_C + 20, emissivity=0.5)), emissivity=0.5)
    assert_allclose(thermogram.celsius, SCENE_C + 20, atol=0.02)
    assert thermogram.clipping is None


@pytest.mark.parametrize("finished", ["packed", "repeated"])
def test_fluke_tenths_below_zero(finished):
    assert_allclose(read(build.fluke_zip(SCENE_C - 30, finished=finished)).celsius, SCENE_C - 30, atol=0.051)


def test_testo_above_450_degrees():
    assert_allclose(read(build.bmt(SCENE_C + 420)).celsius, SCENE_C + 420, atol=0.01)


@pytest.mark.parametrize(
    ("variant", "flag", "tail"),
    [(b"\xba\xab", 0, b""), (b"\xb0\x0b", 0, b""), (b"\xca\xac", 1, b""), (b"\x04\xa0", 0, b'{"roi": []}')],
)
def test_irg_variants_in_tenths_with_no_photo(variant, flag, tail):
    thermogram = read(build.irg(variant, flag, 10, tail))
    assert_allclose(thermogram.celsius, SCENE_C, atol=0.051)
    assert thermogram.visible is None


@pytest.mark.parametrize(
    ("make", "colour"),
    [
        (build.fluke_old, (255, 0, 0)),
        *((make, build.DAYLIGHT) for make in (build.fluke_zip, build.bmt, build.irg, build.hti)),
    ],
)
def test_embedded_photos(make, colour):
    assert_allclose(read(make()).visible[0, 0], colour, atol=2)


def test_irb_frames():
    frames = read_frames(build.irb(frames=3), every=2)
    assert [(frame.frame, round(frame.celsius[0, 0])) for frame in frames] == [(0, 20), (2, 22)]


def test_uni_t_keeps_its_three_true_readings():
    marks = read(build.uni_t()).capture.marks
    assert [mark.label for mark in marks] == ["maximum 100.0 °C", "minimum 0.0 °C", "centre 37.0 °C"]
    assert marks[0].points == ((7, 4),)


@pytest.mark.parametrize(("stored_emissivity_pct", "notes"), [(100, 0), (90, 1)])
def test_h20t_follows_its_curve_from_djis_starting_values(stored_emissivity_pct, notes):
    """A calibration with no drift, a shutter at 0 °C and a tenth of a degree for every four counts."""
    fields = {0: ("3s", b"\xaa\x55\x12"), 0x34: ("f", 79), 0x44: ("HHHh", 5, 70, stored_emissivity_pct, 230)}
    header = build.packed(2560, fields | {0x54: ("H", 100), 0x146: ("H", 8000)})
    curve = np.minimum(np.arange(16384) - 400, 600).astype("<i2")
    scene = np.resize(SCENE_C, (512, 640))
    counts = np.rint(8000 + 40 * scene).astype("<u2")
    picture = build.photo(exif=build.exif({0x010F: "DJI"}))
    thermogram = read(build.with_segments(picture, (3, counts.tobytes()), (4, header), (5, curve.tobytes())))
    assert_allclose(thermogram.celsius, scene.clip(max=60), atol=0.07)
    assert np.array_equal(thermogram.clipping, scene > 60)
    assert len(thermogram.capture.notes) == notes
