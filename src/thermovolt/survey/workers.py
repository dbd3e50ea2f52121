"""Sharing jobs among processes, with few in flight and none lost to a worker that dies."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, ProcessPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass

import cv2
from threadpoolctl import threadpool_limits

from thermovolt.messages import message
from thermovolt.survey.measuring import Job, Outcome

Work = Callable[[Job], Outcome]
ExecutorFactory = Callable[[int], Executor]
"""Starts an executor with about that many workers. It is called again if the executor breaks."""

IN_FLIGHT_PER_WORKER = 4
_MOST_PROCESSES_ON_WINDOWS = 61
"""`ProcessPoolExecutor` refuses more there."""
_OBJECTS_BETWEEN_COLLECTIONS = 20_000
_DIED = message("the worker died on this file; it may be damaged, or too large for this computer's memory")


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def use_one_thread() -> None:
    """Images are shared out among processes, so threads within one would only compete."""
    cv2.setNumThreads(1)
    threadpool_limits(1)


def collect_garbage_seldom() -> None:
    """For a process of our own. An image's outlines are thousands of small tuples, which set off many collections."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def local_processes(workers: int, prepare: Callable[[], None] | None = None) -> Executor:
    """Each starts when there is work for it, and calls `prepare` before it takes any."""
    if sys.platform == "win32":
        workers = min(workers, _MOST_PROCESSES_ON_WINDOWS)
    # Forking a process that has threads is unsafe, and Windows cannot.
    return ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _prepare_worker, (prepare,))


@dataclass(eq=False)
class _Turn:
    job: Job
    future: Future[Outcome] | None = None
    is_suspect: bool = False
    """It was in flight when a worker died."""


class Pool:
    """Workers that start when first needed and stay until it is closed.

    When one dies, the jobs that were in flight are tried again one at a time, so that only the culprit fails.
    """

    def __init__(self, work: Work, workers: int, start: ExecutorFactory = local_processes) -> None:
        self._work, self._workers, self._start = work, workers, start
        self._executor: Executor | None = None

    def outcomes(self, queue: deque[Job], *, in_order: bool = False) -> Generator[Outcome, None, None]:
        """Empty the queue, which may be added to meanwhile. Outcomes come as they finish, unless `in_order`."""
        line: list[_Turn] = []
        while queue or line:
            while queue and len(line) < self._workers * IN_FLIGHT_PER_WORKER:
                line.append(_Turn(queue.popleft()))
            try:
                turn, outcome = self._next_done(line, in_order)
            except BrokenExecutor:
                self.close()
                turn = line[0]
                if not (turn.is_suspect and turn.future):
                    line = [_Turn(lost.job, is_suspect=lost.is_suspect or bool(lost.future)) for lost in line]
                    continue
                outcome = Outcome.failure(turn.job, _DIED)
            line.remove(turn)
            yield outcome

    def close(self) -> None:
        if self._executor:
            self._executor.shutdown(cancel_futures=True)
            self._executor = None

    def _next_done(self, line: list[_Turn], in_order: bool) -> tuple[_Turn, Outcome]:
        self._executor = self._executor or self._start(self._workers)
        running = {}
        for turn in line[:1] if line[0].is_suspect else line:
            turn.future = turn.future or self._executor.submit(self._work, turn.job)
            running[turn.future] = turn
        future = next(iter(running if in_order else wait(running, return_when=FIRST_COMPLETED).done))
        return running[future], future.result()


def run_spread(
    work: Work, jobs: Iterable[Job], workers: int, start: ExecutorFactory = local_processes
) -> Generator[Outcome, None, None]:
    """Outcomes as they finish, with those of the pieces that a long sequence is split into."""
    queue = deque(jobs)
    with closing(Pool(work, workers, start)) as pool:
        for outcome in pool.outcomes(queue):
            queue.extendleft(reversed(outcome.rest))
            yield outcome


def _prepare_worker(prepare: Callable[[], None] | None) -> None:
    # Ctrl-C reaches the whole process group. A worker that died of it half-way through sending a result would leave
    # the parent waiting for the rest, so it finishes its file and the parent ends it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    use_one_thread()
    collect_garbage_seldom()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if prepare:
        prepare()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
