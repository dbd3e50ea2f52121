import numpy as np
import pytest

import thermovolt
from tests.survey.cards import save, scene, stored, survey
from thermovolt.pipeline import read_mark
from thermovolt.records.thermogram import Mark

BY_OTSU = thermovolt.Settings(segmenter="otsu")


def test_a_planted_fault_is_found_and_graded_by_default(tmp_path):
    (planted,) = scene(45).faults
    inspection = thermovolt.inspect(save(tmp_path / "hot.jpg", fault_k=45), {"ambient_c": scene(45).air_c})
    worst = inspection.findings[0]
    assert (inspection.file, inspection.verdict, worst.severity) == ("hot.jpg", "findings", "serious")
    assert np.hypot(worst.x - planted.x, worst.y - planted.y) <= 2
    assert worst.max_c == pytest.approx(scene(45).thermogram.celsius.max(), abs=0.05)


def test_a_path_a_thermogram_an_array_and_a_survey_agree(tmp_path):
    path = save(tmp_path / "card" / "hot.jpg", fault_k=45)
    survey([path], tmp_path / "out")
    by_path = thermovolt.inspect(path, settings=BY_OTSU)
    assert by_path == stored(tmp_path / "out")["hot.jpg"]
    thermogram = thermovolt.read(path)
    assert thermovolt.inspect(thermogram, settings=BY_OTSU).findings == by_path.findings
    assert thermovolt.inspect(thermogram.celsius, settings=BY_OTSU).findings[0].max_c == by_path.findings[0].max_c


@pytest.mark.parametrize("counts_per_k", [1, 100])
def test_an_array_of_kelvin_or_counts_is_refused(counts_per_k):
    with pytest.raises(thermovolt.ReadError, match="kelvin or counts"):
        thermovolt.inspect((scene().thermogram.celsius + 273.15) * counts_per_k)


def test_a_bad_file_raises_its_cause(tmp_path):
    (tmp_path / "empty.jpg").touch()
    with pytest.raises(thermovolt.ReadError, match="empty"):
        thermovolt.inspect(tmp_path / "empty.jpg")


@pytest.mark.parametrize(
    ("shape", "points", "readings"),
    [
        ("spot", [(3, 2)], (23, 23, 23)),
        ("box", [(4, 3), (2, 1)], (12, 23, 34)),
        ("line", [(0, 5), (8, 5)], (50, 54, 58)),
    ],
)
def test_marks_read_the_pixels_under_them(shape, points, readings):
    thermogram = thermovolt.Thermogram.from_celsius(np.arange(100).reshape(10, 10))
    reading = read_mark(thermogram, Mark(shape=shape, points=points), "reviewer")
    assert (reading.min_c, reading.mean_c, reading.max_c) == readings


@pytest.mark.parametrize(("name", "hot_c"), [("C600_std1.jpg", 49.7), ("C600_std3.jpg", 46.8)])
def test_real_hot_points_are_graded(real_data, name, hot_c):
    findings = thermovolt.inspect(real_data / "cameras" / "dlt664" / name).findings
    hottest = max(findings, key=lambda finding: finding.max_c)
    assert hottest.max_c == pytest.approx(hot_c, abs=0.1)
    assert hottest.severity in ("minor", "serious")
