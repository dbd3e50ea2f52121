"""Several workers give the events that one gives."""

import threading

import numpy as np

from tests.formats import build
from tests.survey.cards import OTSU, flir_frame, stored
from tests.watch.site import SERIOUS_K, noisy, view
from thermovolt.context.book import ContextBook, ContextRow
from thermovolt.records.context import Context
from thermovolt.records.corrections import AddMark
from thermovolt.records.thermogram import Mark
from thermovolt.report.pictures import render_pictures
from thermovolt.store.store import Store
from thermovolt.survey.measuring import run_job
from thermovolt.survey.review import Reviewer

RUN_JOB = "thermovolt.watch.watcher.run_job"


def test_frames_count_in_their_order_although_a_later_one_is_measured_first(site, monkeypatch):
    last_is_done = threading.Event()

    def first_comes_last(job, **options):
        assert not job.path.endswith("1.npy") or last_is_done.wait(20), "the others were not measured meanwhile"
        outcome = run_job(job, **options)
        if job.path.endswith("4.npy"):
            last_is_done.set()
        return outcome

    monkeypatch.setattr(RUN_JOB, first_comes_last)
    site.shoot(SERIOUS_K, 0, 0, SERIOUS_K)
    assert site.run(workers=2, persistence=1) == [("raised", "1.npy"), ("cleared", "2.npy"), ("raised", "4.npy")]


def test_a_long_sequence_is_finished_before_the_next_file(site):
    site.save(build.npy(np.stack([noisy(view(SERIOUS_K * (frame >= 20))) for frame in range(26)])))
    site.shoot(0)
    assert site.run(workers=3, persistence=1) == [("raised", "1.npy"), ("cleared", "2.npy")]
    assert site.events()[0]["frame"] == 20


def test_cameras_that_each_overwrite_one_name_are_still_compared(site, monkeypatch):
    others = []
    monkeypatch.setattr(
        "thermovolt.survey.regrading.neighbours_in_bay", lambda seen: others.append(len(seen) - 1) or [[]] * len(seen)
    )
    bay = ContextBook(rows=[ContextRow(folder=x, context=Context(bay="1", phase=x)) for x in "ABC"])
    with site.watching(context=bay, workers=2) as watcher:
        for now in (0, 1):
            for phase in "ABC":
                site.shoot(0, name=f"{phase}/latest.npy")
            watcher.look(now)
    assert others[-5::2] == [2, 2, 2]


def test_a_moved_file_is_not_measured_even_under_new_settings(site, monkeypatch):
    (path,) = site.shoot(0)
    site.run()
    path.rename(site.folder / "kept.npy")
    monkeypatch.setattr(RUN_JOB, lambda job, **_: 1 / 0)
    assert site.run(measuring=OTSU.model_copy(update={"every": 2})) == []
    assert stored(site.out)["kept.npy"].verdict == "healthy"


def test_a_shot_that_is_saved_again_keeps_its_corrections(site):
    site.save(flir_frame(), "shot.fff")
    site.run()
    with Store(site.out) as store:
        Reviewer(store, render_pictures).apply(AddMark(mark=Mark(shape="spot", points=((9, 9),))), [1])
    site.save(flir_frame(45), "shot.fff")
    site.run()
    image = stored(site.out)["shot.fff"]
    assert (image.verdict, len(image.marks)) == ("findings", 1)
