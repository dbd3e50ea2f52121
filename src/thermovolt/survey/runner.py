"""Inspecting many files into a survey store."""

import math
import time
from collections import deque
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from thermovolt.context.book import ContextBook
from thermovolt.grading.rules import Rulebook, default_rulebook
from thermovolt.names import asset_key
from thermovolt.pipeline import MeasureSettings
from thermovolt.records.errors import InputError
from thermovolt.records.history import Observation
from thermovolt.store.history import oldest_first
from thermovolt.store.store import Store
from thermovolt.survey.discovery import discover
from thermovolt.survey.intake import Intake
from thermovolt.survey.measuring import Job, Outcome, Renderer, run_job
from thermovolt.survey.regrading import Regrader
from thermovolt.survey.workers import ExecutorFactory, available_cores, local_processes, run_spread

Progress = Callable[[int, int], None]
"""Told how many jobs are done, and of how many. A job is a file, or a piece of a long sequence."""

IMAGES_WORTH_A_WORKER = 8
"""Starting a worker costs about as much as inspecting this many images."""
_LOCK_FILE = ".survey.lock"
_WAIT_FOR_LOCK_S = 2.0
"""A watch holds it for a moment to prune."""
_LEFT_BY_A_KILL = ".partial-*"
_SAVE_EVERY_S = 1.0
_SAVE_EVERY_FRAMES = 200


@dataclass(frozen=True)
class SurveyPlan:
    """How to measure and grade. The store keeps it, for review and for files added later."""

    measuring: MeasureSettings = field(default_factory=MeasureSettings)
    rulebook: Rulebook = field(default_factory=default_rulebook)
    context: ContextBook = field(default_factory=ContextBook)

    @classmethod
    def of(cls, store: Store) -> "SurveyPlan":
        return cls(
            store.setting("measuring", MeasureSettings),
            store.setting("rulebook", Rulebook),
            store.setting("context", ContextBook),
        )

    def keep(self, store: Store) -> None:
        """Make this the store's plan, and mark what it outdates. Call it within a transaction."""
        for name, record in (("measuring", self.measuring), ("rulebook", self.rulebook), ("context", self.context)):
            if store.text_setting(name) != (text := record.model_dump_json()):
                store.set_setting(name, text)
                store.database.run("UPDATE images SET stale = 1")


@dataclass(frozen=True)
class RunSummary:
    measured: int
    """Files."""
    unchanged: int
    """Files whose stored results still held."""
    left_out: int
    """Files that the survey showed before this run, and no longer does."""
    reviewed_but_absent: int
    """Images with corrections whose files were not in this run. Their corrections are kept."""


@contextmanager
def locked(out: Path, lock_file: str = _LOCK_FILE, *, wait_s: float = _WAIT_FOR_LOCK_S) -> Iterator[None]:
    """Keep other runs out of a folder. The lock ends with its process, however that ends; a thread may nest it."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        lock = FileLock(out.resolve() / lock_file, is_singleton=True)
        lock.acquire(timeout=wait_s, poll_interval=0.01)
    except Timeout:
        raise InputError(f"another run is writing to {out}; wait for it, or choose another folder") from None
    except OSError as error:
        raise InputError(f"cannot write to {out}: {error.strerror}") from error
    try:
        yield
    finally:
        lock.release()


def run_survey(
    paths: Sequence[Path],
    out: Path,
    plan: SurveyPlan | None = None,
    *,
    render: Renderer,
    workers: int | None = None,
    executor: ExecutorFactory | None = None,
    previous: Sequence[Path] = (),
    excluded: Collection[Path] = (),
    add: bool = False,
    progress: Progress = lambda done, total: None,
    finish: Callable[[Store, RunSummary], None] = lambda store, summary: None,
) -> RunSummary:
    """Inspect the files and folders in `paths` into the store in `out`, doing only what it does not yet hold.

    The survey then shows these files, and any that were ever given with `add`, which leaves the others in place.
    `previous` names the folders of earlier surveys, whose history this one takes over. `finish` is called while the
    folder is still locked.
    """
    plan = plan or SurveyPlan()
    found = discover(paths, excluded)
    earlier = _read_history(previous)
    if executor is None:
        plan.measuring.check()
    with locked(out), Store(out, create=True) as store:
        for leftover in out.glob(_LEFT_BY_A_KILL):
            leftover.unlink(missing_ok=True)
        intake = Intake(store, plan.measuring.fingerprint())
        with store.database.transaction():
            plan.keep(store)
            _keep_history(store, earlier)
            shown_before = set() if add else intake.present_files()
            jobs = intake.plan(found, add=add)
            left_out = len(shown_before - intake.present_files()) if shown_before else 0
            if not add:  # An image may have lost the twin that it was compared with.
                store.database.run("UPDATE images SET stale = 1 WHERE bay_key NOT NULL")
        regrader = Regrader(store)
        work = partial(run_job, settings=plan.measuring, render=render)
        with closing(_outcomes(work, jobs, workers, executor)) as outcomes:
            _keep_all(_reported(outcomes, len(jobs), progress), intake, regrader)
        regrader.catch_up()
        absent = store.database.value(
            "SELECT count(DISTINCT image_id) FROM step_images JOIN log ON log.id = step_id"
            " WHERE NOT undone AND NOT EXISTS (SELECT 1 FROM shown WHERE id = image_id)"
        )
        unchanged = {file.path for file in found} - {job.path for job in jobs}
        summary = RunSummary(
            measured=len(jobs), unchanged=len(unchanged), left_out=left_out, reviewed_but_absent=absent
        )
        finish(store, summary)
    return summary


def _outcomes(
    work: Callable[[Job], Outcome], jobs: list[Job], workers: int | None, executor: ExecutorFactory | None
) -> Generator[Outcome, None, None]:
    waiting = deque(jobs)
    while waiting and executor is None and _workers_worth_starting(waiting) <= 1:
        outcome = work(waiting.popleft())
        waiting.extend(outcome.rest)
        yield outcome
    workers = workers or available_cores()
    if executor is None:
        workers = min(workers, _workers_worth_starting(waiting))
    yield from run_spread(work, waiting, workers, executor or local_processes)


def _workers_worth_starting(jobs: Iterable[Job]) -> int:
    return math.ceil(sum(job.length or 1 for job in jobs) / IMAGES_WORTH_A_WORKER)


def _reported(outcomes: Iterable[Outcome], total: int, progress: Progress) -> Iterator[Outcome]:
    done = 0
    progress(done, total)
    for outcome in outcomes:
        yield outcome
        done, total = done + 1, total + len(outcome.rest)
        progress(done, total)


def _keep_all(outcomes: Iterable[Outcome], intake: Intake, regrader: Regrader) -> None:
    """Save in batches, since a commit waits for the disk. A kill costs at most the batch in hand."""
    batch: list[Outcome] = []

    def save() -> None:
        saving = batch.copy()
        batch.clear()
        with intake.store.database.transaction():
            for outcome in saving:
                for image, frame in zip(intake.keep(outcome), outcome.frames, strict=True):
                    regrader.grade_alone(image, frame.measured)

    due = time.monotonic() + _SAVE_EVERY_S
    try:
        for outcome in outcomes:
            batch.append(outcome)
            if time.monotonic() >= due or sum(len(held.frames) for held in batch) >= _SAVE_EVERY_FRAMES:
                save()
                due = time.monotonic() + _SAVE_EVERY_S
    finally:
        if batch:
            save()


def _read_history(folders: Sequence[Path]) -> list[Observation]:
    observations = []
    for folder in folders:
        with Store(folder) as survey:
            observations += [*survey.earlier(), *survey.observations()]
    return observations


def _keep_history(store: Store, observations: list[Observation]) -> None:
    """Surveys named now replace the history; with none named, it stays."""
    if not observations:
        return
    store.database.run("DELETE FROM earlier")
    own_id = store.text_setting("id")
    for seen in oldest_first(seen for seen in observations if seen.survey_id != own_id):
        key = asset_key(seen.asset, seen.phase)
        store.database.run("INSERT INTO earlier (asset_key, json) VALUES (?, ?)", key, seen.model_dump_json())
    store.database.run("UPDATE images SET stale = 1 WHERE asset NOT NULL")
