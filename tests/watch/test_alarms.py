import json

import cv2
import numpy as np
import pytest

from tests.formats import build
from tests.survey.cards import stored
from tests.watch.site import CRITICAL_K, MINOR_K, SERIOUS_K, noisy, shot, view
from thermovolt.context.book import ContextBook, ContextRow
from thermovolt.grading import image as grading
from thermovolt.records.context import Context
from thermovolt.store.store import Store


@pytest.mark.parametrize(
    ("faults_k", "expected"),
    [
        ([0, SERIOUS_K, SERIOUS_K, 0, 0, 0, SERIOUS_K], []),
        ([0, CRITICAL_K], [("raised", 2, "critical")]),
        (
            [30, 30, 30, 33, 41, 42, 42, 55, 55],
            [("raised", 3, "serious"), ("worsened", 6, "serious"), ("worsened", 9, "serious")],
        ),
        ([MINOR_K] * 6, [("raised", 3, "minor")]),
        ([MINOR_K, 0, MINOR_K, 0, MINOR_K, 0, 0, MINOR_K], [("raised", 5, "minor")]),
        ([MINOR_K, CRITICAL_K], [("raised", 2, "critical")]),
        (
            [MINOR_K] * 3 + [SERIOUS_K, MINOR_K, SERIOUS_K, CRITICAL_K],
            [("raised", 3, "minor"), ("worsened", 4, "serious"), ("worsened", 7, "critical")],
        ),
        ([SERIOUS_K] * 3 + [0] * 6, [("raised", 3, "serious"), ("cleared", 8, "serious")]),
    ],
    ids=["passing", "critical", "climbing", "steady", "flickering", "sudden", "worsening", "repaired"],
)
def test_when_an_alarm_fires(site, faults_k, expected):
    for fault_k in faults_k:  # With a restart between any two frames.
        site.shoot(fault_k)
        site.run()
    events = site.events()
    assert [(event["event"], int(event["file"][:-4]), event["severity"]) for event in events] == expected
    assert len({event["alarm"] for event in events}) <= 1


def test_an_alarm_carries_its_evidence(site):
    site.shoot(SERIOUS_K)
    site.run(persistence=1, context=ContextBook(defaults=Context(asset="Trennschalter Ü1")))
    (event,) = site.events()
    row, column = np.unravel_index(view(SERIOUS_K).argmax(), view().shape)
    assert (event["finding"]["x"], event["finding"]["y"]) == pytest.approx((column, row), abs=1)
    assert event["finding"]["max_c"] == pytest.approx(view(SERIOUS_K).max(), abs=0.2)
    assert event["context"]["asset"] == "Trennschalter Ü1"


def test_an_alarm_follows_a_drifting_camera(site):
    for step in range(5):
        site.save(shot(np.roll(view(SERIOUS_K), 12 * (step % 3), axis=1)))
    assert site.run() == [("raised", "3.npy")]


def test_presets_that_share_a_folder_are_told_apart(site):
    for _ in range(4):
        site.shoot(SERIOUS_K)
        for seed, kind in ((5, "arrester"), (6, "disconnector"), (7, "arrester")):
            site.save(shot(view(0, seed, kind)))
    assert site.run() == [("raised", "9.npy")]


def test_folders_are_separate_cameras_but_days_are_not(site):
    site.shoot(SERIOUS_K, SERIOUS_K, name="west/{}.npy")
    for day in (1, 2, 3):
        site.shoot(SERIOUS_K, name=f"east/2025-03-0{day}/{{}}.npy")
    assert site.run() == [("raised", "east/2025-03-03/5.npy")]


def test_a_frozen_camera_is_reported_once_and_proves_nothing(site):
    healthy, hot = shot(view()), shot(view(SERIOUS_K))
    for content in (healthy, healthy, hot, hot, hot, hot):
        site.save(content)
    assert site.run() == [("frozen", "2.npy"), ("restored", "3.npy"), ("frozen", "4.npy")]
    images = stored(site.out)
    assert (images["1.npy"].verdict, images["2.npy"].verdict) == ("healthy", "not_judged")
    assert "frozen" in images["2.npy"].doubts[0]


def test_a_camera_may_keep_writing_one_name(site):
    for _ in range(3):
        (path,) = site.shoot(SERIOUS_K, name="latest.npy")
        site.run()
    site.save(path.read_bytes(), "latest.npy")
    site.run()
    assert [event["event"] for event in site.events()] == ["raised", "frozen"]


@pytest.mark.parametrize(
    ("state", "spoil"),
    [("blurred", lambda celsius: cv2.GaussianBlur(celsius, (0, 0), 2.5)), ("target_missing", np.ones_like)],
)
def test_poor_frames_are_reported_and_clear_no_alarm(site, state, spoil):
    site.shoot(*[SERIOUS_K] * 3)
    for _ in range(6):
        site.save(shot(spoil(view())))
    site.shoot(*[SERIOUS_K] * 3)
    assert site.run() == [("raised", "3.npy"), (state, "4.npy"), ("restored", "10.npy")]
    assert stored(site.out)["7.npy"].verdict == "not_judged"


def test_a_sequence_that_grows_counts_each_frame_once(site):
    frames = [noisy(view(SERIOUS_K)) for _ in range(12)]
    for length in (2, 12):
        site.save(build.npy(np.stack(frames[:length])), "round.npy")
        site.run(persistence=11)
    assert [(event["event"], event["frame"]) for event in site.events()] == [("raised", 10)]


def test_a_frame_is_compared_with_the_latest_of_the_other_phases(site, monkeypatch):
    compared = []

    def compare(shots):
        if len(shots) > 1:
            compared.append(sorted(shot.measurement.file for shot in shots))
        return [[] for _ in shots]

    monkeypatch.setattr("thermovolt.survey.regrading.neighbours_in_bay", compare)
    for phase in "ABABC":
        site.shoot(0, name=f"{phase}/{{}}.npy")
    site.run(context=ContextBook(rows=[ContextRow(folder=x, context=Context(bay="1", phase=x)) for x in "ABC"]))
    assert compared[-2:] == [["A/3.npy", "B/4.npy"], ["A/3.npy", "B/4.npy", "C/5.npy"]]
    with Store(site.out) as store:
        assert store.counts().healthy == 5


def test_an_alarm_stays_while_its_place_is_hot_or_out_of_sight(site, monkeypatch):
    site.shoot(*[SERIOUS_K] * 3)
    assert site.run() == [("raised", "3.npy")]
    row, column = np.unravel_index(view(SERIOUS_K).argmax(), view().shape)
    covered = view().copy()
    covered[max(row - 25, 0) : row + 25, column - 25 : column + 25] = view().min()
    for _ in range(5):
        site.save(shot(covered))
    assert site.run() == []
    with monkeypatch.context() as patch:  # As when every phase has grown as hot.
        patch.setattr("thermovolt.grading.image.suspects_of", lambda *_: [])
        site.shoot(*[SERIOUS_K] * 5)
        assert site.run() == []
        assert stored(site.out)["13.npy"].verdict == "healthy"
    site.shoot(*[0] * 5)
    assert site.run() == [("cleared", "18.npy")]


def test_a_close_call_alarms_only_once_it_has_lasted(site, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(grading, "suspects_of", lambda *_: [])
        site.shoot(MINOR_K)
        site.run()
    site.shoot(*[MINOR_K] * 10)
    assert site.run(persistence=2) == [("raised", "11.npy")]


def test_an_alarm_outlasts_a_change_of_kind(site, monkeypatch):
    site.shoot(*[SERIOUS_K] * 3)
    site.run()
    suspects_of = grading.suspects_of
    update = {"heating": "voltage", "part": "insulation", "pattern": "local_spot"}
    monkeypatch.setattr(
        grading, "suspects_of", lambda *all: [each.model_copy(update=update) for each in suspects_of(*all)]
    )
    site.shoot(*[SERIOUS_K] * 6)
    assert {event for event, _ in site.run()} <= {"worsened"}
    assert stored(site.out)["9.npy"].findings[0].heating == "voltage"


@pytest.mark.parametrize(("seed", "kind"), [(5, "arrester"), (6, "disconnector")])
def test_a_preset_that_slips_is_missing_its_target(site, seed, kind):
    site.shoot(0, 0, 0)
    for _ in range(3):
        site.save(shot(view(0, seed, kind)))
    site.shoot(0)
    assert site.run() == [("target_missing", "4.npy"), ("restored", "7.npy")]
    assert [image.verdict for image in stored(site.out).values()] == ["healthy"] * 3 + ["not_judged"] * 3 + ["healthy"]
    site.save(shot(view(0, seed, kind)))
    assert site.run(relearn=True) == []


def test_an_alarm_of_format_1_is_cleared_under_its_own_id(site):
    site.shoot(*[SERIOUS_K] * 3)
    site.run()
    (raised,) = site.events()
    track = {
        "id": raised["alarm"],
        "heating": "current",
        "place": [0.5, 0.3],
        "seen": [True] * 3,
        "severity": "serious",
    }
    with Store(site.out) as store:
        old = json.dumps({"tracks": [track | {"is_raised": True}]})
        store.database.run("INSERT INTO views SELECT NULL, source, x'00', ? FROM watched_views", old)
        store.database.run_script(
            "DELETE FROM watched_views; DELETE FROM rounds; DELETE FROM pictures WHERE name = 'sketch'"
        )
    site.shoot(SERIOUS_K, *[0] * 5)
    assert site.run() == [("cleared", "9.npy")]
    assert site.events()[-1]["alarm"] == raised["alarm"]
