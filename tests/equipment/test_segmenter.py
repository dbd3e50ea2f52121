import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest

from thermovolt import Thermogram
from thermovolt.equipment.overlap import outline_overlap
from thermovolt.equipment.segmenter import Segmenter
from thermovolt.networks import shipped_folder
from thermovolt.records.errors import InputError
from thermovolt.simulate.scenes import render_scene


@pytest.fixture(scope="module")
def segmenter():
    return Segmenter()


@pytest.fixture(scope="module")
def scene():
    return render_scene(5, kind="current_transformer", weather="night")


def overlaps_with_columns(equipment, scene, zoom=1):
    found = [
        (np.array(piece.outline, np.float32) + 0.5) / zoom - 0.5 for piece in equipment if piece.family == "column"
    ]
    columns = [outline.points for outline in scene.outlines if outline.kind == "current_transformer"]
    assert len(columns) == 3
    return [max(outline_overlap(outline, column) for outline in found) for column in columns]


@pytest.mark.parametrize("zoom", [0.5, 1, 10 / 3])
def test_columns_are_outlined_at_any_camera_size(segmenter, scene, zoom):
    celsius = cv2.resize(scene.thermogram.celsius, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    equipment = segmenter.outline(Thermogram.from_celsius(celsius))
    assert min(overlaps_with_columns(equipment, scene, zoom)) > 0.75
    assert [piece.id for piece in equipment] == list(range(1, len(equipment) + 1))


def test_relative_values_with_printed_text_serve_as_well(segmenter, scene):
    warmth = (scene.thermogram.celsius + 80) * 0.004
    warmth[10:18, 10:200:3] = np.nan
    equipment = segmenter.outline(replace(scene.thermogram, celsius=None, warmth=warmth, source="relative"))
    assert min(overlaps_with_columns(equipment, scene)) > 0.75
    assert {piece.max_c for piece in equipment} == {None}


@pytest.mark.parametrize("zoom", [1, 2])
def test_a_columns_insulation_leaves_out_its_head_and_tank(segmenter, scene, zoom):
    celsius = cv2.resize(scene.thermogram.celsius, None, fx=zoom, fy=zoom)
    found = segmenter.outline(Thermogram.from_celsius(celsius))
    assert {piece.insulation for piece in found if piece.family != "column"} == {None}
    for true in (outline for outline in scene.outlines if outline.kind == "current_transformer"):
        piece = max(found, key=lambda each: outline_overlap(np.float32(each.outline) / zoom, true.points))
        [(top, bottom)], [true_ends] = np.divide(piece.insulation, zoom), true.insulation
        np.testing.assert_allclose([bottom, top], true_ends, atol=12)


def test_a_sky_below_the_scale_is_seen_as_cold(segmenter, scene):
    celsius = scene.thermogram.celsius
    pictured = np.where(celsius < (np.median(celsius) + scene.air_c) / 2, np.nan, celsius)
    assert min(overlaps_with_columns(segmenter.outline(Thermogram.from_celsius(pictured)), scene)) > 0.7


def test_min_score_is_the_lowest_score_kept(segmenter, scene):
    loose, strict = (segmenter.outline(scene.thermogram, score) for score in (0.05, 0.6))
    assert 0.05 <= loose[-1].score < 0.6 <= strict[-1].score


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (700, 2), (60, 80)])
@pytest.mark.parametrize("value", [20, np.nan])
def test_a_blank_image_holds_no_equipment(segmenter, shape, value):
    assert segmenter.outline(Thermogram.from_celsius(np.full(shape, value))) == ()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("model.onnx", b"cut off", "cannot load the network"), ("model.json", b'{"format": 9}', "newer thermovolt")],
)
def test_a_damaged_model_folder_is_named(tmp_path, name, content, cause):
    shutil.copy(shipped_folder("segmenter") / "model.json", tmp_path)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        Segmenter(tmp_path).load()


def test_shipped_weights_stay_under_40_mb():
    files = [path for path in shipped_folder("segmenter").parent.rglob("*") if path.is_file()]
    assert 1e6 < sum(path.stat().st_size for path in files) < 40e6
