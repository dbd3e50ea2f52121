import json

import numpy as np

import thermovolt
from tests.command import run_command
from tests.site.yard import moved
from tests.survey.cards import results
from thermovolt.equipment.overlap import outline_overlap


def test_a_robots_subject_is_carried_through_zoom_and_other_weather(yard, real_data, out):
    labels = json.loads((real_data / "robot" / "equipment.json").read_bytes())
    first, *_, last = (image for image in labels["images"] if image["view"] == "point06")
    first["file_name"] = str(real_data / "robot" / first["file_name"])
    yard.teach(labels=labels | {"images": [first]})
    (later := yard.root / "later.jpg").write_bytes((real_data / "robot" / last["file_name"]).read_bytes())
    run_command("inspect", later, real_data / "substations/frames/s001.tiff", "--out", out, "--site", yard.site)
    stranger, image = sorted(results(out)["images"], key=lambda image: image["file"].endswith("later.jpg"))
    (subject,) = (item for item in image["equipment"] if item["name"])
    truth = next(each for each in labels["annotations"] if each["image_id"] == last["id"] and "name" in each)
    assert (image["view"], subject["name"], stranger["view"]) == ("point06", truth["name"], None)
    assert outline_overlap(np.float32(subject["outline"]), np.float32(truth["segmentation"][0]).reshape(-1, 2)) > 0.7


def test_a_little_drift_changes_no_real_fault(real_data, tmp_path):
    (path,) = (real_data / "cameras").rglob("C600_std5.jpg")
    celsius, previous = thermovolt.read(path).celsius, []
    (tmp_path / "sheet.csv").write_text("File,Asset\n*,LA 1\n")
    for name, drift in (("may", (0, 0)), ("june", (7, -5, 1.03, 1))):
        np.save(tmp_path / f"{name}.npy", moved(celsius, *drift))
        settings = thermovolt.Settings(context=tmp_path / "sheet.csv", previous=previous, reading={"unit": "C"})
        thermovolt.inspect_survey(tmp_path / f"{name}.npy", tmp_path / name, settings)
        previous = [tmp_path / name]
    june = results(tmp_path / "june")
    assert june["history"][0]["change"] not in ("better", "repaired")
    assert {finding["change"] for finding in june["images"][0]["findings"]} <= {"unchanged"}
