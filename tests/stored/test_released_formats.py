"""What a release has stored must open in every later one. Add a folder for a new format; never remake an old one."""

import json
import shutil
from pathlib import Path

import pytest

from tests.command import run_command
from tests.sentences import stored_texts, untranslatable
from thermovolt.equipment.segmenter import read_settings
from thermovolt.records.inspection import Inspection
from thermovolt.report.pictures import render_pictures
from thermovolt.store.site import SiteStore
from thermovolt.store.store import Store
from thermovolt.survey.review import Reviewer

FORMAT_1 = Path(__file__).parent / "format-1"
FORMAT_2 = Path(__file__).parent / "format-2"
FORMAT_3 = Path(__file__).parent / "format-3"


@pytest.fixture
def survey(tmp_path):
    """A reviewed survey of one simulated frame and one broken file, neither of which exists any more."""
    shutil.copy(FORMAT_1 / "survey.db", tmp_path)
    return tmp_path


def images(results):
    return [Inspection.model_validate(image) for image in json.loads(results.read_bytes())["images"]]


def test_a_store_gives_the_results_that_it_gave_then(survey):
    assert run_command("report", survey).exit_code == 0
    broken, reviewed = images(survey / "results.json")
    assert [broken, reviewed] == images(FORMAT_1 / "results.json")
    assert (broken.status, reviewed.context.asset, reviewed.findings[0].review.note) == (
        "failed",
        "LA-1",
        "Arcing heard",
    )


def test_its_corrections_can_still_be_redone_and_regraded(survey):
    with Store(survey) as store:
        Reviewer(store, render_pictures).redo()
        [row] = store.findings()
        assert (row.finding.severity, row.finding.review.software_severity) == ("critical", "serious")


def test_a_store_of_format_2_and_its_site_open_wherever_they_are_moved(tmp_path):
    """A second visit to one taught view, whose fault was accepted."""
    moved = shutil.copytree(FORMAT_2, tmp_path / "moved")
    (moved / "second/results.json").unlink()
    assert run_command("report", moved / "second").exit_code == 0
    [image] = images(moved / "second/results.json")
    assert [image] == images(FORMAT_2 / "second/results.json")
    assert (image.view, image.findings[0].review.note) == ("LA-1", "Arcing heard")
    assert "81.7 °C" in run_command("site", "defects", moved / "north").output


def test_a_store_of_format_3_gives_its_results_in_english_and_its_codes_for_other_languages(tmp_path):
    """Simulated: a reviewed fault in a wind, a table without a unit, a copy and a file that is cut off."""
    shutil.copy(FORMAT_3 / "survey.db", tmp_path)
    assert run_command("report", tmp_path).exit_code == 0
    assert images(tmp_path / "results.json") == images(FORMAT_3 / "results.json")
    with Store(tmp_path) as store:
        assert untranslatable(stored_texts(store)) == set()


def test_a_site_of_format_2_keeps_its_unsure_parts(tmp_path):
    """Simulated: one view of an arrester that may be a bushing."""
    with SiteStore(shutil.copytree(FORMAT_3 / "north", tmp_path / "north")) as site:
        [part] = site.views.named("0").parts
    assert (part.score, [each.kind for each in part.candidates]) == (0.4, ["arrester", "bushing"])


def test_a_segmenters_description_still_loads(tmp_path):
    shutil.copy(FORMAT_1 / "segmenter.json", tmp_path / "model.json")
    settings, classes = read_settings(tmp_path)
    assert (settings.contour_points, settings.fusion, len(classes)) == (48, "none", 15)
