"""The API's endpoints."""

import time
from collections.abc import Callable, Coroutine
from importlib.metadata import version
from typing import Annotated, Any, Literal

from fastapi import APIRouter, File, Form, Request, Response, UploadFile
from fastapi.responses import PlainTextResponse
from fastapi.routing import APIRoute
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.datastructures import FormData
from starlette.formparsers import MultiPartParser

from thermovolt.records.base import Record
from thermovolt.records.errors import InputError
from thermovolt.records.inspection import Inspection
from thermovolt.web.api.inspector import Inspector, PostedFile, Temperatures
from thermovolt.web.api.metrics import Metrics
from thermovolt.web.api.queue import WorkQueue
from thermovolt.web.limits import MIB
from thermovolt.web.problems import Problem, status_of

FILE_PATH, ARRAY_PATH = "/api/v1/inspect", "/api/v1/inspect/array"
BODY_BYTES = {FILE_PATH: 64 * MIB, ARRAY_PATH: 32 * MIB}
_FORM_FIELDS = ("file", "photo", "context", "reading", "frame")
_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": meaning}
    for status, meaning in {
        413: "The request is too large.",
        422: "The image or its context cannot be used; `detail` names the cause.",
        429: "The queue is full. Try again after the seconds in `Retry-After`.",
        503: "A worker died and was replaced. Try again.",
    }.items()
}


class Health(Record):
    status: Literal["ok"] = "ok"
    version: str
    queue_depth: int
    queue_capacity: int


def api_routes(inspector: Inspector, queue: WorkQueue) -> APIRouter:
    # An upload is read whole in any case. Past this size it would go through a temporary file, a thread hop a chunk.
    MultiPartParser.spool_max_size = BODY_BYTES[FILE_PATH]
    metrics = Metrics(queue)
    queued = APIRouter(route_class=_queued_route(queue, metrics), responses=_REFUSALS)

    @queued.post(FILE_PATH, summary="Inspect a camera file")
    async def inspect_file(
        request: Request,
        file: Annotated[UploadFile, File(description="Any supported file, or a .npy array of Celsius.")],
        photo: Annotated[UploadFile | None, File(description="The visible photo, if it is a separate file.")] = None,
        context: Annotated[str, Form(description='A Context as JSON: {"ambient_c": 18, "load_pct": 60}')] = "",
        reading: Annotated[str, Form(description='Reading options as JSON: {"scene": {"emissivity": 0.9}}')] = "",
        frame: Annotated[int, Form(ge=0, description="Which frame of a sequence.")] = 0,
    ) -> Inspection:
        """The answer is one element of `images` in `results.json`. Nothing is stored."""
        _refuse_unheeded_fields(await request.form())
        photo_content = await photo.read() if photo else None
        posted = PostedFile(file.filename or "", await file.read(), photo_content, frame, context, reading)
        inspection = await queue.run(inspector.inspect_file, posted)
        metrics.count(inspection)
        return inspection

    @queued.post(ARRAY_PATH, summary="Inspect an array of temperatures", openapi_extra=_array_body())
    async def inspect_array(request: Request) -> Inspection:
        """The same answer, for a frame given as JSON. A .npy file sent to the other endpoint is quicker."""
        inspection = await queue.run(inspector.inspect_array, await request.body())
        metrics.count(inspection)
        return inspection

    router, release = APIRouter(), version("thermovolt")
    router.include_router(queued)

    @router.get("/health", summary="Check that the server is up")
    async def health() -> Health:
        """Answers at once, even when the queue is full. The models were loaded before the server began to listen."""
        return Health(version=release, queue_depth=queue.admitted, queue_capacity=queue.capacity)

    @router.get("/metrics", summary="Prometheus metrics", response_class=PlainTextResponse)
    async def scrape() -> Response:
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    return router


def _array_body() -> dict[str, Any]:
    """Stated here because the body is parsed by a worker, where it holds up no other request."""
    schema = Temperatures.model_json_schema(ref_template="#/components/schemas/{model}")
    del schema["$defs"]
    example = {"celsius": [[20.1, 20.3, 20.2], [20.2, 20.4, None]], "context": {"asset": "Q1", "ambient_c": 18}}
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema, "example": example}}}}


def _refuse_bare_file(request: Request) -> None:
    """Or the form parser would complain of whatever it made of the file's bytes."""
    kind = request.headers.get("content-type", "").lower()
    if request.url.path == FILE_PATH and kind and not kind.startswith("multipart/form-data"):
        raise InputError("send the file in a multipart form, as `curl -F file=@IR_0042.jpg` does")


def _refuse_unheeded_fields(form: FormData) -> None:
    """The framework would drop them, and the answer would seem to have used them."""
    for name in form:
        if name not in _FORM_FIELDS:
            remedy = "settings such as ambient_c or emissivity go into `context` or `reading`, as JSON"
            raise InputError(f"the form has no field {name[:40]!r}; it takes {', '.join(_FORM_FIELDS)}, and {remedy}")
        if len(form.getlist(name)) > 1:
            raise InputError(f"the form has {name!r} more than once; send one image a request")


def _queued_route(queue: WorkQueue, metrics: Metrics) -> type[APIRoute]:
    """A dependency would not do, since FastAPI reads the whole body before it runs one."""

    class QueuedRoute(APIRoute):
        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            handle = super().get_route_handler()

            async def handle_in_turn(request: Request) -> Response:
                arrived = time.perf_counter()
                try:
                    _refuse_bare_file(request)
                    async with queue.place():
                        response = await handle(request)
                except Exception as error:
                    metrics.requests.labels(status_of(error)).inc()
                    raise
                metrics.requests.labels(response.status_code).inc()
                metrics.seconds.observe(time.perf_counter() - arrived)
                return response

            return handle_in_turn

    return QueuedRoute
