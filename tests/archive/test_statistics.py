import json
from xml.etree import ElementTree

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image
from scipy import stats
from skimage.feature import graycomatrix, graycoprops

from tests.command import run_command
from thermovolt.archive.palette_curves import judge_palette
from thermovolt.archive.statistics import folder_statistics, image_statistics


def save_flat(path, colour):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (8, 6), colour).save(path)


@given(
    arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, min_side=2, max_side=12), fill=st.nothing()).filter(np.ptp)
)
def test_figures_agree_with_scipy_and_scikit_image(grey):
    figures, values = image_statistics(grey), grey.ravel().astype(float)
    assert figures.histogram == pytest.approx(np.histogram(values, 32, (0, 256))[0] / values.size)
    assert (figures.mean, figures.variance) == pytest.approx((values.mean(), values.var()))
    assert figures.skewness == pytest.approx(stats.skew(values), abs=1e-6)
    assert figures.third_moment == pytest.approx(stats.moment(values, 3), abs=1e-6)
    assert figures.kurtosis == pytest.approx(stats.kurtosis(values, fisher=False))
    assert figures.contrast == pytest.approx(graycoprops(graycomatrix(grey, [1], [0]), "contrast").item())


def test_figures_that_do_not_exist_are_none():
    figures = image_statistics(np.full((5, 1), 7, np.uint8))
    assert (figures.variance, figures.skewness, figures.kurtosis, figures.contrast) == (0, None, None, None)


def test_each_class_counts_equally(tmp_path):
    for number in range(3):
        save_flat(tmp_path / "dark" / f"day {number}" / "a.png", (0, 0, 0))
    save_flat(tmp_path / "green" / "a.PNG", (0, 255, 0))
    (tmp_path / "notes.txt").write_text("Taken at night.\n")
    data_set = folder_statistics(tmp_path)
    assert {kind: figures.images for kind, figures in data_set.classes.items()} == {"dark": 3, "green": 1}
    assert data_set.overall.mean == 150 / 2
    assert (data_set.overall.histogram[0], data_set.overall.histogram[150 // 8]) == (0.5, 0.5)
    assert not data_set.failed


def test_temperatures_are_spread_over_their_range_and_their_photos_left_out(tmp_path):
    tifffile.imwrite(tmp_path / "a.tiff", np.tile(np.float32([20, 20, 20, 60]), (16, 4)))
    save_flat(tmp_path / "a.visible.jpg", (9, 9, 9))
    data_set = folder_statistics(tmp_path)
    assert (data_set.overall.images, data_set.overall.mean, data_set.classes) == (1, 255 / 4, {})


@pytest.mark.parametrize(
    ("name", "valid", "inverted"),
    [("iron", True, False), ("black_hot", True, True), ("rainbow", False, False), ("arctic", False, False)],
)
def test_grey_stands_in_for_temperature_only_where_it_never_turns_back(name, valid, inverted):
    judged = judge_palette(name)
    assert (judged.grey_is_valid, judged.inverted) == (valid, inverted)


def test_command_compares_sets_and_carries_on_past_a_damaged_file(tmp_path):
    save_flat(tmp_path / "one" / "避雷器 $^^x$" / "a.png", (10, 10, 10))
    save_flat(tmp_path / "two" / "a.png", (200, 200, 200))
    (tmp_path / "two" / "cut.png").write_bytes((tmp_path / "two" / "a.png").read_bytes()[:45])
    result = run_command("stats", tmp_path / "one", tmp_path / "two", "--out", tmp_path / "out")
    assert result.exit_code == 1
    assert "cut.png" in result.stderr
    assert result.stdout.splitlines()[2].split()[2:] == ["1", "10.0", "0", "-", "0", "-", "0.0"]
    written = json.loads((tmp_path / "out" / "stats.json").read_bytes())
    assert [data_set["overall"]["mean"] for data_set in written["data_sets"]] == [10, 200]
    assert "避雷器 $^^x$" in (tmp_path / "out" / "features.svg").read_text(encoding="utf-8")
    assert "rainbow: grey is not valid" in (tmp_path / "out" / "palettes.svg").read_text(encoding="utf-8")


def test_bars_are_as_long_as_the_scale_says_and_names_stay_text(tmp_path):
    for name, grey in (("A & B", 50), ("C", 200)):
        save_flat(tmp_path / "set" / name / "a.png", (grey,) * 3)
    run_command("stats", tmp_path / "set", "--out", tmp_path / "out")
    drawing = ElementTree.parse(tmp_path / "out" / "features.svg")
    words = [(text.text, float(text.get("x"))) for text in drawing.iterfind("{*}text")]
    first_at = dict(reversed(words))
    bars = [float(bar.get("width")) for bar in drawing.iterfind("{*}rect[@fill-opacity]")]
    assert [100 * bar / (first_at["100"] - first_at["0"]) for bar in bars[:3]] == pytest.approx([125, 50, 200], abs=0.1)
    assert "A & B" in first_at


def test_a_folder_without_images_is_a_wrong_call(tmp_path):
    result = run_command("stats", tmp_path)
    assert (result.exit_code, "no thermal images" in result.stderr) == (2, True)
