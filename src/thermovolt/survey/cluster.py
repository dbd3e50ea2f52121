"""Running a survey's jobs on a Dask cluster, whose workers need not see the files."""

import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

import dask.config
from distributed import Client, KilledWorker

from thermovolt.formats.binary import MAX_FILE_BYTES
from thermovolt.formats.pairing import find_photo, is_paired_photo
from thermovolt.messages import message
from thermovolt.pipeline import MeasureSettings, instruments_for
from thermovolt.records.errors import InputError
from thermovolt.survey.discovery import Stamp, stamp_of
from thermovolt.survey.measuring import PAIRED_PHOTO, Job, Outcome, cause_of
from thermovolt.survey.workers import IN_FLIGHT_PER_WORKER, Work, use_one_thread

_Result = TypeVar("_Result")

CONNECT_WITHIN_S = 30
WORKER_BACK_WITHIN_S = 600
_LOOK_EVERY_S = 1
_ANSWER_WITHIN_S = 300
_GO_ON = "What was done is kept: run the same command to go on"


@dataclass(frozen=True)
class Cluster:
    """Give `run_survey` its `start` as the executor, and its `count_workers()` as the workers."""

    address: str
    settings: MeasureSettings

    def count_workers(self) -> int:
        """Waits for the first."""
        with self._connect() as client:
            try:
                client.wait_for_workers(1, timeout=CONNECT_WITHIN_S)
            except TimeoutError:
                raise InputError(f"the cluster has no workers; start some with `dask worker {self.address}`") from None
            return sum(client.nthreads().values())

    def start(self, workers: int) -> "_Dispatcher":
        return _Dispatcher(self._connect(), workers, _SetUp(self.settings, self.settings.fingerprint()))

    def _connect(self) -> Any:
        dask.config.set({"distributed.admin.large-graph-warning-threshold": 3 * MAX_FILE_BYTES})
        try:
            return Client(self.address, timeout=CONNECT_WITHIN_S, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {self.address}: {error}") from error


@dataclass(frozen=True)
class _SetUp:
    settings: MeasureSettings
    fingerprint: str

    def match(self) -> None:
        """On a worker: refuse to give results that another release or other models would have made."""
        _use_one_thread_once()
        if instruments_for(self.settings).fingerprint != self.fingerprint:
            raise InputError(
                "a worker has another release of thermovolt or other models; install the same on every worker,"
                " with any --model folder at the same path"
            )


class _Dispatcher(ThreadPoolExecutor):
    """Each thread sees one job through the cluster. Dask itself gives a dead worker's jobs to another.

    Every call to Dask has a time limit, since one without never returns if the client's loop stops meanwhile.
    """

    def __init__(self, client: Any, workers: int, set_up: _SetUp) -> None:
        super().__init__(workers * IN_FLIGHT_PER_WORKER)
        self._client, self._set_up = client, set_up
        self._is_closing, self._looking = threading.Event(), threading.Lock()
        self._worker_seen = self._looked = time.monotonic()

    def submit(self, work: Work, job: Job) -> Future[Outcome]:  # type: ignore[override]
        return super().submit(self._dispatch, work, job)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Abandons the jobs in flight. The client closes last, when no thread is using it."""
        self._is_closing.set()
        super().shutdown(wait, cancel_futures=cancel_futures)
        self._client.close()

    def _dispatch(self, work: Work, job: Job) -> Outcome:
        if outcome := self._call(partial(_run_if_shared, self._set_up, work, job, stamp_of(job.path))):
            return outcome
        path = Path(job.path)
        try:
            if is_paired_photo(path):
                return Outcome(job, skipped=PAIRED_PHOTO)
            parcel = {file.name: _content(file) for file in (path, find_photo(path)) if file}
        except (OSError, InputError) as error:
            return Outcome.failure(job, cause_of(error, job))
        return self._call(partial(_run_on_copy, self._set_up, work, job, parcel))

    def _call(self, task: Callable[[], _Result]) -> _Result:
        try:
            future = self._client.submit(task, key=f"thermovolt-{uuid4().hex}")
            self._wait_for(future)
            outcome: _Result = future.result(timeout=_ANSWER_WITHIN_S)
        except KilledWorker as error:
            raise BrokenExecutor from error
        except Exception as error:
            if isinstance(error, CancelledError | TimeoutError) or self._client.status != "running":
                raise OSError(f"lost the connection to the cluster. {_GO_ON}") from error
            raise
        return outcome

    def _wait_for(self, future: Any) -> None:
        while not future.done():
            if self._is_closing.is_set():
                raise CancelledError
            self._check_for_workers()
            with suppress(TimeoutError):
                future.exception(timeout=_LOOK_EVERY_S)

    def _check_for_workers(self) -> None:
        """One thread asks for all."""
        with self._looking:
            if (now := time.monotonic()) - self._looked >= _LOOK_EVERY_S:
                self._looked = now
                if self._client.nthreads(callback_timeout=_ANSWER_WITHIN_S):
                    self._worker_seen = now
            if self._looked - self._worker_seen > WORKER_BACK_WITHIN_S:
                raise OSError(f"the cluster has had no worker for {WORKER_BACK_WITHIN_S:g} s. {_GO_ON}")


def _content(path: Path) -> bytes:
    if not path.is_file():
        raise InputError(message("{path} is not a file that can be read", path=str(path)))
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(
            message("a file over {size} MiB is not sent; share its folder with the workers", size=MAX_FILE_BYTES >> 20)
        )
    return path.read_bytes()


def _run_if_shared(set_up: _SetUp, work: Work, job: Job, stamp: Stamp | None) -> Outcome | None:
    set_up.match()
    return work(job) if stamp and stamp_of(job.path) == stamp else None


def _run_on_copy(set_up: _SetUp, work: Work, job: Job, parcel: dict[str, bytes]) -> Outcome:
    """`parcel` holds the file, and then its photo if it has one."""
    set_up.match()
    with tempfile.TemporaryDirectory() as folder:
        for name, content in parcel.items():
            Path(folder, name).write_bytes(content)
        outcome = work(replace(job, path=str(Path(folder, next(iter(parcel))))))
    return replace(outcome, job=job, rest=[replace(piece, path=job.path) for piece in outcome.rest])


_use_one_thread_once = cache(use_one_thread)
