from datetime import date, timedelta

import openpyxl

import thermovolt
from tests.site.yard import moved, scene
from thermovolt.languages import Language
from thermovolt.records.views import TaughtPart
from thermovolt.report.content.site import defect_table


def states(yard):
    return [(each.number, each.state, each.work_order) for each in yard.defects()]


def test_a_defect_from_its_first_images_to_its_verified_repair_and_back(yard):
    yard.teach()
    yard.visit(scene(30), moved(scene(30), 10, 4, 1.1), scene(), load_pct=80)
    (defect,) = yard.defects()
    assert (defect.state, defect.images, defect.severity, defect.due) == (
        "open",
        2,
        "serious",
        date.today() + timedelta(7),
    )
    assert [yard.defects(date.today() + timedelta(days))[0].is_overdue for days in (7, 8)] == [False, True]
    yard.command("defect", 1, "--work-order", "WO-17")
    assert states(yard) == [(1, "work_ordered", "WO-17")]
    yard.command("defect", 1, "--repaired")
    yard.visit(scene(), load_pct=32)
    assert states(yard) == [(1, "repaired", "WO-17")]
    yard.visit(scene(30), load_pct=80)
    assert states(yard) == [(1, "work_ordered", "WO-17")]
    assert yard.visit(scene(), load_pct=80)["history"][0]["change"] == "repaired"
    assert states(yard) == [(1, "verified", "WO-17")]
    yard.visit(scene(30), load_pct=80)
    assert states(yard) == [(1, "open", None)]


def test_a_dismissed_finding_is_no_defect_and_gets_its_number_back(yard):
    yard.teach()
    yard.visit(scene(30))
    with thermovolt.open_survey(yard.out) as survey:
        survey.dismiss(survey.findings()[0])
        assert states(yard) == []
        survey.undo()
    assert states(yard) == [(1, "open", None)]


def test_a_fault_in_no_view_is_followed_and_goes_over_to_a_view_taught_later(yard):
    yard.command("create")
    yard.visit(scene(30), moved(scene(30), 8, 0), scene(60, seed=6))
    assert sorted((each.number, each.images) for each in yard.defects()) == [(1, 2), (2, 1)]
    yard.teach()
    assert yard.visit(scene(60))["images"][0]["findings"][0]["change"] == "worse"
    assert {each.view: each.images for each in yard.defects()} == {"DS 1": 3, "2.npy": 1}
    yard.command("defect", 2, "--same-as", 1)
    assert [(each.number, each.images) for each in yard.defects()] == [(1, 4)]


def test_the_spreadsheet_holds_defects_and_the_views_not_visited(yard):
    yard.teach({"view": "DS 1"}, {"view": "LA", "options": {"kind": "arrester", "seed": 5}})
    yard.visit(scene(30))
    yard.command("defect", 1, "--work-order", "=1+1")
    yard.command("deadlines", "--serious", 2)

    def sheets():
        assert yard.command("defects", "--out", yard.root / "d.xlsx").exit_code == 0
        book = openpyxl.load_workbook(yard.root / "d.xlsx")
        return {title.value: cell for title, cell in book["Defects"].columns}, [
            row[0] for row in book["Not visited"].values
        ]

    defect, waiting = sheets()
    assert (defect["Work order"].value, defect["Work order"].data_type) == ("=1+1", "s")
    assert (defect["By when"].value.date(), waiting) == (date.today() + timedelta(2), ["View", "LA"])
    assert [defect[name].value for name in ("Overdue", "Beyond the scale", "Read from colours")] == ["No"] * 3
    yard.command("round")
    assert sheets()[1] == ["View", "DS 1", "LA"]
    assert "no defect 9" in yard.command("defect", 9, "--repaired").output


def test_the_list_keeps_an_overdue_defects_state_and_marks_bounds_and_estimates(yard):
    yard.teach()
    yard.visit(scene(30))
    yard.command("defect", 1, "--work-order", "WO-17")
    (defect,) = yard.defects(date.today() + timedelta(8))
    variants = [defect, defect.model_copy(update={"clipped": True}), defect.model_copy(update={"estimated": True})]
    measured, clipped, estimated = defect_table(variants, Language()).rows
    assert (measured[4].text, measured[4].detail) == ("Overdue", "Work ordered")
    assert measured[3].detail[0].isdigit()
    assert (clipped[3].detail.count("≥"), estimated[3].detail.count("≈")) == (2, 2)


def test_a_part_of_unsure_kind_goes_by_its_family():
    parts = (TaughtPart(id=4, kind="post_insulator", kind_sure=sure, outline=()) for sure in (True, False))
    assert [part.label for part in parts] == ["post insulator 4", "column 4"]
