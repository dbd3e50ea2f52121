"""A unit is read from the file, assumed with a note, or asked for."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.formats.build import ASSUMED, SCENE_C, lines, npy, tiff
from thermovolt import read

FAHRENHEIT = SCENE_C * 1.8 + 32


def table(values, *header, encoding="utf-8", cell="{:.6g}".format):
    return "\r\n".join([*header, *lines(values, cell=cell)]).encode(encoding)


@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        ("温度单位:,华氏度", "gbk"),
        ("温度单位:,华氏度", "utf-8"),
        ("单位,℉", "gbk"),
        ("单位,°F", "gbk"),
        ("溫度單位,華氏", "big5"),
        ("単位,華氏", "shift_jis"),
        ("단위,화씨", "euc_kr"),
        ("Шкала Фаренгейта", "cp1251"),
        ("Unidad: ºF", "cp1252"),
        ("Unit: °F", "mac_roman"),
        ("Unit: °F", "cp437"),
        ("unit = f", "ascii"),
        ("temp_degF", "ascii"),
        ("Temperature [F]", "utf-16"),
    ],
)
def test_fahrenheit_as_programs_write_it(header, encoding):
    thermogram = read(table(FAHRENHEIT, header, encoding=encoding))
    assert_allclose(thermogram.celsius, SCENE_C, atol=0.001)
    assert not thermogram.capture.notes


@pytest.mark.parametrize(("sign", "values"), [("℃", SCENE_C + 40), ("℉", FAHRENHEIT + 72)])
def test_a_unit_in_each_cell_in_a_local_code_page(sign, values):
    thermogram = read(table(values, encoding="gbk", cell=lambda value: f"{value:.3f}{sign}"))
    assert_allclose(thermogram.celsius, SCENE_C + 40, atol=0.001)


@pytest.mark.parametrize(
    "tags",
    [
        {"description": "Temperatures in °F".encode()},
        {"extratags": [(42112, "s", 0, '<GDALMetadata><Item name="UNITTYPE">degF</Item></GDALMetadata>')]},
    ],
)
def test_a_unit_in_a_tiffs_description(tags):
    assert_allclose(read(tiff(FAHRENHEIT, metadata=None, **tags)).celsius, SCENE_C, atol=0.001)


@pytest.mark.parametrize("header", ["Unit: 3", "Phase C, bay F", "Operator: Kelvin", "Distance unit: ft", "变电站"])
def test_words_that_are_no_unit(header):
    assert read(table(SCENE_C, header, encoding="gbk")).capture.notes == (ASSUMED,)


@pytest.mark.parametrize("header", ["Units = Radiance (W/sr/cm^2)", "Units = Counts", "Unit: object signal"])
def test_a_stated_quantity_that_is_no_temperature(header):
    thermogram = read(table(SCENE_C, header), unit="C")
    assert (thermogram.source, thermogram.celsius) == ("relative", None)
    assert thermogram.warmth.argmax() == SCENE_C.argmax()


@pytest.mark.parametrize("write", [table, npy, tiff])
@pytest.mark.parametrize(("unit", "values"), [("F", FAHRENHEIT), ("K", SCENE_C + 273.15), ("C", SCENE_C + 60)])
def test_an_uncertain_unit_is_asked_for(write, unit, values):
    unsure = read(write(values))
    assert unsure.celsius is None
    assert "say which with --input-unit" in unsure.capture.doubts[0]
    told = read(write(values), unit=unit)
    assert_allclose(told.celsius, values if unit == "C" else SCENE_C, atol=0.001)
    assert (told.capture.notes, told.capture.doubts) == ((), ())


def test_fahrenheit_under_a_cold_sky_is_asked_about():
    scene = FAHRENHEIT.copy()
    scene[:, : 2 * scene.shape[1] // 3] -= 60
    assert np.median(scene) < 50
    assert "could be Fahrenheit" in read(table(scene)).capture.doubts[0]
    assert read(table(scene), unit="F").capture.doubts == read(table(SCENE_C)).capture.doubts == ()


def test_a_warm_float_tiff_is_celsius_by_convention():
    thermogram = read(tiff((SCENE_C + 45).astype(np.float32)))
    assert_allclose(thermogram.celsius, SCENE_C + 45, atol=0.001)
    assert (thermogram.capture.notes, thermogram.capture.doubts) == ((ASSUMED,), ())


STRETCHED = (SCENE_C - SCENE_C.min()) / np.ptp(SCENE_C)


@pytest.mark.parametrize("write", [table, npy, tiff])
@pytest.mark.parametrize(
    "values",
    [STRETCHED, 2 * STRETCHED - 1, 255 * STRETCHED, SCENE_C / 9000, (SCENE_C - SCENE_C.mean()) / SCENE_C.std()],
    ids=["0 to 1", "-1 to 1", "0 to 255", "radiance", "z-scores"],
)
def test_rescaled_numbers_are_no_temperatures(write, values):
    thermogram = read(write(values))
    assert (thermogram.source, thermogram.celsius) == ("relative", None)


def test_a_scene_round_freezing_is_celsius():
    assert_allclose(read(npy(SCENE_C / 5 - 6)).celsius, SCENE_C / 5 - 6, atol=0.001)
