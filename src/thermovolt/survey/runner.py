"""Inspecting many files into a survey store."""

import math
import time
from collections import deque
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

from thermovolt.records.errors import InputError
from thermovolt.records.results import Counts
from thermovolt.store.folder import STORE_FILE, locked, locked_against_watch, set_aside
from thermovolt.store.store import Store
from thermovolt.survey.discovery import Found, discover
from thermovolt.survey.history import read_history
from thermovolt.survey.intake import Intake, Others, is_another_survey
from thermovolt.survey.measuring import Job, Outcome, Renderer, run_job
from thermovolt.survey.plan import PlanChange, SettingChange, SurveyPlan, keep_settings, settings_in_words
from thermovolt.survey.regrading import Regrader
from thermovolt.survey.review import Reviewer
from thermovolt.survey.shots import repeated_files
from thermovolt.survey.workers import ExecutorFactory, available_cores, local_processes, run_spread

Progress = Callable[[int, int], None]
"""Told how many jobs are done, and of how many. A job is a file, or a piece of a long sequence."""

IMAGES_WORTH_A_WORKER = 8
"""Starting a worker costs about as much as inspecting this many images."""
_LEFT_BY_A_KILL = ".partial-*"
_SAVE_EVERY_S = 1.0
_SAVE_EVERY_FRAMES = 200


@dataclass(frozen=True)
class RunSummary:
    """What a run did."""

    counts: Counts
    measured: int
    """Files."""
    unchanged: int
    """Files whose stored results still held."""
    left_out: int
    """Files whose results the survey showed before this run, and no longer does."""
    out_of_reach: int
    """Files that are gone or changed, and so keep what was measured under earlier settings."""
    reviewed_but_absent: int
    """Images with corrections that the survey no longer shows. Their corrections are kept."""
    settings: dict[str, str]
    """The standard, and whatever else is in force and not the default."""
    changes: tuple[SettingChange, ...]
    regraded: int
    """Images to which those changes gave another verdict or worst severity."""
    set_aside: Path | None
    """Where the survey that this one replaced now is."""


def run_survey(
    paths: Sequence[Path],
    out: Path,
    plan: PlanChange | None = None,
    *,
    render: Renderer,
    workers: int | None = None,
    executor: ExecutorFactory | None = None,
    cluster: str | None = None,
    previous: Sequence[Path] | None = None,
    excluded: Collection[Path] = (),
    add: bool = False,
    replace: bool = False,
    beside_watch: bool = False,
    progress: Progress = lambda done, total: None,
) -> RunSummary:
    """Inspect the files and folders in `paths` into the store in `out`, doing only what it does not yet hold.

    Raises ResultsAtRiskError if the survey has results of other files, unless told to `add` to them or `replace` them.
    With no paths, the survey's own files are brought up to the `plan`. The history of the `previous` surveys replaces
    the one kept. Only a run that changes no setting may go on `beside_watch`.
    """
    if add and replace:
        raise InputError("give either --add or --replace")
    kept = SurveyPlan.kept_in(out)
    found = discover(paths, [*excluded, *kept.origins.inputs()]) if paths else []
    is_afresh = replace and bool(found) and _holds_another_survey(out, found)
    base = SurveyPlan.new() if is_afresh else kept
    plan = plan.applied_to(base) if plan else base
    earlier = None if previous is None else read_history(previous)
    if cluster:
        from thermovolt.survey.cluster import Cluster  # Dask is an extra.

        remote = Cluster(cluster, plan.measuring)
        workers, executor = workers or remote.count_workers(), remote.start
    else:
        plan.measuring.check()
    others: Others = "keep" if add or not paths else "drop" if replace else "refuse"
    with ExitStack() as stack:
        stack.enter_context(locked(out))
        if not beside_watch:
            stack.enter_context(locked_against_watch(out))
        for leftover in out.glob(_LEFT_BY_A_KILL):
            leftover.unlink(missing_ok=True)
        aside = set_aside(out) if is_afresh else None
        store = stack.enter_context(Store(out, create=True))
        intake = Intake(store, plan.measuring.fingerprint())
        removed = store.files.removed_paths()  # A file that a reviewer removed makes no other a repeat.
        candidates = [file for file in found if file.path not in removed]
        repeats = repeated_files(candidates, plan.measuring.reading, intake.stake_in)
        with store.transaction():
            changes = keep_settings(store, plan, earlier)
            grades_before = _grades(store) if changes else {}
            entered = intake.enter(found, repeats, others, remeasure_others=not beside_watch)
        regrader, jobs = Regrader(store), entered.jobs
        work = partial(run_job, settings=plan.measuring, render=render)
        with closing(_outcomes(work, jobs, workers, executor)) as outcomes:
            _keep_all(_reported(outcomes, len(jobs), progress), intake, regrader)
        if plan.measuring.site:
            paths_measured = {job.path for job in jobs}
            due = [image for image in store.grades.shown() if changes or image.path in paths_measured]
            due.sort(key=lambda image: image.taken or datetime.min)
            Reviewer(store, render).reconsider_views([image.id for image in due])
        regrader.catch_up()
        grades = _grades(store) if changes else {}
        return RunSummary(
            counts=store.counts(),
            measured=len(jobs),
            unchanged=len({file.path for file in found if file not in repeats} - {job.path for job in jobs}),
            left_out=entered.dropped,
            out_of_reach=entered.out_of_reach,
            reviewed_but_absent=store.log.count_waiting_images(),
            settings=settings_in_words(store),
            changes=changes,
            regraded=sum(grades.get(image, grade) != grade for image, grade in grades_before.items()),
            set_aside=aside,
        )


def _holds_another_survey(out: Path, found: Sequence[Found]) -> bool:
    if not (out / STORE_FILE).is_file():
        return False
    with Store(out) as store:
        return is_another_survey(found, store.files)


def _grades(store: Store) -> dict[int, tuple[str, str | None]]:
    return {image.id: (image.verdict, image.severity) for image in store.images()}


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
        with intake.store.transaction():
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
