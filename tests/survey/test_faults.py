"""What can go wrong around a run. These tests start real processes."""

import errno
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest

from tests.command import run_command
from tests.survey.cards import render_or_die, results, save, stored, survey
from thermovolt.records.errors import InputError
from thermovolt.store.store import Store
from thermovolt.survey import runner

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="these use POSIX signals and limits")

OTSU = ("--segmenter", "otsu")
FILES = 10
# The command itself, but saving after every file and stalling at the sixth, so that a test can act in mid-survey.
STALLING_COMMAND = """
import time
from thermovolt.cli.main import app
from thermovolt.survey import runner

def stalling(outcomes, *_):
    for number, outcome in enumerate(outcomes):
        if number == 5:
            print("stalled", flush=True)
            for _ in range(1200):  # A signal that another thread takes does not wake one long sleep.
                time.sleep(0.1)
        yield outcome

runner._SAVE_EVERY_S, runner._reported = 0, stalling
app()
"""


@pytest.fixture
def large_card(tmp_path):
    for number in range(FILES):
        save(tmp_path / "large" / f"{number}.jpg", fault_k=45 * (number == 4), second=100 * number)
    return tmp_path / "large"


@pytest.fixture
def stalled_run(large_card, out):
    command = [sys.executable, "-c", STALLING_COMMAND, "inspect", large_card, "--out", out, *OTSU, "--workers", "1"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, start_new_session=True, preexec_fn=heed_ctrl_c, **pipes) as process:
        assert process.stdout.readline() == "stalled\n", process.stderr.read()
        yield process
        if process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def heed_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A shell's background jobs ignore it.


def test_a_second_run_is_refused_and_a_killed_one_is_resumed(stalled_run, large_card, out):
    second = run_command("inspect", large_card, "--out", out, *OTSU)
    assert (second.exit_code, "another run is writing" in second.output) == (2, True)

    stalled_run.kill()
    stalled_run.communicate(timeout=60)  # The pipes close only when the orphaned worker has ended too.
    with Store(out) as store:
        assert (store.counts().images, len(store.files.skipped())) == (5, 5)
    (out / ".partial-0123.json").touch()
    resumed = run_command("inspect", large_card, "--out", out, *OTSU)
    assert (resumed.exit_code, "5 files unchanged" in resumed.output) == (0, True)
    assert [bool(image["findings"]) for image in results(out)["images"]] == [number == 4 for number in range(FILES)]
    assert not list(out.glob(".partial*"))


def test_ctrl_c_keeps_the_work_and_writes_no_report(stalled_run, large_card, out):
    time.sleep(0.05)
    os.killpg(stalled_run.pid, signal.SIGINT)
    _, errors = stalled_run.communicate(timeout=60)
    assert (stalled_run.returncode, errors) == (
        130,
        "Interrupted. What was done is kept: run the same command to go on.\n",
    )
    assert [path.name for path in out.iterdir() if path.suffix != ".lock"] == ["survey.db"]
    assert survey([large_card], out).measured == 5


def test_a_file_that_kills_its_worker_fails_alone(large_card, out, tmp_path):
    survey([large_card], out, render=render_or_die, workers=2)
    errors = {name: image.error for name, image in stored(out).items() if image.error}
    assert (list(errors), len(stored(out))) == (["4.jpg"], FILES)
    assert "worker died" in errors["4.jpg"]
    assert survey([large_card], out).measured == 1
    survey([large_card / "3.jpg"], tmp_path / "here")
    assert stored(out)["3.jpg"] == stored(tmp_path / "here")["3.jpg"]


def test_a_full_disk_loses_nothing_that_was_saved(card, out, monkeypatch):
    run_command("inspect", card, "--out", out, *OTSU)
    before = results(out)
    for number in range(4):
        save(card / f"more{number}.jpg", fault_k=45, second=1000 * (number + 1))

    class FullStore(Store):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            self.database.run("PRAGMA max_page_count = 1")  # SQLite then fails as it does on a full disk.

    with monkeypatch.context() as patch:
        patch.setattr(runner, "Store", FullStore)
        run = run_command("inspect", card, "--out", out, *OTSU)
    assert (run.exit_code, "disk is full" in run.output, results(out)) == (1, True, before)
    assert survey([card], out).unchanged >= 2
    assert len(stored(out)) == 6


def test_a_disk_that_fills_during_the_report_leaves_the_old_one(card, out, monkeypatch):
    run_command("inspect", card, "--out", out, *OTSU)
    before = results(out)

    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    run = run_command("inspect", card, "--out", out, *OTSU, "--ambient", 1)
    assert (run.exit_code, "No space left" in run.output, results(out)) == (1, True, before)
    assert not list(out.glob(".partial*"))


def test_a_read_only_folder_is_refused_before_any_work(card, out):
    out.mkdir(mode=0o500)
    if os.access(out, os.W_OK):
        pytest.skip("this user may write anywhere")
    with pytest.raises(InputError, match=r"cannot write to .*: Permission denied"):
        survey([card], out)


def test_a_folder_that_cannot_be_searched_is_reported(card, out):
    (card / "bay1").chmod(0)
    try:
        if os.access(card / "bay1", os.R_OK):
            pytest.skip("this user may read anywhere")
        survey([card], out)
    finally:
        (card / "bay1").chmod(0o700)
    assert "Permission denied" in stored(out)["bay1"].error


def test_a_file_in_place_of_the_output_folder_is_named(card, out):
    out.write_text("mine")
    run = run_command("inspect", card, "--out", out, *OTSU)
    assert (run.exit_code, "cannot write to" in run.output, out.read_text()) == (2, True, "mine")
