import json

import numpy as np
import tifffile

from tests.command import run_command
from thermovolt.learn.labels import read_labels
from thermovolt.simulate.scenes import render_scene


def test_labels_carry_the_stored_insulation_and_mark_unsure_kinds(tmp_path):
    tifffile.imwrite(tmp_path / "a.tiff", render_scene(5, kind="breaker", weather="night").thermogram.celsius)
    assert run_command("inspect", tmp_path / "a.tiff", "--out", tmp_path / "out").exit_code == 0
    assert run_command("labels", tmp_path / "out", "--unreviewed").exit_code == 0
    stored = json.loads((tmp_path / "out/results.json").read_bytes())["images"][0]["equipment"]
    [image] = read_labels(tmp_path / "out/labels.json")
    assert [outline.class_sure for outline in image.outlines] == [item["kind_sure"] for item in stored]
    pairs = zip(image.outlines, stored, strict=True)
    columns = [(outline.insulation, item["insulation"]) for outline, item in pairs if item["insulation"]]
    assert len(columns) >= 3
    for exported, expected in columns:
        np.testing.assert_allclose(exported, expected, atol=0.01)
