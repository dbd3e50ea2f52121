"""Kinds of picture that invite wrong temperatures."""

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

import thermovolt
from tests.colourbar.screens import FONTS, Screen, equalised, resaved, yard
from tests.colourbar.test_picture import JOINT, hottest, notes, photo, read
from thermovolt.colourbar.curve import Check, estimated_curve
from thermovolt.colourbar.labels import ScaleError
from thermovolt.colourbar.picture import read_picture
from thermovolt.colourbar.printed import Reading
from thermovolt.palettes import colourise, palette, to_levels
from thermovolt.records.read_options import PictureOptions
from thermovolt.records.thermogram import Capture


def written(rgb, *lines, font_px=15):
    """With each (x, y, text, colour), set from its top left corner."""
    image = Image.fromarray(rgb)
    for x, y, text, colour in lines:
        ImageDraw.Draw(image).text((x, y), text, colour, ImageFont.truetype(FONTS / "DejaVuSans.ttf", font_px))
    return np.array(image)


def crossed(rgb, x, y, colour=(255, 255, 255), radius=12, thickness=1):
    return cv2.drawMarker(rgb.copy(), (x, y), colour, cv2.MARKER_CROSS, 2 * radius, thickness)


def repainted(screen, truth, colours):
    """The screen with other colours in its scene and on its bar, which must stand in a margin on the right."""
    rgb, padded = screen.render(truth)
    rgb = rgb.copy()
    rgb[:, : truth.shape[1]] = colours[to_levels(truth, *screen.scale_c)]
    left, top, right, bottom = screen.bar_box(*rgb.shape[1::-1])
    rgb[top:bottom, left:right] = colours[np.linspace(255, 0, bottom - top).round().astype(int), None]
    return rgb, padded


def test_small_print_in_the_hot_colours_of_a_large_export_is_not_heat():
    truth = np.minimum(yard(), 38)
    rgb, _ = Screen(palette="jet", margin="white").render(truth)
    rgb = cv2.resize(rgb, None, fx=5, fy=5, interpolation=cv2.INTER_CUBIC)
    for x, y, colour in ((1200, 1100, (255, 60, 30)), (700, 500, (255, 255, 255)), (1690, 1300, (255, 0, 0))):
        rgb = written(crossed(rgb, x, y, colour, 22, 2), (x - 40, y - 56, "34.09", colour), font_px=28)
    thermogram = read(resaved(rgb, quality=92), scale_c=(10, 60))
    assert np.nanmax(thermogram.celsius) < 41
    assert np.isfinite(thermogram.celsius[:, :2400]).mean() > 0.95


def test_a_fault_under_its_own_marker_is_still_measured():
    rgb, _ = Screen(palette="jet", margin="white").render(np.minimum(yard(), 38))
    rgb = cv2.resize(rgb, None, fx=5, fy=5, interpolation=cv2.INTER_CUBIC)
    cv2.ellipse(rgb, (1200, 1104), (15, 22), 0, 0, 360, palette("jet")[-1].tolist(), -1)
    rgb = written(crossed(rgb, 1200, 1100, (255, 90, 70), 22, 1), (1156, 1060, "68.76", (255, 90, 70)), font_px=28)
    thermogram = read(resaved(rgb, quality=92), scale_c=(10, 60))
    assert np.nanmax(thermogram.celsius) > 57
    assert hottest(thermogram) == pytest.approx((1104, 1200), abs=24)


@pytest.mark.parametrize("name", ["iron", "white_hot", "rainbow", "jet"])
def test_a_hot_spot_of_a_few_pixels_is_not_taken_for_ink(name):
    truth = np.minimum(yard(), 38)
    y, x = np.ogrid[:360, :480]
    truth = np.maximum(truth, 58 * np.exp(-((x - 334) ** 2 + (y - 150) ** 2) / 14)).astype(np.float32)
    thermogram = read(resaved(Screen(palette=name).render(truth)[0], quality=92))
    assert hottest(thermogram) == pytest.approx((150, 334), abs=2)
    assert np.nanmax(thermogram.celsius) > 50


@pytest.mark.parametrize("name", ["iron", "white_hot", "rainbow", "jet", "lava"])
@pytest.mark.parametrize("size", [(4, 4), (6, 6), (3, 9)], ids=str)
def test_a_hot_detail_with_sharp_edges_is_measured(name, size):
    truth = np.minimum(yard(), 38)
    truth[70 : 70 + size[0], 185 : 185 + size[1]] = 60
    thermogram = read(resaved(Screen(palette=name).render(truth)[0], quality=95))
    assert np.nanmax(thermogram.celsius[68:78, 183:196], initial=0) > 52


def test_a_white_cross_is_no_hot_detail_however_small():
    rgb = crossed(Screen().render(np.minimum(yard(), 38))[0], 185, 70, radius=6)
    assert np.nanmax(read(resaved(rgb, quality=95)).celsius) < 41


@pytest.mark.parametrize("scale_c", [(1.4, 35.5), (-35.5, -1.4)])
def test_the_end_of_a_lying_bar_is_no_minus_sign(scale_c):
    small = {"font": "DejaVuSans-Bold.ttf", "font_px": 11, "thickness_px": 8, "unit_on_labels": True}
    screen = Screen(scale_c, "black_hot", "bottom", "black", length_share=0.408, bands=12, **small)
    assert read(resaved(screen.render(yard(*scale_c, (512, 384)))[0], 0.8, 75)).scale_c == scale_c


@pytest.mark.parametrize("place", [(190, 12), (255, 262)], ids=["in a panel", "beside its crosshair"])
def test_a_spot_reading_that_no_curve_can_meet_wins(place):
    truth = np.maximum(yard(), 52 * (np.hypot(*np.ogrid[-280:80, -240:240]) < 60)).astype(np.float32)
    rgb = crossed(Screen(unit="").render(truth)[0], 240, 280, (0, 0, 0))
    agreeing, contradicting = (
        read(resaved(written(rgb, (*place, text, "black" if place[1] > 99 else "white"))))
        for text in ("52.0°C", "17.9°C")
    )
    assert "agree with the printed spot" in notes(agreeing)
    assert (contradicting.source, contradicting.celsius) == ("relative", None)
    assert "17.9 °C" in notes(contradicting)


@pytest.mark.parametrize("printed_c", range(25, 50, 3))
def test_an_exact_reading_corrects_the_curve_or_refuses_it_and_is_never_ignored(printed_c):
    histogram = 1000 * np.exp(-(((np.arange(256) - 215) / 25) ** 2)) + 1000 * np.exp(-np.arange(256) / 9)
    reading = Reading("spot", printed_c, None)
    check = Check("spot", reading, lambda celsius: celsius[204], 0.8, leeway=0.18)
    if printed_c <= 35:
        with pytest.raises(ScaleError, match="spot reading"):
            estimated_curve(0, 100, histogram, 0, [check], flir=False)
    else:
        assert estimated_curve(0, 100, histogram, 0, [check], flir=False).missed


@pytest.mark.parametrize("name", ["fluke_screen1.jpg", "fluke_screen2.jpg"])
def test_a_screen_whose_colours_ignore_its_scale_is_relative(real_data, name):
    assert thermovolt.read(real_data / "misread" / name).source == "relative"


def test_an_equalised_flir_picture_is_bent_towards_the_truth(monkeypatch):
    truth = yard()
    scale_c = (round(float(truth.min()), 1), round(float(truth.max()), 1))
    rgb = resaved(Screen(scale_c).render(truth, equalised(truth, *scale_c, 0.7, 3))[0])
    flir = read_picture(rgb, PictureOptions(), Capture(maker="FLIR"))
    monkeypatch.setattr("thermovolt.colourbar.curve._FLIR_BEND", 0)
    unbent = read_picture(rgb, PictureOptions(), Capture(maker="FLIR"))
    error_k = np.abs(flir.celsius - truth)
    assert np.nanmedian(error_k) < 0.9 * np.nanmedian(np.abs(unbent.celsius - truth))
    assert (error_k <= flir.uncertainty_k)[np.isfinite(error_k)].mean() > 0.9


def test_a_given_scale_stands_against_a_reading_but_with_a_wide_error_bar():
    rgb, _ = Screen(spot=True).render(yard())
    thermogram = read(rgb, scale_c=(100, 150))
    assert thermogram.scale_c == (100, 150)
    assert "in doubt" in notes(thermogram)
    assert thermogram.uncertainty_k.min() > 20


@pytest.mark.parametrize(
    ("scale_c", "printed", "source"),
    [
        ((3.3, 5.3), "Max 33.3", "relative"),
        ((40.0, 60.0), "Max 21.5", "relative"),
        ((20.0, 30.0), "Max 41.5", "colour_bar"),
        ((20.0, 24.0), "Min -38.5", "colour_bar"),
        ((20.0, 24.0), "Refl. 95.0 °C", "colour_bar"),
    ],
)
def test_a_reading_beyond_the_scale_is_believed_only_of_a_clipped_scene(scale_c, printed, source):
    span_k = np.ptp(scale_c)
    rgb, _ = Screen(scale_c).render(yard(scale_c[0] - 0.2 * span_k, scale_c[1] + 0.3 * span_k))
    assert read(resaved(written(rgb, (12, 10, printed, "white")))).source == source


def test_labels_that_reach_far_past_a_thin_bar_keep_their_first_digit():
    rgb, _ = Screen((23.3, 35.3), side="left", labels="none", thickness_px=8).render(yard(23.3, 35.3))
    thermogram = read(written(rgb, (32, 38, "35.3", "white"), (32, 298, "23.3", "white"), font_px=20))
    assert thermogram.scale_c == (23.3, 35.3)


@pytest.mark.parametrize("greys", [np.linspace(0, 255, 110), np.linspace(255, 0, 30)], ids=["isotherm", "white ends"])
def test_a_colour_that_stands_twice_on_the_bar_is_settled_by_its_neighbours(greys):
    above = cv2.resize(palette("rainbow")[40:], (3, 256 - len(greys)))
    above[-12:] = np.linspace(above[-12], (255, 255, 255), 12)
    colours = np.concatenate([greys[:, None].repeat(3, axis=1), above]).astype(np.uint8)
    rgb, truth = repainted(Screen((14, 52), margin="white", frame="black"), yard(), colours)
    thermogram = read(resaved(rgb, quality=95))
    assert np.nanpercentile(np.abs(thermogram.celsius - truth.clip(14, 52)), 99.5) < 6
    assert thermogram.celsius[JOINT] == pytest.approx(52, abs=1.5)
    assert np.isfinite(thermogram.celsius[:, :480]).mean() > 0.8


def test_black_and_white_beyond_the_scale_are_bounds():
    truth = yard()
    rgb = Screen((17, 45), "jet", margin="white").render(truth)[0].copy()
    rgb[:, :480][truth < 17], rgb[:, :480][truth > 45] = 0, 255
    thermogram = read(resaved(rgb, quality=92))
    assert (thermogram.clipping[JOINT], thermogram.celsius[JOINT]) == (1, 45)
    assert (thermogram.clipping[20, 60], thermogram.celsius[20, 60]) == (-1, 17)


def test_an_inset_without_a_bar_is_read_and_its_photo_is_not():
    rgb = photo()
    rgb[300:] = 250
    rgb[70:280, 100:380] = colourise(yard(size=(280, 210)), 10, 60)
    thermogram = read(resaved(rgb))
    measured = np.isfinite(thermogram.warmth)
    assert "iron" in notes(thermogram)
    assert measured[70:280, 100:380].sum() == measured.sum() > 0.9 * 280 * 210


def test_the_lamps_in_a_photo_round_an_inset_are_not_heat(real_data):
    rows, columns = np.nonzero(np.isfinite(thermovolt.read(real_data / "misread" / "fluke_inset2.jpg").warmth))
    assert (rows.min(), rows.max(), columns.min(), columns.max()) == pytest.approx((30, 210, 40, 280), abs=5)


def test_only_the_thermogram_on_a_report_page_is_measured(tmp_path):
    page = np.full((900, 700, 3), 255, np.uint8)
    page[20:60, 40:660] = (250, 200, 30)
    page[640:820, 60:300] = photo()[::2, ::2]
    figure, truth = Screen(margin="white", frame="black").render(yard())
    page[200:560, 60:630] = figure
    rows = [
        (60, 80 + 26 * row, text, "black") for row, text in enumerate(["Bay 12 north", "Load 410 A", "Page 3 of 9"])
    ]
    Image.fromarray(written(page, *rows)).save(tmp_path / "page.png")
    thermogram = thermovolt.read(tmp_path / "page.png")
    measured = np.isfinite(thermogram.warmth)
    assert measured[200:560, 60:540].sum() == measured.sum() > 0.9 * 360 * 480
    assert np.nanmedian(np.abs(thermogram.celsius[200:560, 60:630] - truth)) < 0.5
    assert np.isfinite(thermogram.uncertainty_k).all()
    assert thermovolt.inspect(thermogram).status == "ok"
