import numpy as np
import pytest

from tests.site.yard import Yard, hottest, moved, scene
from tests.survey.cards import save, stored, survey
from thermovolt import Settings, inspect_survey, open_survey
from thermovolt.context.book import ContextBook, ContextRow
from thermovolt.records.context import Context
from thermovolt.simulate.scenes import Fault, render_scene
from thermovolt.store.store import Store
from thermovolt.survey.history import history_of

YEAR_S = 365 * 86_400


@pytest.fixture
def yard(tmp_path):
    """Each survey is compared with the one before, and all its images are of one asset."""
    return Yard(tmp_path, has_site=False)


def changes(results):
    (history,) = results["history"]
    found = [finding["change"] for image in results["images"] for finding in image["findings"]]
    return found, history["change"], history["reason"]


@pytest.mark.parametrize(
    ("before", "now", "expected"),
    [
        ((0, None), (30, None), (["new"], "new", None)),
        ((30, None), (60, None), (["worse"], "worse", None)),
        ((30, None), (32, None), (["unchanged"], "unchanged", None)),
        ((60, None), (30, None), (["better"], "better", None)),
        ((30, None), (0, None), ([], "repaired", None)),
        ((0, None), (0, None), ([], "unchanged", None)),
        ((60, 90), (30, 60), (["unchanged"], "unchanged", None)),
        ((30, 90), (30, 50), (["worse"], "worse", None)),
        ((60, 90), (20, None), ([None], "not_judged", "not_comparable")),
        ((30, 90), (0, 35), ([], "not_judged", "low_load")),
    ],
)
def test_a_reframed_fault_is_compared_at_equal_load(yard, before, now, expected):
    yard.visit(scene(before[0]), load_pct=before[1])
    assert changes(yard.visit(moved(scene(now[0]), 14, -6, zoom=1.1), load_pct=now[1])) == expected


def test_the_same_files_are_unchanged_whatever_else_their_asset_has(yard):
    images = scene(20), scene(90, seed=6)
    yard.visit(*images)
    assert changes(yard.visit(*images)) == (["unchanged"] * 2, "unchanged", None)


def test_a_repair_is_seen_beside_a_fault_that_stays(yard):
    def with_faults(*sizes_k):
        faults = [Fault("hot_spot", size_k, phase=phase) for phase, size_k in enumerate(sizes_k) if size_k]
        return render_scene(3, kind="disconnector", weather="night", faults=faults).thermogram.celsius

    yard.visit(with_faults(150, 12))
    (image,) = yard.visit(with_faults(150, 0))["images"]
    assert [each["fate"] for each in image["followed"]] == ["found", "repaired"]


def test_a_fault_out_of_the_frame_is_not_seen_until_its_place_is(yard):
    yard.visit(scene(30))
    cropped = np.ascontiguousarray(scene(30)[hottest(scene(30))[1] + 12 :])
    assert changes(yard.visit(cropped)) == ([], "not_judged", "not_seen")
    assert "Not in view" in (yard.out / "report.html").read_text(encoding="utf-8")
    assert changes(yard.visit(scene(0, seed=6))) == ([], "not_judged", "not_seen")
    assert changes(yard.visit(scene(0))) == ([], "repaired", None)


def test_another_side_is_matched_by_name_but_never_called_better(yard):
    yard.visit(scene(60))
    assert changes(yard.visit(scene(30, seed=6))) == ([None], "not_judged", "not_comparable")


def test_images_need_no_names_to_be_compared(yard):
    yard.visit(scene(30), scene(0, seed=6), asset=None)
    results = yard.visit(scene(30, seed=6), moved(scene(60), 9, 5), scene(30, seed=7), asset=None)
    assert [image["findings"][0]["change"] for image in results["images"]] == ["new", "worse", None]
    assert "Today, on the same scale" in (yard.out / "report.html").read_text(encoding="utf-8")


def test_history_passes_from_survey_to_survey(tmp_path):
    previous = []
    for year, (fault_k, asset) in enumerate([(0, "DS 1"), (45, "ds  1"), (140, "DS 1")]):
        row = ContextRow(file="a", context=Context(asset=asset, ambient_c=10, load_pct=50 + year))
        card, out = save(tmp_path / f"card{year}" / "a.jpg", fault_k, year * YEAR_S).parent, tmp_path / f"year{year}"
        survey([card], out, context=ContextBook(rows=(row,)), previous=previous)
        previous = [out]
    assert [stored(tmp_path / name)["a.jpg"].findings[0].change for name in ("year1", "year2")] == ["new", "worse"]
    survey([card], out, context=ContextBook(rows=(row,)))
    with Store(out) as store:
        (history,) = history_of(store)
    assert [(past.survey, past.severity, past.load_pct) for past in history.observations] == [
        ("year0", None, 50),
        ("year1", "serious", 51),
        ("year2", "critical", 52),
    ]
    assert history.observations[-1].rise_k == pytest.approx(history.observations[-1].max_c - 10)


def test_an_asset_is_known_by_its_bay_and_name(card, tmp_path):
    def inspect(out, sheet, *previous):
        (tmp_path / "c.csv").write_text(f"Folder,Bay,Asset\n{sheet}")
        settings = Settings(segmenter="otsu", context=tmp_path / "c.csv", previous=previous)
        inspect_survey(card, tmp_path / out, settings)
        with open_survey(tmp_path / out) as opened:
            overview = opened.overview()
            changes = {history.bay: len(history.observations) for history in overview.history}
            return [asset.bay for asset in overview.not_inspected], changes, opened.findings()[0].finding.change

    assert inspect("may", "bay1,North,CT 2\n,South,CT 2\n") == (["South"], {}, None)
    assert inspect("june", "bay1,South,CT 2\n", tmp_path / "may") == ([], {"North": 1, "South": 1}, None)
    # A name with no bay is the only asset of that name, and neither of two.
    assert inspect("july", "bay1,,CT 2\n", tmp_path / "may") == ([], {"North": 2}, "unchanged")
    assert inspect("august", "bay1,,CT 2\n", tmp_path / "june")[1:] == ({None: 1, "North": 1, "South": 1}, None)
