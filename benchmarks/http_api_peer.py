"""The peer of `http_api`: `peer` behind the least FastAPI server that keeps two cores busy.

    python -m uvicorn benchmarks.http_api_peer:app

It checks and limits nothing.
"""

import asyncio
import io
import multiprocessing
from collections.abc import AsyncIterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import asynccontextmanager

from fastapi import FastAPI, UploadFile

from benchmarks.peer import segment

PROCESSES = 2


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    with ProcessPoolExecutor(PROCESSES, multiprocessing.get_context("spawn")) as app.state.pool:
        yield


app = FastAPI(lifespan=lifespan)


@app.post("/api/v1/inspect")
async def inspect(file: UploadFile) -> int:
    return await asyncio.wrap_future(app.state.pool.submit(segment, io.BytesIO(await file.read())))
