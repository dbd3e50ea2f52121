import numpy as np
import pytest
from PIL import Image

from thermovolt.archive.images import looks_like_scene, read_pixels
from thermovolt.archive.inputs import WHOLE, ClassifierSettings, framed, network_input, window_around
from thermovolt.palettes import colourise
from thermovolt.records.errors import NotAThermogramError

WIDE = np.repeat(np.uint8([255, 51, 51, 255]), 16)[np.newaxis].repeat(32, axis=0)


def grey_input(**settings):
    return network_input(WIDE, ClassifierSettings(channels="grey", size_px=32, **settings))[0]


def test_crop_keeps_the_middle_pad_adds_black_and_rescale_keeps_all():
    assert grey_input(fit="crop") == pytest.approx(np.full((32, 32), 0.2))
    assert grey_input(fit="pad")[:, 0].tolist() == [0] * 8 + [1] * 16 + [0] * 8
    assert grey_input(fit="rescale")[0] == pytest.approx([1] * 8 + [0.2] * 16 + [1] * 8)


def test_the_wide_range_puts_black_at_minus_one():
    assert grey_input(fit="pad", value_range="-1..1")[[0, 16], 0].tolist() == [-1, 1]


def test_warmth_gives_the_same_input_in_any_unit():
    celsius = np.random.default_rng(0).uniform(10, 40, (40, 25)).astype(np.float32)
    settings = ClassifierSettings()
    assert np.abs(network_input(celsius * 1.8 + 32, settings) - network_input(celsius, settings)).max() < 0.02


def test_context_is_squeezed_into_a_rim_round_the_crop_and_is_blank_where_the_image_ends():
    pixels = np.zeros((100, 100), np.float32)
    pixels[:40, 45:55], pixels[40:60] = 1, 3
    settings = ClassifierSettings(size_px=100, context_share=0.5)
    view = framed(pixels, (slice(0, 40), slice(45, 55)), settings)
    assert view[:, 50] == pytest.approx([1] * 81 + [3] * 19)
    assert view[50] == pytest.approx([0] * 19 + [1] * 62 + [0] * 19)
    assert np.ptp(framed(pixels, WHOLE, settings)[:19]) < 1e-5


def test_a_window_has_its_margin_and_stops_at_the_edge():
    assert window_around([(3, 20), (30, 40)]) == (slice(12, 49), slice(0, 39))


@pytest.mark.parametrize(("shape", "expected"), [((480, 640), True), ((160, 120), True), ((200, 70), False)])
def test_scenes_are_told_from_crops(shape, expected):
    assert looks_like_scene(shape) == expected


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".tif"])
@pytest.mark.parametrize("name", ["iron", "white_hot", "rainbow", "arctic", "jet"])
def test_a_tiny_crop_in_any_palette_gives_its_warmth(tmp_path, name, suffix):
    celsius = np.add.outer(np.arange(20.0), np.arange(20.0))
    Image.fromarray(colourise(celsius, -5, 45, name)).save(tmp_path / f"crop{suffix}")
    warmth = read_pixels(tmp_path / f"crop{suffix}", "warmth")
    assert np.corrcoef(warmth.ravel(), celsius.ravel())[0, 1] > 0.97


def test_a_small_photo_has_grey_but_no_warmth(tmp_path):
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (30, 30, 3), np.uint8)).save(tmp_path / "photo.png")
    assert read_pixels(tmp_path / "photo.png", "grey").shape == (30, 30)
    with pytest.raises(NotAThermogramError):
        read_pixels(tmp_path / "photo.png", "warmth")
