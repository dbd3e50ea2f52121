"""A real Dask scheduler on loopback, with two worker processes."""

import os
import signal
import socket
import sys
import threading
import time
from functools import partial

import pytest
from distributed import LocalCluster

from tests.command import run_command
from tests.formats import build
from tests.survey.cards import OTSU, flir_frame, render_or_die, results, save, stored, survey
from thermovolt.pipeline import MeasureSettings
from thermovolt.records.errors import InputError
from thermovolt.report.pictures import PHOTO, render_pictures
from thermovolt.store.store import Store
from thermovolt.survey import cluster
from thermovolt.survey.measuring import Job


def start_cluster(workers):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    )


@pytest.fixture(scope="module")
def scheduler():
    with start_cluster(2) as running:
        yield running.scheduler


@pytest.fixture(autouse=True)
def _short_patience(monkeypatch):
    monkeypatch.setattr(cluster, "WORKER_BACK_WITHIN_S", 60)


@pytest.fixture
def address(scheduler):
    return scheduler.address


@pytest.fixture
def card(card):
    (card / "bay1" / "hot.visible.jpg").write_bytes(build.photo())
    (card / "cut.jpg").write_bytes(save(card / "cut.jpg").read_bytes()[:5000])
    (card / "round.seq").write_bytes(b"".join(flir_frame(45 * (frame == 17), frame) for frame in range(19)))
    return card


def on_cluster(address, card, out, **options):
    remote = cluster.Cluster(address, OTSU)
    return survey([card], out, workers=remote.count_workers(), executor=remote.start, **options)


def everything(out):
    with Store(out) as store:
        return [(inspection, store.pictures(image)) for image, inspection in store.inspections()]


def test_the_command_gives_the_results_of_a_local_run(address, card, out, tmp_path):
    remote = run_command("inspect", card, "--out", out, "--cluster", address)
    local = run_command("inspect", card, "--out", tmp_path / "local", "--workers", 1)
    assert (remote.exit_code, local.exit_code, len(results(out)["images"])) == (1, 1, 22)
    assert results(out) == results(tmp_path / "local")


def test_workers_that_do_not_see_the_files_are_sent_them(address, card, out, tmp_path, monkeypatch):
    survey([card], tmp_path / "local", workers=1)
    content = cluster._content
    sent = set()
    monkeypatch.setattr(cluster, "_content", lambda path: sent.add(path.name) or content(path))
    # In this process alone, so it is as if each worker had some other file at that path.
    monkeypatch.setattr(cluster, "stamp_of", lambda path: cluster.Stamp(0, 0))
    on_cluster(address, card, out)
    assert sent == {"hot.jpg", "hot.visible.jpg", "sound.jpg", "cut.jpg", "round.seq"}
    assert everything(out) == everything(tmp_path / "local")
    assert PHOTO in everything(out)[0][1]


def render_but_die_once(marker, thermogram, measurement, _):
    if thermogram.frame == 9 and not marker.exists():
        marker.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return render_pictures(thermogram, measurement)


@pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals")
def test_a_killed_worker_loses_nothing(address, card, out, tmp_path):
    survey([card], tmp_path / "local", workers=1)
    on_cluster(address, card, out, render=partial(render_but_die_once, tmp_path / "died"))
    assert (tmp_path / "died").exists()
    assert everything(out) == everything(tmp_path / "local")


@pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals")
def test_a_file_that_keeps_killing_workers_fails_alone(scheduler, tmp_path, out, monkeypatch):
    monkeypatch.setattr(scheduler, "allowed_failures", 0)
    for number in range(3):
        save(tmp_path / "few" / f"{number}.jpg", fault_k=45 * (number == 1), second=number)
    on_cluster(scheduler.address, tmp_path / "few", out, render=render_or_die)
    assert ["worker died" in (image.error or "") for image in stored(out).values()] == [False, True, False]


def test_workers_with_other_models_are_refused(address, card, out, monkeypatch):
    monkeypatch.setattr(MeasureSettings, "fingerprint", lambda settings: "another")
    with pytest.raises(InputError, match="another release of thermovolt or other models"):
        on_cluster(address, card, out)
    assert stored(out) == {}


def test_a_missing_gpu_is_named_here_and_on_workers(address, card, out):
    if "CUDAExecutionProvider" in pytest.importorskip("onnxruntime").get_available_providers():
        pytest.skip("this computer may have a GPU")
    for where in ((), ("--cluster", address)):
        run = run_command("inspect", card, "--out", out, "--device", "cuda", *where)
        assert (run.exit_code, "cannot use a GPU: install onnxruntime-gpu" in run.output) == (2, True)


def test_no_scheduler_and_no_workers_are_told_apart(card, out, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_WITHIN_S", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        run = run_command("inspect", card, "--out", out, "--cluster", f"127.0.0.1:{deaf.getsockname()[1]}")
    assert (run.exit_code, "cannot reach a Dask scheduler" in run.output) == (2, True)
    monkeypatch.setattr(cluster, "CONNECT_WITHIN_S", 1.5)
    with start_cluster(0) as idle:
        run = run_command("inspect", card, "--out", out, "--cluster", idle.scheduler_address)
    assert (run.exit_code, "no workers" in run.output) == (2, True)


def test_a_scheduler_that_goes_ends_the_run_with_a_message(card, out, monkeypatch):
    def close_when_given_work(doomed):
        while not doomed.scheduler.tasks:
            time.sleep(0.05)
        doomed.close()

    monkeypatch.setattr(cluster, "CONNECT_WITHIN_S", 2)
    with start_cluster(0) as doomed:
        threading.Thread(target=close_when_given_work, args=(doomed,), daemon=True).start()
        run = run_command("inspect", card, "--out", out, "--cluster", doomed.scheduler_address, "--workers", 1)
    assert (run.exit_code, "lost the connection to the cluster" in run.output) == (1, True)


def test_a_cluster_that_stays_without_workers_ends_the_run_with_a_message(card, out, monkeypatch):
    monkeypatch.setattr(cluster, "WORKER_BACK_WITHIN_S", 0.5)
    with start_cluster(0) as idle:
        run = run_command("inspect", card, "--out", out, "--cluster", idle.scheduler_address, "--workers", 1)
    assert (run.exit_code, "the cluster has had no worker" in run.output) == (1, True)


def test_closing_abandons_the_jobs_that_wait_for_a_worker(card):
    with start_cluster(0) as idle:
        executor = cluster.Cluster(idle.scheduler_address, OTSU).start(2)
        waiting = [executor.submit(print, Job(number, str(card / "cut.jpg"), False)) for number in range(12)]
        executor.shutdown(cancel_futures=True)
    assert all(job.cancelled() or isinstance(job.exception(timeout=0), OSError) for job in waiting)
