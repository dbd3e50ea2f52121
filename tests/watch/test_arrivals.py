import json
import os
import signal
import subprocess
import sys

import pytest

from tests.command import run_command
from tests.formats import build
from tests.survey.cards import render_or_die, results, stored
from tests.watch.site import SERIOUS_K, noisy, shot, view
from thermovolt.records.errors import InputError
from thermovolt.store.store import Store
from thermovolt.survey.plan import SurveyPlan
from thermovolt.watch.alarms import Alarms
from thermovolt.watch.watcher import WatchOptions, watching

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals")


def test_a_half_written_file_is_waited_for(site):
    whole = shot(view(SERIOUS_K))
    with site.watching(settle_s=2, persistence=1) as watcher:
        site.save(whole[:1000], "slow.npy")
        for now in (0, 3, 20):  # The writer stalls for longer than files take to settle.
            watcher.look(now)
        site.save(whole, "slow.npy")
        for now in (21, 22):
            watcher.look(now)
        assert (site.news(), stored(site.out)) == ([], {})
        watcher.look(23)
    assert site.news() == [("raised", "slow.npy")]


def test_a_file_that_stays_cut_off_is_reported_once_and_holds_up_nothing(site):
    site.save(shot(view())[:1000])
    site.shoot(SERIOUS_K)
    assert site.run(persistence=1) == [("raised", "2.npy"), ("unreadable", "1.npy")]
    assert "cut off" in site.events()[1]["reasons"][0]
    assert site.run() == []


def test_moving_or_deleting_files_repeats_and_loses_nothing(site):
    first, second = site.shoot(SERIOUS_K, SERIOUS_K)
    site.run()
    first.unlink()
    second.rename(site.folder / "kept.npy")
    assert (site.run(), list(stored(site.out))) == ([], ["1.npy", "kept.npy"])


def test_a_failure_while_storing_neither_skips_nor_repeats_the_frame(site, monkeypatch):
    site.shoot(SERIOUS_K, SERIOUS_K)
    take = Alarms.take

    def take_and_fail(*arguments):
        take(*arguments)
        raise OSError("the disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(Alarms, "take", take_and_fail)
        with pytest.raises(OSError, match="full"):
            site.run(persistence=2)
    assert site.run(persistence=2) == [("raised", "2.npy")]


@pytest.mark.parametrize("share_written", [0, 0.5, 1])
def test_a_kill_while_writing_an_event_leaves_it_there_once(site, share_written):
    site.shoot(SERIOUS_K)

    def killed(line):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        site.run(persistence=1, echo=killed)
    log = site.out / "alarms.jsonl"
    os.truncate(log, int(share_written * log.stat().st_size))
    assert site.run() == [("raised", "1.npy")]


def test_the_log_may_be_rotated(site):
    site.save(b"")
    site.run()
    (site.out / "alarms.jsonl").rename(site.out / "alarms.1")
    site.save(b"")
    site.run()
    assert [event["file"] for event in site.events()] == ["2.npy"]


def test_reports_work_during_a_watch_but_a_second_watch_does_not(site):
    site.shoot(0, SERIOUS_K)
    with site.watching() as watcher:
        watcher.run_once()
        assert run_command("report", site.out).exit_code == 0
        command = [sys.executable, "-m", "thermovolt", "watch", site.folder, "--out", site.out, "--once"]
        second = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (second.returncode, "another run is writing" in second.stderr) == (2, True)
    assert [image["verdict"] for image in results(site.out)["images"]] == ["healthy", "findings"]


def test_a_missing_folder_is_refused_and_one_that_goes_is_waited_for(site, monkeypatch):
    warnings, away = [], site.folder.with_name("away")
    steps = iter([lambda: site.folder.rename(away), list, lambda: away.rename(site.folder), lambda: site.save(b"")])

    def pause(_):
        if site.events():
            raise KeyboardInterrupt
        next(steps, list)()

    monkeypatch.setattr("thermovolt.watch.watcher.time.sleep", pause)
    with site.watching(warn=warnings.append) as watcher, pytest.raises(KeyboardInterrupt):
        watcher.run()
    assert warnings == [f"the folder {site.folder} has gone; trying again until it works"]
    site.folder = away
    with pytest.raises(InputError, match="no folder"):
        site.run()


@posix_only
def test_a_file_that_kills_the_worker_does_not_stop_the_watch(site):
    site.shoot(0, SERIOUS_K, 0)
    with site.watching() as watcher:
        plan = SurveyPlan.of(watcher.store)
    with watching(site.folder, site.out, plan, WatchOptions(settle_s=0, workers=2), render=render_or_die) as watcher:
        watcher.run_once()
    assert ["worker died" in (image.error or "") for image in stored(site.out).values()] == [False, True, False]


@posix_only
def test_the_command_survives_a_kill_and_stops_cleanly(site):
    def until_first_event(stop):
        command = [sys.executable, "-m", "thermovolt", "watch", site.folder, "--out", site.out]
        options = ["--segmenter", "otsu", "--settle", "0", "--workers", "2"]
        with subprocess.Popen(command + options, stdout=subprocess.PIPE, text=True) as process:
            while (event := json.loads(process.stdout.readline()))["event"] == "raised" and stop == signal.SIGTERM:
                pass  # Standard output may repeat the line that it was killed on.
            process.send_signal(stop)
        return event["event"], process.returncode

    site.shoot(*[SERIOUS_K] * 8)
    assert until_first_event(signal.SIGKILL) == ("raised", -signal.SIGKILL)
    site.shoot(*[0] * 5)
    assert until_first_event(signal.SIGTERM) == ("cleared", 0)
    assert site.news() == [("raised", "3.npy"), ("cleared", "13.npy")]
    with Store(site.out) as store:
        assert store.counts().images == 13


def test_the_files_of_one_shot_are_one_sighting(site):
    celsius = noisy(view(SERIOUS_K))
    site.save(build.tiff(celsius), "IRX_1.tiff")
    site.save(build.irg(celsius=celsius, tail=b""), "IRX_1.irg")
    assert site.run(persistence=2) == []
    with Store(site.out) as store:
        assert [image.file for image in store.images()] == ["IRX_1.irg"]


def test_a_late_photo_is_paired_and_is_no_sighting(site):
    site.shoot(SERIOUS_K)
    site.run(persistence=2)
    site.save(build.photo(), "1.visible.jpg")
    assert site.run(persistence=2) == []
    with Store(site.out) as store:
        (image,) = store.images()
        assert (image.severity, "photo" in store.pictures(image.id)) == ("serious", True)
