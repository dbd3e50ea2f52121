import json

import numpy as np
import pytest
import tifffile
from PIL import Image

from tests.command import run_command
from thermovolt.archive.classifier import Classifier
from thermovolt.archive.identification import MIN_OUTLINE_SCORE, Identifier, main_equipment
from thermovolt.archive.inputs import window_around
from thermovolt.archive.sorting import copy_by_kind
from thermovolt.equipment.segmenter import Segmenter
from thermovolt.learn.classifier.evaluation import evaluate_classifier
from thermovolt.learn.classifier.samples import CLEAR_AREA_PX, outlined_samples
from thermovolt.learn.labels import read_labels
from thermovolt.palettes import colourise
from thermovolt.records.equipment import Equipment
from thermovolt.records.thermogram import Thermogram
from thermovolt.simulate.scenes import render_scene


@pytest.fixture(scope="module")
def scene():
    return render_scene(1, kind="insulator_string", weather="night")


@pytest.fixture(scope="module")
def string_c(scene):
    outline = next(outline for outline in scene.outlines if outline.kind == "insulator_string")
    return scene.thermogram.celsius[window_around(outline.points)]


def test_a_crop_has_the_same_kind_as_temperatures_or_as_a_picture(string_c, tmp_path):
    tifffile.imwrite(tmp_path / "a.tiff", string_c)
    for name in ("iron.jpg", "rainbow.png", "white_hot.png"):
        Image.fromarray(colourise(string_c, string_c.min(), string_c.max(), name[:-4])).save(tmp_path / name)
    result = run_command("identify", tmp_path, "--json")
    answers = json.loads(result.stdout)
    assert result.exit_code == 0
    assert [answer["file"] for answer in answers] == ["a.tiff", "iron.jpg", "rainbow.png", "white_hot.png"]
    assert {answer["kind"] for answer in answers} == {"insulator_string"}
    assert all(answer.keys() == {"file", "kind", "score"} for answer in answers)


def test_a_scene_is_named_as_the_crop_around_its_main_outline(scene, tmp_path):
    celsius, identifier = scene.thermogram.celsius, Identifier()
    main = main_equipment(Segmenter().outline(Thermogram.from_celsius(celsius), MIN_OUTLINE_SCORE), celsius.shape)
    tifffile.imwrite(tmp_path / "scene.tiff", celsius)
    answer = identifier.identify(tmp_path / "scene.tiff")
    assert (answer.kind, answer.score) == pytest.approx(
        Classifier().best(celsius, window_around(main.outline)), abs=1e-4
    )
    assert answer != identifier.identify(tmp_path / "scene.tiff", "crop")


@pytest.mark.parametrize(("shape", "noise_k"), [((20, 20), 0), ((50, 40), 0.05), ((288, 384), 0.05)])
def test_empty_sky_is_unknown(tmp_path, shape, noise_k):
    tifffile.imwrite(tmp_path / "sky.tiff", np.random.default_rng(0).normal(-20, noise_k, shape).astype(np.float32))
    assert Identifier().identify(tmp_path / "sky.tiff").kind == "unknown"


def test_the_main_equipment_is_large_and_central():
    def square(number, middle, half):
        corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * half + middle
        return Equipment(id=number, kind="joint", score=0.9, outline=corners.tolist())

    in_a_corner, small, main = square(1, (30, 30), 25), square(2, (200, 150), 5), square(3, (210, 140), 20)
    assert main_equipment([in_a_corner, small, main], (300, 400)) == main


def test_sorting_copies_pairs_and_damaged_files_and_leaves_the_archive_alone(string_c, tmp_path):
    bay = tmp_path / "archive" / "bay 3"
    bay.mkdir(parents=True)
    tifffile.imwrite(bay / "a.tiff", string_c)
    Image.new("RGB", (8, 8)).save(bay / "a.visible.jpg")
    (bay / "cut.tiff").write_bytes((bay / "a.tiff").read_bytes()[:300])
    for _ in range(2):
        result = run_command("identify", tmp_path / "archive", "--sort-into", tmp_path / "sorted")
    assert (result.exit_code, "cut.tiff" in result.stderr) == (1, True)
    assert sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.*")) == [
        "archive/bay 3/a.tiff",
        "archive/bay 3/a.visible.jpg",
        "archive/bay 3/cut.tiff",
        "sorted/insulator_string/bay 3/a.tiff",
        "sorted/insulator_string/bay 3/a.visible.jpg",
        "sorted/unknown/bay 3/cut.tiff",
    ]


def test_sorting_into_the_archive_is_refused(tmp_path):
    result = run_command("identify", tmp_path, "--sort-into", tmp_path / "sorted")
    assert (result.exit_code, "inside the archive" in result.stderr) == (2, True)


def test_a_copy_never_overwrites_nor_leaves_its_folder(tmp_path):
    file, root = tmp_path / "a.csv", tmp_path / "sorted"
    for content in ("first", "second"):
        file.write_text(content)
        copy_by_kind(file, "a.csv", "../up", root)
    copies = {path.relative_to(root).as_posix(): path.read_text() for path in root.rglob("*.csv")}
    assert copies == {"_._up/a.csv": "first", "_._up/copy 2/a.csv": "second"}


def test_the_shipped_model_is_light_and_names_real_equipment(real_data):
    classifier, frames = Classifier(), read_labels(real_data / "substations" / "equipment.json", "val")[::6]
    evaluation = evaluate_classifier(classifier, list(outlined_samples(frames, classifier.settings, CLEAR_AREA_PX)))
    assert evaluation.multiply_adds <= 567e6 / 2
    assert evaluation.accuracy > 0.7
