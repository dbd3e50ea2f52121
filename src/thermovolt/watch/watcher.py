"""The watch itself: each settled file is measured, and stored with its events in one transaction."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from thermovolt.names import printable
from thermovolt.records.errors import InputError
from thermovolt.records.read_options import ReadOptions
from thermovolt.store.folder import locked_against_watch
from thermovolt.store.store import Store
from thermovolt.survey.discovery import Found
from thermovolt.survey.history import read_history
from thermovolt.survey.intake import Intake, moved_to
from thermovolt.survey.measuring import PAIRED_PHOTO, Job, Outcome, Renderer, run_job
from thermovolt.survey.plan import PlanChange, SettingChange, SurveyPlan, keep_settings
from thermovolt.survey.regrading import Regrader
from thermovolt.survey.shots import repeated_arrivals
from thermovolt.survey.workers import ExecutorFactory, Pool, available_cores, local_processes
from thermovolt.watch.alarms import Alarms
from thermovolt.watch.arrivals import Arrivals
from thermovolt.watch.delivery import Receiver, delivering
from thermovolt.watch.events import write_out
from thermovolt.watch.presets import Presets
from thermovolt.watch.retention import Keeping, Retention
from thermovolt.watch.webhook import Webhook

_PAUSE_S = 0.5
_PAUSE_PER_SEARCH = 9
"""Searching a large folder takes at most a tenth of the time."""
_NOT_ENTERED = 0
"""In place of a file's id, until the intake has given it one."""


@dataclass(frozen=True)
class WatchOptions:
    persistence: int = 3
    """In how many frames a finding must be seen before it is an alarm."""
    relearn: bool = False
    """Take whatever each source shows from now on for what it is meant to show."""
    settle_s: float = 2.0
    """How long a file must stay unchanged before it is read."""
    workers: int | None = None
    """By default one a core."""
    keeping: Keeping = field(default_factory=Keeping)
    webhook: Webhook | None = None
    broker: Receiver | None = None
    """An MQTT broker."""
    previous: Sequence[Path] | None = None
    """Earlier surveys, whose history replaces the one kept."""
    echo: Callable[[str], None] = lambda line: None
    """Given each event as a line of JSON."""
    warn: Callable[[str], None] = lambda message: None

    @property
    def receivers(self) -> list[Receiver]:
        return [receiver for receiver in (self.webhook, self.broker) if receiver]


@dataclass(frozen=True)
class Watcher:
    store: Store
    options: WatchOptions
    changes: tuple[SettingChange, ...]
    """To the survey's settings, by the start of this watch."""
    _arrivals: Arrivals
    _alarms: Alarms
    _retention: Retention
    _pool: Pool
    _fingerprint: str
    _reading: ReadOptions

    def run(self) -> None:
        """Watch until interrupted. A full disk or a lost share is waited out."""
        trouble = None
        with ExitStack() as stack:
            for receiver in self.options.receivers:
                stack.enter_context(delivering(receiver, self.store.folder, self.options.warn))
            while True:
                pause_s = _PAUSE_S
                try:
                    pause_s, trouble = self.look(time.monotonic()), None
                except BrokenPipeError:
                    raise
                except OSError as error:
                    if str(error) != trouble:
                        self.options.warn(f"{error}; trying again until it works")
                    trouble = str(error)
                time.sleep(pause_s)

    def run_once(self) -> None:
        """Inspect what is there and deliver what is waiting. Raises OSError if a receiver does not take it."""
        pause_s = self.look(time.monotonic())
        while self._arrivals.are_waiting:
            time.sleep(min(pause_s, self.options.settle_s))
            pause_s = self.look(time.monotonic())
        self._retention.prune_all()
        with ExitStack() as stack:  # One that is down must not keep the other waiting.
            for receiver in self.options.receivers:
                stack.callback(receiver.deliver_waiting, self.store, self.options.warn)

    def look(self, now: float) -> float:
        """Search the folder once and inspect what has settled. Gives the seconds to pause before the next look."""
        write_out(self.store, self.options.echo)
        started = time.monotonic()
        settled = self._arrivals.settled(now)
        self._retention.prune_some(arrivals=len(settled))
        search_s = time.monotonic() - started
        self._inspect(settled)
        return max(_PAUSE_S, _PAUSE_PER_SEARCH * search_s - (time.monotonic() - started))

    def _inspect(self, files: Sequence[Found]) -> None:
        """Workers measure ahead, but the store meets each file in its turn, so their number changes no result."""
        moved = {file for file in files if moved_to(file.path, self.store.files)}
        repeats = repeated_arrivals([file for file in files if file not in moved], self._reading)
        jobs = {file: Job(_NOT_ENTERED, file.path, file.named) for file in files if file not in moved}
        ahead = self._pool.outcomes(deque(job for file, job in jobs.items() if file not in repeats), in_order=True)
        photos = []
        for file in files:
            if file in repeats:
                self._take_turn(file, Outcome(jobs[file], skipped=repeats[file]))
                continue
            early = None if file in moved else next(ahead)
            self._take_turn(file, early)
            photos += [file] * (early is not None and early.skipped == PAIRED_PHOTO)
        self._pair_late(photos)

    def _pair_late(self, photos: Sequence[Found]) -> None:
        """A frame that gains its photo is no new sighting: it keeps the measurement that the alarms have seen."""
        intake, regrader = Intake(self.store, self._fingerprint), Regrader(self.store)
        jobs = deque(job for photo in photos for job in intake.enter_late_photo(photo))
        for outcome in self._pool.outcomes(jobs, in_order=True):
            if len(outcome.frames) == 1 and outcome.frames[0].measured:
                with self.store.transaction():
                    (frame,) = outcome.frames
                    seen = self.store.measured(self.store.files.image_of(outcome.job.file_id, frame.frame))
                    (image,) = intake.keep(replace(outcome, frames=[replace(frame, measured=seen)]))
                    regrader.grade_arrival(image, seen)

    def _take_turn(self, file: Found, early: Outcome | None) -> None:
        if not self._is_final(file, early):
            return
        intake = Intake(self.store, self._fingerprint)
        with self.store.transaction():
            jobs = deque(self._enter(file, intake))
            if early and jobs and not jobs[0].corrections:
                job = jobs.pop()
                jobs.extend(replace(piece, file_id=job.file_id) for piece in early.rest)
                self._keep(replace(early, job=job), intake)
        write_out(self.store, self.options.echo)
        for outcome in self._pool.outcomes(jobs, in_order=True):
            if not self._is_final(file, outcome):
                return
            with self.store.transaction():
                self._keep(outcome, intake)
            write_out(self.store, self.options.echo)
            jobs.extend(outcome.rest)

    def _is_final(self, file: Found, outcome: Outcome | None) -> bool:
        """False if the file is left for a later look, because its writer may not have finished."""
        has_failed = outcome is not None and any(frame.error for frame in outcome.frames)
        return self._arrivals.is_unchanged(file) and not (has_failed and self._arrivals.wait_longer(file))

    def _enter(self, file: Found, intake: Intake) -> list[Job]:
        # A camera that keeps writing one name is frozen if the content stays the same, so it is looked at regardless.
        self.store.sightings.expect_repeat(file.path)
        jobs = intake.enter_arrival(file)
        if not jobs:  # It only moved, but its name and its context go by its path.
            for image in self.store.grades.due_at(file.path):
                Regrader(self.store).grade_arrival(image, self.store.measured(image))
        return jobs

    def _keep(self, outcome: Outcome, intake: Intake) -> None:
        images = intake.keep(outcome)
        self._retention.start_ageing(images)
        self._alarms.take(outcome, images)


@contextmanager
def watching(
    folder: Path,
    out: Path,
    plan: PlanChange | None = None,
    options: WatchOptions | None = None,
    *,
    render: Renderer,
    executor: ExecutorFactory = local_processes,
) -> Iterator[Watcher]:
    """A watcher of `folder` that goes on from where the survey in `out` stands."""
    kept, options = SurveyPlan.kept_in(out), options or WatchOptions()
    plan = plan.applied_to(kept) if plan else kept
    if not folder.is_dir():
        raise InputError(printable(f"there is no folder {folder}"))
    plan.measuring.check()
    earlier = None if options.previous is None else read_history(options.previous)
    work = partial(run_job, settings=plan.measuring, render=render, digests=True)
    pool = Pool(work, options.workers or available_cores(), executor)
    with locked_against_watch(out), Store(out, create=True) as store, closing(pool):
        changes = keep_settings(store, plan, earlier)
        Presets(store).adopt_old_alarms()
        if options.relearn:
            store.presets.forget_rounds()
        Regrader(store).catch_up()
        arrivals = Arrivals(folder, store.files, options.settle_s, plan.origins.inputs())
        alarms = Alarms(
            store,
            render,
            options.persistence,
            to_post=options.webhook is not None,
            to_publish=options.broker is not None,
        )
        retention = Retention(store, options.keeping)
        yield Watcher(
            store,
            options,
            changes,
            arrivals,
            alarms,
            retention,
            pool,
            plan.measuring.fingerprint(),
            plan.measuring.reading,
        )
