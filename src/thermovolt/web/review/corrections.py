"""Making and undoing corrections."""

from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import APIRouter
from pydantic import Field

from thermovolt.languages import Language
from thermovolt.messages import message
from thermovolt.names import some_of
from thermovolt.records import terms
from thermovolt.records.base import Record
from thermovolt.records.corrections import Correction, Decide, Kind, MoveReference, SetScene, Step
from thermovolt.records.errors import StaleError
from thermovolt.records.inspection import Finding
from thermovolt.report.wording import plain
from thermovolt.store.store import Store
from thermovolt.survey.alike import naming_alike
from thermovolt.survey.correcting import scenes_of
from thermovolt.web.review.language import PageLanguage
from thermovolt.web.review.log import LogEntry, log_entry
from thermovolt.web.review.requests import Id, Posted
from thermovolt.web.review.workspace import OpenStore, reviewer_of

router = APIRouter()

_LOG_LENGTH = 200


class InViewOf(Posted):
    versions: dict[Id, int] = Field(default_factory=dict)
    """Of the images, as the reviewer saw them."""


class Order(InViewOf):
    correction: Correction
    images: list[Id]


class Decisions(InViewOf):
    decisions: list[tuple[Id, Decide]]


class Naming(InViewOf):
    image: Id
    equipment: int
    kind: Kind
    images: list[Id]


class Reversal(Posted):
    step: Id | None = None
    """By default, the latest."""


class Done(Record):
    step: LogEntry
    remarks: list[str]
    """What came of it, where that is not plain from the step."""
    versions: dict[int, int | None]


@router.post("/steps")
def correct(order: Order, store: OpenStore, language: PageLanguage) -> Done:
    with _unchanged(store, order):
        before = _moved_finding(store, order)
        step = reviewer_of(store).apply(order.correction, order.images)
        if before and (after := _moved_finding(store, order)):
            return _done(store, language, step, *_comparison(before, after, language))
        return _done(store, language, step, *_left_as_they_were(store, order, step))


@router.post("/decisions")
def decide(order: Decisions, store: OpenStore, language: PageLanguage) -> Done:
    with _unchanged(store, order):
        return _done(store, language, reviewer_of(store).apply_together(order.decisions))


@router.post("/kinds")
def name_alike(order: Naming, store: OpenStore, language: PageLanguage) -> Done:
    with _unchanged(store, order):
        changes = list(naming_alike(store, order.image, order.equipment, order.kind, order.images))
        return _done(store, language, reviewer_of(store).apply_together(changes))


@router.post("/undo")
def undo(reversal: Reversal, store: OpenStore, language: PageLanguage) -> Done:
    return _done(store, language, reviewer_of(store).undo(reversal.step))


@router.post("/redo")
def redo(reversal: Reversal, store: OpenStore, language: PageLanguage) -> Done:
    return _done(store, language, reviewer_of(store).redo(reversal.step))


@router.get("/steps")
def log(store: OpenStore, language: PageLanguage) -> list[LogEntry]:
    """The latest steps, newest first."""
    return [log_entry(step, language) for step in store.log.steps(limit=_LOG_LENGTH)]


@contextmanager
def _unchanged(store: Store, order: InViewOf) -> Iterator[None]:
    """Nothing else can write between the check and the block's end."""
    with store.transaction():
        if changed := [image for image, version in order.versions.items() if store.version(image) != version]:
            names = _names(store, changed)
            raise StaleError(
                message("this was not saved, because {names} was changed elsewhere; look again", names=names)
            )
        yield


def _done(store: Store, language: Language, step: Step, *remarks: str) -> Done:
    versions = {image: store.version(image) for image in step.images}
    return Done(
        step=log_entry(step, language), remarks=[plain(language.say(remark)) for remark in remarks], versions=versions
    )


def _names(store: Store, images: list[int]) -> str:
    return some_of([plain(store.files.of_image(image).name) for image in images])


def _moved_finding(store: Store, order: Order) -> Finding | None:
    if not (isinstance(order.correction, MoveReference) and order.images):
        return None
    image = store.inspection(order.images[0])
    return next((found for found in (*image.findings, *image.dismissed) if found.id == order.correction.finding), None)


def _comparison(before: Finding, after: Finding, language: Language) -> Iterator[str]:
    was, now = (
        f"{language.difference(found.difference_k)} ({language.say(terms.SEVERITIES[found.severity])})"
        for found in (before, after)
    )
    yield message("The difference was {was} and is now {now}.", was=was, now=now)
    if after.grades and after.grades[0].level == "none":
        yield message("The standard sees no fault: dismiss it if you agree.")


def _left_as_they_were(store: Store, order: Order, step: Step) -> Iterator[str]:
    if skipped := [image for image in order.images if image not in step.images]:
        names = ", ".join(_names(store, [image]) for image in skipped)
        yield message("These cannot be recomputed, and stayed the same: {names}.", names=names)
    if isinstance(order.correction, SetScene) and not order.correction.region:
        with_regions = [
            image for image in step.images if any(each.region for each in scenes_of(store.corrections(image)))
        ]
        if with_regions:
            names = _names(store, with_regions)
            yield message("The regions in {names} keep their own values until they are removed.", names=names)
