import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

import thermovolt
from tests.command import run_command
from tests.site.yard import motion, moved, rendered, save, scene
from tests.survey.cards import results
from thermovolt.equipment.overlap import outline_overlap
from thermovolt.pipeline import Instruments
from thermovolt.records.equipment import Candidate
from thermovolt.site.matching import edges

TWO_ALIKE = {"view": "East", "folder": "east"}, {"view": "West", "folder": "west"}


def views(outcome):
    return [image["view"] for image in outcome["images"]]


@pytest.mark.parametrize(("is_confirmed", "verdict"), [(False, "not_judged"), (True, "healthy")])
def test_teaching_alone_makes_no_outline_or_kind_surer(tmp_path, monkeypatch, is_confirmed, verdict):
    rivals = tuple(Candidate(kind=kind, probability=0.45) for kind in ("arrester", "bushing"))
    unsure = {"score": 0.4, "kind_sure": False, "candidates": rivals}
    column = next(item for item in rendered(kind="arrester").equipment if item.kind == "arrester")
    found = (column.model_copy(update=unsure),)
    monkeypatch.setattr(Instruments, "outline", lambda self, thermogram: found)
    thermovolt.inspect_survey([save(tmp_path / "card/0.npy", scene(kind="arrester"))], tmp_path / "may")
    if is_confirmed:
        with thermovolt.open_survey(tmp_path / "may") as survey:
            survey.correct(thermovolt.ConfirmOutlines(), 1)

    thermovolt.teach_site(tmp_path / "north", tmp_path / "may")

    with thermovolt.open_survey(tmp_path / "may") as survey:
        image = survey.inspection(1)
    assert (image.view, image.verdict, image.equipment[0].likely_kinds) == ("0", verdict, ("arrester", "bushing"))


def test_parts_are_carried_with_their_names_and_other_images_are_left_be(yard):
    yard.teach({"view": "DS 1", "bay": "North", "asset": "Disconnector 1"})
    sheet = "Bay,Asset,Load %\nNorth,Disconnector 1,70\n"
    shown, other = yard.visit(moved(scene(30), 9, 4, 0.9), scene(kind="arrester", seed=5), sheet=sheet)["images"]
    assert (shown["view"], shown["context"]["bay"], shown["context"]["load_pct"]) == ("DS 1", "North", 70)
    carried = {item["name"]: item for item in shown["equipment"]}
    for index, truth in enumerate(rendered().equipment):
        item, expected = carried[f"{truth.kind} {index}"], edges.moved(truth.outline, motion(9, 4, 0.9))
        assert item["kind"] == truth.kind
        assert outline_overlap(np.float32(item["outline"]), expected) > 0.7
    assert shown["findings"][0]["reference"]["basis"] == "twin"
    assert (other["view"], {item["name"] for item in other["equipment"]}) == (None, {None})


def test_a_doubtful_view_is_offered_confirmed_and_taken_back(yard):
    yard.teach(*TWO_ALIKE)
    (image,) = yard.visit(scene())["images"]
    assert (image["view"], sorted(image["possible_views"])) == (None, ["East", "West"])
    assert not any(item["name"] for item in image["equipment"])
    with thermovolt.open_survey(yard.out) as survey:
        survey.correct(thermovolt.ChooseView(view="west"), 1)
        assert (survey.inspection(1).view, survey.inspection(1).equipment[0].name is None) == ("West", False)
        assert "not yet" not in yard.command("list").output.split("West")[1]
        survey.undo()
        assert survey.inspection(1).view is None


def test_look_alikes_go_by_folder_sheet_or_order(yard):
    yard.teach(*TWO_ALIKE)
    assert views(yard.visit(scene(), names=["west/1"])) == ["West"]
    assert views(yard.visit(scene(), sheet="File,Asset\n0.npy,West\n")) == ["West"]
    assert views(yard.visit(scene(), scene())) == ["East", "West"]


def test_a_view_keeps_its_history_when_renamed_and_taught_anew(yard):
    yard.teach()
    yard.visit(scene(30))
    assert yard.command("rename", "ds 1", "Gate", "--bay", "South").exit_code == 0
    labels = yard.labels([{"view": "Gate"}])
    save(yard.root / labels["images"][0]["file_name"], moved(scene(), 12, 0))
    for part in labels["annotations"]:
        part["segmentation"] = [(np.reshape(part["segmentation"], (-1, 2)) + np.array([12, 0])).ravel().tolist()]
    yard.teach(labels=labels)
    (history,) = yard.visit(scene(60))["history"]
    assert (history["asset"], history["bay"], history["change"]) == ("Gate", "South", "worse")
    assert [(each.number, each.images) for each in yard.defects()] == [(1, 2)]
    yard.command("remove", "Gate")
    assert views(yard.visit(scene())) == [None]
    assert [each.state for each in yard.defects()] == ["verified"]


def test_a_reviewed_survey_teaches_its_corrections_and_is_the_first_visit(yard, card, out):
    thermovolt.inspect_survey(card / "bay1", out, thermovolt.Settings(segmenter="otsu"))
    with thermovolt.open_survey(out) as survey:
        survey.correct(thermovolt.AddEquipment(kind="fuse", outline=[(60, 40), (130, 40), (130, 90), (60, 90)]), 1)
        survey.correct(thermovolt.AssignContext(context={"asset": "F1"}), 1)
    assert "Taught 1 view" in yard.command("teach", out).output
    assert "Taught 0 views" in yard.command("teach", out).output
    assert [item["kind"] for item in results(out)["images"][0]["equipment"]].count("fuse") == 1
    (image,) = yard.visit(moved(scene(45), 6, 3))["images"]
    assert (image["view"], image["findings"][0]["change"]) == ("F1", "unchanged")
    assert "fuse" in [item["kind"] for item in image["equipment"]]


def test_a_survey_that_taught_one_site_teaches_a_new_one_as_much(yard, card, out):
    thermovolt.inspect_survey(card / "bay1", out, thermovolt.Settings(segmenter="otsu"))
    first, second = ([view.name for view in thermovolt.teach_site(yard.root / name, out)] for name in ("north", "new"))
    assert first
    assert second == first


def test_taught_twins_overrule_shapes_and_one_image_can_use_a_site(yard):
    yard.teach()
    settings = thermovolt.Settings(site=yard.site, segmenter="otsu")

    def hot_part_and_reference():
        image = thermovolt.inspect(scene(30), settings=settings)
        names, finding = {item.id: item.name for item in image.equipment}, image.findings[0]
        return names[finding.equipment], finding.reference.basis

    hot, basis = hot_part_and_reference()
    assert yard.command("part", "DS 1", hot, "--twin", "").exit_code == 0
    assert (basis, hot_part_and_reference()[1] == "twin") == ("twin", False)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda labels: labels["annotations"][1].update(name=labels["annotations"][0]["name"]), "2 parts named"),
        (lambda labels: labels["annotations"][0].update(twins=["nobody"]), "no part 'nobody'"),
        (lambda labels: labels["annotations"][0].update(limits={"max_c": "hot"}), "limits/max_c"),
        (lambda labels: labels["images"][1].update(file_name="gone.npy"), "gone.npy"),
        (lambda labels: labels["images"][1].update(width=10), "labelled at"),
    ],
)
def test_wrong_labels_teach_nothing(yard, change, cause):
    yard.command("create")
    change(labels := yard.labels(TWO_ALIKE))
    run = yard.teach(labels=labels)
    assert (run.exit_code, cause in run.output, "East" in yard.command("list").output) == (2, True, False)


def test_a_site_that_is_absent_or_newer_is_refused(yard, card, out):
    run = run_command("inspect", card, "--out", out, "--site", yard.site)
    assert (run.exit_code, "no site" in run.output, yard.site.exists()) == (2, True, False)
    yard.command("create")
    with closing(sqlite3.connect(yard.site / "site.db")) as connection:
        connection.execute("PRAGMA user_version = 99")
    assert "format 99" in yard.command("list").output


def test_teaching_needs_no_extra(yard):
    yard.teach()
    code = "import sys; sys.modules.update(torch=None, pycocotools=None); from thermovolt.cli.main import app; app()"
    subprocess.run([sys.executable, "-c", code, "site", "teach", yard.site, yard.root / "labels.json"], check=True)
