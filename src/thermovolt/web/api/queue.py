"""A bounded queue in front of the workers."""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import BrokenExecutor, Executor, ThreadPoolExecutor
from contextlib import asynccontextmanager
from http import HTTPStatus
from typing import TypeVar

from fastapi import HTTPException

from thermovolt.survey.workers import local_processes

DEFAULT_WAITING = 16
TIME_LIMIT_S = 300
"""So that a client that stalls in mid-upload gives up its place."""
_RETRY_SOON = {"Retry-After": "1"}
Given = TypeVar("Given")
Result = TypeVar("Result")


class WorkQueue:
    """For one event loop. One worker is a thread; several are processes, started when first needed.

    A process calls `prepare` before it takes a job, so no request waits for that while another worker is free.
    """

    def __init__(self, workers: int, waiting: int, prepare: Callable[[], None]) -> None:
        self._workers, self._prepare = workers, prepare
        self.capacity = workers + waiting
        self.admitted = 0
        self._executor = self._start()

    @asynccontextmanager
    async def place(self) -> AsyncIterator[None]:
        """Hold a place from before the body is read until the answer is ready, or refuse at once."""
        if self.admitted >= self.capacity:
            raise HTTPException(HTTPStatus.TOO_MANY_REQUESTS, "the queue is full; try again shortly", _RETRY_SOON)
        self.admitted += 1
        try:
            async with asyncio.timeout(TIME_LIMIT_S):
                yield
        except TimeoutError:
            raise HTTPException(HTTPStatus.REQUEST_TIMEOUT, f"the request took over {TIME_LIMIT_S} s") from None
        finally:
            self.admitted -= 1

    async def run(self, job: Callable[[Given], Result], given: Given) -> Result:
        executor = self._executor
        try:
            return await asyncio.wrap_future(executor.submit(job, given))
        except BrokenExecutor:
            if executor is self._executor:
                self._executor = self._start()
            reason = "a worker died, perhaps for lack of memory, and was replaced; try again"
            raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, reason, _RETRY_SOON) from None

    async def start_a_worker(self) -> None:
        await asyncio.wrap_future(self._executor.submit(self._prepare))

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)

    def _start(self) -> Executor:
        return ThreadPoolExecutor(1) if self._workers == 1 else local_processes(self._workers, self._prepare)
