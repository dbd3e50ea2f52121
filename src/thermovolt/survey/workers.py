"""Sharing jobs among processes, with few in flight and none lost to a worker that dies."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, ProcessPoolExecutor, wait

import cv2
from threadpoolctl import threadpool_limits

from thermovolt.survey.jobs import Job, Outcome

Work = Callable[[Job], Outcome]
ExecutorFactory = Callable[[int], Executor]
"""Starts an executor with about that many workers. It is called again if the executor breaks."""

IN_FLIGHT_PER_WORKER = 4
_DIED = "the worker died on this file; it may be damaged, or too large for this computer's memory"


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def use_one_thread() -> None:
    """Images are shared out among processes, so threads within one would only compete."""
    cv2.setNumThreads(1)
    threadpool_limits(1)


def local_processes(workers: int) -> Executor:
    # Forking a process that has threads is unsafe, and Windows cannot.
    return ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), initializer=_prepare_worker)


class StandingWorker:
    """One worker for jobs that come one at a time. If it dies, a new one tries the job once more."""

    def __init__(self, work: Work, start: ExecutorFactory = local_processes) -> None:
        self._work, self._start, self._executor = work, start, start(1)

    def run(self, job: Job) -> Outcome:
        for _ in range(2):
            try:
                return self._executor.submit(self._work, job).result()
            except BrokenExecutor:
                self.close()
                self._executor = self._start(1)
        return Outcome.failure(job, _DIED)

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)


def run_spread(
    work: Work, jobs: Iterable[Job], workers: int, start: ExecutorFactory = local_processes
) -> Generator[Outcome, None, None]:
    """Outcomes as they finish. When a worker dies, the jobs that were in flight are tried again one at a time."""
    waiting = deque(jobs)
    suspects: deque[Job] = deque()
    while waiting or suspects:
        alone = bool(suspects)
        queue, width = (suspects, 1) if alone else (waiting, workers * IN_FLIGHT_PER_WORKER)
        executor = start(1 if alone else workers)
        try:
            lost = yield from _until_broken(executor, work, queue, width)
        finally:
            executor.shutdown(cancel_futures=True)
        if alone:
            yield from (Outcome.failure(job, _DIED) for job in lost)
        else:
            suspects.extend(lost)


def _until_broken(executor: Executor, work: Work, queue: deque[Job], width: int) -> Generator[Outcome, None, list[Job]]:
    """Empty the queue, or return the jobs that were in flight when the executor broke."""
    running: dict[Future[Outcome], Job] = {}
    try:
        while queue or running:
            while queue and len(running) < width:
                future = executor.submit(work, queue[0])
                running[future] = queue.popleft()
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                outcome = future.result()
                del running[future]
                queue.extendleft(reversed(outcome.rest))
                yield outcome
    except BrokenExecutor:
        return list(running.values())
    return []


def _prepare_worker() -> None:
    # Ctrl-C reaches the whole process group. The parent reports it; a worker just ends.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    use_one_thread()
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
