from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw

from tests.colourbar.screens import Screen, equalised, resaved, yard
from thermovolt.colourbar.picture import read_picture
from thermovolt.palettes import PALETTE_NAMES, colourise
from thermovolt.records.errors import InputError, NotAThermogramError, ReadError
from thermovolt.records.read_options import PictureOptions
from thermovolt.records.thermogram import Capture

JOINT = (126, 240)


def read(rgb, **options):
    return read_picture(rgb, PictureOptions(**options), Capture())


def hottest(thermogram):
    return np.unravel_index(np.nanargmax(thermogram.warmth), thermogram.warmth.shape)


def notes(thermogram):
    return " ".join(thermogram.capture.notes)


def photo():
    """Blue sky over a grey yard, with steelwork."""
    y = np.linspace(0, 1, 360)[:, None, None]
    rgb = np.where(y < 0.6, (70, 130, 215) + y * (170, 130, 40), (120, 112, 100)) * np.ones((1, 480, 1))
    rgb[100:, 200:215] = rgb[140:150] = (60, 62, 66)
    return (rgb + np.random.default_rng(0).normal(0, 3, rgb.shape)).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize(
    "screen",
    [
        Screen(),
        Screen(side="left", palette="rainbow", frame="black", thickness_px=8, spot=True),
        Screen(side="bottom", palette="rainbow_hc", unit="°F", scale_c=(-10, 40), spot=True),
        Screen(side="top", palette="lava", comma=True, scale_c=(-17.4, -2.5), frame=None),
        Screen(palette="jet", margin="white", labels="ticks", number_format="{:g}", scale_c=(-24, 33)),
        Screen(side="bottom", palette="viridis", margin="white", labels="ticks", number_format="{:g}"),
        Screen(palette="arctic", margin="black", labels="beside", scale_c=(4.5, 27.5)),
        Screen(palette="arctic", margin="black", labels="beside", scale_c=(-4.5, 27.5)),
        Screen(side="bottom", labels="beside", font="DejaVuSerif.ttf", scale_c=(-24.5, 67.5)),
        Screen(palette="white_hot", unit="°F", unit_on_labels=True),
        Screen(palette="black_hot", side="left"),
        Screen(side="bottom", margin="black", frame=None, palette="inferno"),
        Screen(hot_first=True),
    ],
    ids=lambda screen: f"{screen.palette} {screen.side} {screen.labels} {screen.scale_c}",
)
def test_temperatures_are_recovered_from_any_layout(screen):
    rgb, truth = screen.render(yard(*screen.scale_c))
    thermogram = read(resaved(rgb))
    span_k = np.ptp(screen.scale_c)
    error_k = np.abs(thermogram.celsius - truth)
    measured = np.isfinite(error_k)
    assert thermogram.source == "colour_bar"
    assert thermogram.scale_c == pytest.approx(screen.scale_c, abs=0.02 * span_k if screen.labels == "ticks" else 0.06)
    assert np.median(error_k[measured]) < 0.015 * span_k
    assert (error_k <= thermogram.uncertainty_k)[measured].mean() > 0.95
    assert measured.sum() > 0.85 * np.isfinite(truth).sum()
    # A black margin may pass for the cold end of the scale.
    assert (thermogram.celsius[np.isnan(truth)] > thermogram.scale_c[0]).sum() < 0.005 * truth.size
    assert hottest(thermogram) == pytest.approx(np.unravel_index(np.nanargmax(truth), truth.shape), abs=5)


def test_a_banded_bar_is_read_to_within_a_band():
    rgb, truth = Screen(bands=12).render(yard())
    assert np.nanpercentile(np.abs(read(rgb).celsius - truth), 95) < 50 / 12


def test_text_markers_and_the_bar_are_not_measured():
    screen = Screen(spot=True, caption="Bay 12 north")
    rgb, truth = screen.render(yard())
    drawn = (rgb != colourise(truth, 10, 60)).any(axis=2) & (rgb.min(axis=2) > 200)
    left, top, right, bottom = screen.bar_box(480, 360)
    thermogram = read(resaved(rgb))
    assert np.isnan(thermogram.celsius[drawn]).all()
    assert np.isnan(thermogram.celsius[top:bottom, left:right]).all()


def test_the_photo_round_an_inset_is_not_measured():
    rgb, truth = Screen().render(yard())
    background = photo()
    background[300:] = 250
    outside = np.ones(truth.shape, bool)
    outside[70:280, 100:380] = False
    drawn = (rgb != colourise(truth, 10, 60)).any(axis=2)
    thermogram = read(resaved(np.where((outside & ~drawn)[..., None], background, rgb)))
    assert np.isnan(thermogram.celsius[outside]).all()
    assert np.nanmedian(np.abs(thermogram.celsius - truth)) < 0.5


def test_what_lies_beyond_the_scale_is_a_bound():
    rgb, truth = Screen(scale_c=(17, 45)).render(yard())
    thermogram = read(resaved(rgb))
    assert (thermogram.clipping[JOINT], thermogram.celsius[JOINT]) == (1, 45)
    assert (thermogram.clipping[30, 30], thermogram.celsius[30, 30]) == (-1, 17)
    assert thermogram.uncertainty_k[30, 30] > 17 - truth[30, 30]
    assert thermogram.clipping[300, 228] == 0


def test_flir_colours_are_even_in_radiance():
    truth = yard(20, 220)
    signal = 1 / np.expm1(1430 / (np.array([20, 220, *truth.flat]) + 273.15))
    shown = np.interp(signal[2:], signal[:2], (20, 220)).reshape(truth.shape)
    rgb, _ = Screen(scale_c=(20, 220)).render(truth, shown)
    as_flir = read_picture(rgb, PictureOptions(), Capture(maker="FLIR Systems AB"))
    assert np.nanmedian(np.abs(as_flir.celsius - truth)) < 1.5
    assert np.nanmedian(np.abs(read(rgb).celsius - truth)) > 15


def test_equalising_widens_the_error_bar_and_a_spot_reading_corrects_it():
    truth = yard()
    shown = equalised(truth, 10, 60, strength=0.6, plateau=2.5)
    blind, checked = (read(Screen(spot=spot).render(truth, shown)[0]) for spot in (False, True))
    errors_k = [np.abs(thermogram.celsius - truth) for thermogram in (blind, checked)]
    assert (errors_k[0] <= blind.uncertainty_k)[np.isfinite(errors_k[0])].mean() > 0.9
    assert np.nanmedian(errors_k[1]) < np.nanmedian(errors_k[0]) / 2
    assert "corrected" in notes(checked)


@pytest.mark.parametrize(
    ("screen", "reason"),
    [
        (Screen(labels="none"), "no readable number"),
        (Screen(label_texts=("60.0", "10.0")), "run against its colours"),
        (Screen(label_texts=("-55", "12.6")), "not written alike"),
        (Screen(label_texts=("21.0", "21.0")), "read the same"),
        (Screen(label_texts=("46.7", "74.7"), unit=""), "Celsius or Fahrenheit"),
        (Screen(unit="PF"), "Celsius or Fahrenheit"),
        (Screen(unit="", caption="4:00 AM"), "Celsius or Fahrenheit"),
        (Screen(labels="ticks", label_texts=("10", "70", "30", "20", "85")), "scale was not used"),
    ],
)
def test_a_doubtful_scale_is_refused_and_the_user_can_give_it(screen, reason):
    rgb, truth = screen.render(yard())
    refused = read(rgb)
    assert (refused.source, refused.celsius, refused.scale_c) == ("relative", None, None)
    assert reason in notes(refused)
    assert hottest(refused) == pytest.approx(JOINT, abs=4)
    assert np.nanmedian(np.abs(read(rgb, scale_c=(10, 60)).celsius - truth)) < 0.5


def test_a_small_lone_unit_below_the_top_edge_is_found():
    rgb, _ = Screen((-10, 20), "black_hot", side="top", unit="°F", font_px=12).render(yard(-10, 20))
    assert read(resaved(rgb)).scale_c == (-10, 20)


def test_the_user_can_name_a_unit_that_the_picture_does_not():
    rgb, _ = Screen(label_texts=("50.0", "140.0"), unit="").render(yard())
    assert read(rgb, unit="F").scale_c == (10, 60)


def test_the_user_can_point_out_a_bar_too_small_to_be_found():
    screen = Screen(length_share=0.12, labels="none", palette="amber")
    rgb, truth = screen.render(yard())
    thermogram = read(rgb, bar=screen.bar_box(480, 360), scale_c=(10, 60))
    assert np.nanmedian(np.abs(thermogram.celsius - truth)) < 0.8


def test_the_user_can_give_palette_and_scale_for_a_picture_without_a_bar():
    thermogram = read(colourise(yard(), 10, 60, "black_hot"), palette="Black hot", scale_c=(10, 60))
    assert np.nanmax(np.abs(thermogram.celsius - yard())) < 0.5


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"scale_c": (60, 10)}, ReadError, "LOW then HIGH"),
        ({"bar": (470, 0, 500, 100)}, ReadError, "within the 480 x 360"),
        ({"palette": "plaid"}, InputError, "choose from iron"),
    ],
)
def test_impossible_options_are_named(options, error, message):
    with pytest.raises(error, match=message):
        read(colourise(yard(), 10, 60), **options)


@pytest.mark.parametrize("name", [name for name in PALETTE_NAMES if name not in ("black_hot", "amber")])
def test_a_picture_without_a_bar_gives_warmer_and_colder(name):
    thermogram = read(resaved(colourise(yard(), 10, 60, name)))
    measured = np.isfinite(thermogram.warmth)
    assert (thermogram.source, thermogram.celsius) == ("relative", None)
    assert measured.mean() > 0.95
    assert np.corrcoef(thermogram.warmth[measured], yard()[measured])[0, 1] > 0.97
    assert hottest(thermogram) == pytest.approx(JOINT, abs=4)


def test_a_caption_on_a_picture_without_a_bar_is_not_its_hot_spot():
    image = Image.fromarray(colourise(yard(), 10, 70))
    ImageDraw.Draw(image).text((20, 20), "2024-05-17 02:14", "white", font_size=18)
    assert hottest(read(resaved(np.asarray(image)))) == pytest.approx(JOINT, abs=4)


@pytest.mark.parametrize(
    "rgb",
    [
        photo(),
        photo() // 16,
        (cv2.cvtColor(photo(), cv2.COLOR_RGB2GRAY)[..., None] * (1.0, 0.62, 0.2)).astype(np.uint8),
        np.zeros((240, 320, 3), np.uint8),
        np.random.default_rng(0).integers(0, 256, (240, 320, 3), np.uint8),
        np.zeros((3, 400, 3), np.uint8),
    ],
    ids=["day", "night", "sodium lamps", "black", "noise", "sliver"],
)
def test_an_ordinary_picture_is_refused(rgb):
    with pytest.raises(NotAThermogramError):
        read(rgb)


@pytest.mark.parametrize(("method", "least_k", "most_k"), [("nearest", 0, 0.3), ("linear", 0.5, 3)])
def test_the_published_grey_methods(method, least_k, most_k):
    screen = Screen()
    rgb, truth = screen.render(yard())
    assert least_k <= np.nanmedian(np.abs(read(rgb, grey_method=method).celsius - truth)) < most_k
    on_rainbow = read(replace(screen, palette="rainbow_hc").render(yard())[0], grey_method=method)
    error_k = np.abs(on_rainbow.celsius - truth)
    assert np.nanpercentile(error_k, 95) > 5
    assert (error_k <= on_rainbow.uncertainty_k)[np.isfinite(error_k)].mean() > 0.95
