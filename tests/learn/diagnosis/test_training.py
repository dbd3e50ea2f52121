import json

import numpy as np
import tifffile

from tests.command import run_command
from thermovolt.heating.model import DiagnosisModel, shipped_model
from thermovolt.heating.signs import AGAINST
from thermovolt.simulate.scenes import Fault, render_scene


def write_labels(folder, days):
    """Ten simulated frames, every other with a hot joint."""
    images, annotations, kinds = [], [], {}
    for number in range(10):
        scene = render_scene(number, weather="night", faults=[Fault("hot_spot", 25)] * (number % 2))
        tifffile.imwrite(folder / f"{number}.tiff", scene.thermogram.celsius)
        faults = [{"x": fault.x, "y": fault.y, "heating": "current"} for fault in scene.faults]
        taken = f"2024-05-0{1 + number % days}T22:00:00"
        images.append(
            {"id": number, "file_name": f"{number}.tiff", "width": 384, "height": 288, "taken": taken, "faults": faults}
        )
        annotations += [
            {
                "image_id": number,
                "category_id": kinds.setdefault(item.kind, len(kinds)),
                "segmentation": [np.ravel(item.outline).tolist()],
            }
            for item in scene.equipment
        ]
    categories = [{"id": number, "name": kind} for kind, number in kinds.items()]
    (folder / "labels.json").write_text(
        json.dumps({"images": images, "annotations": annotations, "categories": categories})
    )
    return folder / "labels.json"


def test_labelled_faults_give_a_model_that_finds_them_on_days_left_out(tmp_path):
    result = run_command("train", "diagnosis", write_labels(tmp_path, days=3), "--out", tmp_path / "model.json")

    assert result.exit_code == 0, result.output
    (found,) = (line for line in result.output.splitlines() if "current faults found" in line)
    assert "1.000" in found
    assert DiagnosisModel.model_validate_json((tmp_path / "model.json").read_bytes()).log_odds["hot_spot"].by_sign


def test_one_day_is_too_few(tmp_path):
    result = run_command("train", "diagnosis", write_labels(tmp_path, days=1), "--out", tmp_path / "model.json")

    assert (result.exit_code, "two days or more" in result.output) == (2, True)


def test_each_shipped_weight_points_in_its_physical_direction():
    weights = [pair for aspect in shipped_model().log_odds.values() for pair in aspect.by_sign.items()]

    assert weights
    assert all((weight < 0) == (name in AGAINST) for name, weight in weights)
