import cv2
import numpy as np
import pytest

from tests.site.yard import rendered, scene
from tests.watch.site import Site, shot
from thermovolt.pipeline import MeasureSettings, SiteSetting
from thermovolt.store.store import Store

COLUMN = {"kind": "arrester", "seed": 5}


def lone_part(kind="arrester"):
    return next(item for item in rendered(**COLUMN).equipment if item.kind == kind)


def warmed(by_k):
    """Evenly, so that only a twin or its own past could show it."""
    mask = cv2.fillPoly(np.zeros(scene(**COLUMN).shape, np.uint8), [np.int32(lone_part().outline)], 1)
    return scene(**COLUMN) + by_k * cv2.dilate(mask, np.ones((3, 3)))


@pytest.fixture
def yard(yard):
    yard.teach({"view": "LA", "options": COLUMN}, only=lambda item: item == lone_part())
    return yard


def bases(results):
    return [finding["reference"]["basis"] for image in results["images"] for finding in image["findings"]]


@pytest.fixture
def only_its_own(monkeypatch):
    """The diagnosis sees nothing, as on a part that is warm all over with no twin in view."""
    monkeypatch.setattr("thermovolt.grading.image.find_suspects", lambda *_: [])


@pytest.mark.usefixtures("only_its_own")
def test_a_part_that_departs_from_its_own_past_is_a_finding_with_a_chart(yard):
    assert bases(yard.visit(warmed(0), warmed(0.5), warmed(-0.3), warmed(2), warmed(0) + 9)) == []
    results = yard.visit(warmed(7))
    assert bases(results) == ["own_past"]
    assert results["images"][0]["findings"][0]["difference_k"] == pytest.approx(7, abs=1)
    assert "Trend (arrester 0)" in (yard.out / "report.html").read_text(encoding="utf-8")


@pytest.mark.usefixtures("only_its_own")
def test_a_slow_climb_within_one_survey_is_noticed(yard):
    results = yard.visit(*(warmed(step) for step in range(12)))
    assert [bool(image["findings"]) for image in results["images"]][::11] == [False, True]


@pytest.mark.usefixtures("only_its_own")
def test_more_heat_at_more_load_is_no_departure(yard):
    yard.command("part", "LA", "arrester 0", "--kind", "Disconnector")
    yard.visit(*[warmed(5)] * 3, load_pct=40)
    assert bases(yard.visit(warmed(18), load_pct=80)) == []
    assert bases(yard.visit(warmed(18), load_pct=40)) == ["own_past"]


def test_a_parts_own_limit_makes_a_finding_of_its_grade(yard):
    limit_c = yard.visit(warmed(0))["images"][0]["equipment"][0]["max_c"] + 0.5
    yard.command("part", "LA", "arrester 0", "--max-c", limit_c, "--severity", "critical")
    cool, warm = yard.visit(warmed(0), warmed(0) + 1)["images"]
    assert (cool["findings"], [finding["severity"] for finding in warm["findings"]]) == ([], ["critical"])


def test_a_watch_names_its_alarms_keeps_defects_and_queues_the_latest_readings(yard, tmp_path):
    yard.teach({"view": "DS 1/#"})
    site, settings = Site(tmp_path), MeasureSettings(segmenter="otsu", site=SiteSetting(folder=yard.site, revision=""))

    def look():
        with site.watching(measuring=settings, broker=object()) as watcher:
            watcher.look(0)
            watcher.look(1)
        return site.news()

    site.shoot(0, 30, 0, 0, 0, 0, 0)
    assert (look(), yard.defects()) == ([], [])
    site.shoot(30, 30, 30)
    site.save(shot(scene(seed=9, kind="breaker")))
    assert look() == [("raised", "10.npy"), ("target_missing", "11.npy")]
    raised, (defect,) = site.events()[0], yard.defects()
    assert (raised["view"], raised["part"], defect.state) == ("DS 1/#", defect.part, "open")
    site.shoot(*[0] * 5)
    assert (look(), yard.defects()[0].state) == ([("restored", "12.npy"), ("cleared", "16.npy")], "verified")
    with Store(site.out) as store:
        readings = [message for message in store.outbox.first(100) if message.is_retained]
    assert len(readings) == len(rendered().equipment)
    assert all(each.topic.startswith("parts/DS 1%2F%23/") and '"16.npy"' in each.json for each in readings)
