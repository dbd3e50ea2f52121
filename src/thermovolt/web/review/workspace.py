"""The survey that a server shows, and inspecting what is dropped into it."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, Request

from thermovolt.context.book import ContextBook
from thermovolt.messages import Words, message, words_of
from thermovolt.records.base import Record
from thermovolt.records.errors import InputError
from thermovolt.report.options import remembered
from thermovolt.report.pictures import render_pictures
from thermovolt.store.folder import STORE_FILE, UPLOADS_FOLDER, locked, locked_against_watch
from thermovolt.store.store import Store
from thermovolt.survey.plan import PlanChange, SurveyPlan
from thermovolt.survey.regrading import Regrader
from thermovolt.survey.review import Reviewer
from thermovolt.survey.runner import RunSummary, run_survey
from thermovolt.survey.settings import Settings


class UploadProgress(Record):
    """How far the inspection of dropped files has come."""

    running: bool = False
    done: int = 0
    total: int = 0
    error: Words | None = None


class _ServerStoppingError(Exception):
    pass


class Workspace:
    def __init__(self, folder: Path, plan: SurveyPlan, workers: int) -> None:
        """Start an empty survey with `plan` in `folder`, unless it holds one. Either way, the plan's device is used."""
        self.folder, self.uploads = folder, folder / UPLOADS_FOLDER
        self.intake = UploadProgress()
        self._workers, self._device = workers, plan.measuring.device
        self._background = ThreadPoolExecutor(1)
        self._stopping = threading.Event()
        self._runs_lock, self._runs = threading.Lock(), 0
        if not (folder / STORE_FILE).exists():
            with locked(folder), Store(folder, create=True) as store:
                plan.keep(store)

    def plan(self) -> SurveyPlan:
        kept = SurveyPlan.kept_in(self.folder)
        return replace(kept, measuring=kept.measuring.model_copy(update={"device": self._device}))

    def locked(self) -> AbstractContextManager[None]:
        """Keep runs out of the folder, or say why that cannot be done now."""
        self._refuse_while_running()
        return locked(self.folder)

    def use_context(self, book: ContextBook, name: str) -> None:
        """Take another context sheet, keeping the figures that were given for the whole survey."""
        with self.locked(), locked_against_watch(self.folder), Store(self.folder) as store, store.transaction():
            plan = SurveyPlan.of(store)
            book = book.model_copy(update={"defaults": plan.context.defaults})
            replace(plan, context=book, origins=plan.origins.model_copy(update={"sheet": name})).keep(store)
            Regrader(store).catch_up()

    def inspect_uploads(self) -> None:
        """Inspect, in the background, whatever uploaded files the survey does not yet hold."""
        if any(path.is_file() for path in self.uploads.rglob("[!.]*")):
            self._start(lambda: self._run([self.uploads], self.plan(), add=True, beside_watch=True), is_awaited=False)

    def wait(self) -> None:
        """Until the runs that have been started are over."""
        self._background.submit(lambda: None).result()

    def catch_up(self) -> None:
        """Measure the files that wait for it, and return when that is done."""
        self._start(lambda: self._run([], self.plan(), beside_watch=True), is_awaited=True).result()

    def change(self, settings: Settings) -> RunSummary:
        """Bring the survey up to other settings, and return when that is done."""
        self._refuse_while_running()
        settings = settings.model_copy(update={"device": self._device})
        return self._start(
            lambda: self._run([], settings, previous=settings.earlier_surveys()), is_awaited=True
        ).result()

    def close(self) -> None:
        """What a run has done so far is kept, and the next start goes on from there."""
        self._stopping.set()
        self._background.shutdown(cancel_futures=True)

    def _refuse_while_running(self) -> None:
        if self.intake.running:
            raise InputError(message("files are still being inspected; wait until they are done"))

    def _start(self, run: Callable[[], RunSummary], *, is_awaited: bool) -> Future[RunSummary]:
        def tracked() -> RunSummary:
            error = None
            try:
                return run()
            except Exception as cause:  # If no one waits on this thread, the page must be told.
                error = words_of(cause) if isinstance(cause, InputError | OSError) else repr(cause)
                raise
            finally:
                with self._runs_lock:
                    self._runs -= 1
                    self.intake = UploadProgress(running=self._runs > 0, error=None if is_awaited else error)

        with self._runs_lock:
            self._runs += 1
            self.intake = self.intake.model_copy(update={"running": True, "error": None})
        return self._background.submit(tracked)

    def _run(self, paths: list[Path], plan: PlanChange, **options: Any) -> RunSummary:
        options |= {"render": render_pictures, "workers": self._workers, "progress": self._note_progress}
        return run_survey(paths, self.folder, plan, **options)

    def _note_progress(self, done: int, total: int) -> None:
        if self._stopping.is_set():
            raise _ServerStoppingError
        self.intake = UploadProgress(running=True, done=done, total=total)


async def _workspace(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


TheWorkspace = Annotated[Workspace, Depends(_workspace)]


def _store(workspace: TheWorkspace) -> Iterator[Store]:
    with Store(workspace.folder) as store:
        yield store


OpenStore = Annotated[Store, Depends(_store)]
"""A connection for this request alone."""


def reviewer_of(store: Store) -> Reviewer:
    return Reviewer(store, render_pictures, author=remembered(store).details.thermographer or "")
