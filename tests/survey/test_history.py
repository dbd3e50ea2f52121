import pytest

from tests.grading.suspects import measurement, suspect
from tests.survey.cards import save, stored, survey
from thermovolt import Settings, inspect_survey, open_survey
from thermovolt.context.book import ContextBook, ContextRow
from thermovolt.grading.image import grade_image
from thermovolt.records.context import Context
from thermovolt.store.store import Store
from thermovolt.survey.history import history_of, observe, trace

YEAR_S = 365 * 86_400


def seen(survey_id, *suspects, **context):
    inspection = grade_image(measurement(*suspects), Context(asset="DS 1", ambient_c=25, **context))
    return observe([inspection], survey_id, survey_id)


@pytest.mark.parametrize(
    ("before", "now", "change"),
    [
        ([], [suspect(60, 30)], "new"),
        ([suspect(60, 30)], [suspect(60, 30), suspect(60, 30, part="conductor", x=90)], "new"),
        ([suspect(60, 30)], [suspect(120, 30)], "worse"),
        ([suspect(60, 30)], [suspect(75, 30)], "worse"),
        ([suspect(60, 30)], [suspect(63, 30)], "unchanged"),
        ([suspect(60, 30)], [suspect(42, 30)], "better"),
        ([suspect(60, 30)], [], "repaired"),
        ([], [], "unchanged"),
    ],
)
def test_changes(before, now, change):
    (history,) = trace(seen("first", *before), seen("second", *now))
    assert history.change == change


def test_a_survey_that_could_not_judge_neither_repairs_nor_resets():
    faulty, idle = seen("first", suspect(60, 30)), seen("second", load_pct=5)
    assert trace(faulty, idle)[0].change == "not_judged"
    assert trace(faulty, [])[0].change == "not_inspected"
    assert trace([*faulty, *idle], seen("third", suspect(60, 30)))[0].change == "unchanged"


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
