"""The peer of `http_api`: flyr and an untrained YOLO26n-seg behind the least FastAPI server that keeps two cores busy.

    python -m uvicorn benchmarks.http_api_peer:app

As in `throughput_peer`, each process has one thread and is given plain grey levels. It checks and limits nothing.
"""

import asyncio
import io
import multiprocessing
import os
from collections.abc import AsyncIterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import asynccontextmanager
from functools import cache
from typing import Any

from fastapi import FastAPI, UploadFile

PROCESSES = 2


@cache
def model() -> Any:
    os.environ.update(YOLO_OFFLINE="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    from ultralytics import YOLO

    return YOLO("yolo26n-seg.yaml")


def segment(content: bytes) -> list[dict[str, Any]]:
    yolo = model()
    import cv2
    import flyr
    import torch

    grey = cv2.normalize(flyr.unpack(io.BytesIO(content)).celsius, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    (result,) = yolo.predict(cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR), verbose=False)
    torch.set_num_threads(1)  # The first call sets its own number.
    return result.summary()


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    with ProcessPoolExecutor(PROCESSES, multiprocessing.get_context("spawn")) as app.state.pool:
        yield


app = FastAPI(lifespan=lifespan)


@app.post("/api/v1/inspect")
async def inspect(file: UploadFile) -> list[dict[str, Any]]:
    return await asyncio.wrap_future(app.state.pool.submit(segment, await file.read()))
