"""The server's application: the API, and the review page if there is a survey."""

import mimetypes
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, closing
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from thermovolt.context.grid import MAX_SHEET_BYTES
from thermovolt.languages import LanguageCode
from thermovolt.records.context import Context
from thermovolt.survey.plan import SurveyPlan
from thermovolt.web.access import DOCS_HEADERS, Access, Guard
from thermovolt.web.api import routes as api
from thermovolt.web.api.inspector import Inspector
from thermovolt.web.api.queue import DEFAULT_WAITING, WorkQueue
from thermovolt.web.limits import MIB, BodyLimits
from thermovolt.web.problems import answer_errors
from thermovolt.web.review import (
    catalogue,
    context,
    corrections,
    documents,
    files,
    images,
    settings,
    site,
    survey,
    uploads,
)
from thermovolt.web.review import language as languages
from thermovolt.web.review.workspace import Workspace

_STATIC = Path(__file__).parent / "static"
_BODY_BYTES = api.BODY_BYTES | {
    "/review/uploads": 4096 * MIB,
    "/review/context": MAX_SHEET_BYTES + MIB,
    "/review/logo": 16 * MIB,
    "/review/template": 32 * MIB,
}


def create_app(
    folder: Path | None = None,
    plan: SurveyPlan | None = None,
    *,
    access: Access | None = None,
    workers: int = 1,
    waiting: int = DEFAULT_WAITING,
    language: LanguageCode | None = None,
) -> FastAPI:
    """Serve the survey in `folder`, which is started with `plan` if it is new. With no folder, serve the API alone.

    The API measures and grades as the survey does, in English. `language` is the one that the page opens in.
    """
    plan, access = plan or SurveyPlan.new(), access or Access()
    workspace = None if folder is None else Workspace(folder, plan, workers)
    # A survey's weather and load are of its own day, and say nothing of an image that is posted later.
    plan, conditions = (workspace.plan(), Context()) if workspace else (plan, plan.context.defaults)
    inspector = Inspector(plan.measuring, plan.rulebook, conditions)
    inspector.load()
    queue = WorkQueue(workers, waiting, inspector.load)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with closing(queue), ExitStack() as stack:
            if workspace:
                stack.enter_context(closing(workspace)).inspect_uploads()
            else:  # A reviewer may never call the API, but here the first request should not wait for a process.
                await queue.start_a_worker()
            yield

    app = FastAPI(
        title="thermovolt",
        summary="Post a thermal image of high-voltage equipment and get its graded findings.",
        version=version("thermovolt"),
        docs_url=None,  # FastAPI's own pages load their scripts from the internet.
        redoc_url=None,
        separate_input_output_schemas=False,
        lifespan=lifespan,
    )
    app.include_router(api.api_routes(inspector, queue))
    if workspace:
        app.state.workspace, app.state.is_local, app.state.language = workspace, access.is_local, language
        for part in (
            languages,
            catalogue,
            survey,
            images,
            corrections,
            documents,
            uploads,
            files,
            context,
            settings,
            site,
        ):
            app.include_router(part.router, prefix="/review", include_in_schema=False)
    _add_pages(app, has_survey=bool(workspace))
    answer_errors(app)
    app.add_middleware(BodyLimits, bytes_by_path=_BODY_BYTES)
    app.add_middleware(Guard, access=access)
    return app


def _add_pages(app: FastAPI, has_survey: bool) -> None:
    # The Windows registry often calls scripts plain text, which browsers refuse to run.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/static", StaticFiles(directory=_STATIC))

    def review(_: Request) -> FileResponse:
        return FileResponse(_STATIC / "review.html")

    def docs(_: Request) -> FileResponse:
        return FileResponse(_STATIC / "docs.html", headers=DOCS_HEADERS)

    app.add_route("/", review if has_survey else docs, include_in_schema=False)
    if has_survey:
        app.add_route("/site", lambda _: FileResponse(_STATIC / "site.html"), include_in_schema=False)
    app.add_route("/docs", docs, include_in_schema=False)
