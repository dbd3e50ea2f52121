"""A survey as a whole: its totals and history, and what it lacks."""

from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from thermovolt.context.book import ContextBook
from thermovolt.context.checks import Shot, check_against
from thermovolt.context.reader import read_context_sheet
from thermovolt.grading.rules import Rulebook
from thermovolt.messages import both, message
from thermovolt.names import ASSET_JOINER, Assets
from thermovolt.records.context import Context
from thermovolt.records.errors import InputError
from thermovolt.records.results import Overview
from thermovolt.store.store import Store
from thermovolt.survey.history import history_of
from thermovolt.survey.plan import SurveyPlan


def overview_of(store: Store) -> Overview:
    return Overview(
        software=f"thermovolt {version('thermovolt')}",
        standards=tuple(standard.name for standard in store.settings.get("rulebook", Rulebook).standards),
        counts=store.counts(),
        not_inspected=_not_inspected(store),
        skipped=store.files.skipped(),
        history=history_of(store),
    )


def context_problems(store: Store) -> list[str]:
    """What in the context sheet was not used as it was meant, each with its rows."""
    book = store.settings.get("context", ContextBook)
    images = store.grades.shown() if book.rows else []
    shots = [
        Shot(image.file, image.path, image.taken, Context(bay=image.bay, asset=image.asset, phase=image.phase))
        for image in images
    ]
    edited = (sheet for sheet in SurveyPlan.of(store).origins.inputs() if _now_differs(sheet, book))
    unread = [
        message("{name} was edited, and the survey uses its earlier copy; give it again", name=sheet.name)
        for sheet in edited
    ]
    return unread + edited_rules(SurveyPlan.of(store)) + check_against(book, shots)


def edited_rules(plan: SurveyPlan) -> list[str]:
    """Writing a report grades nothing again."""
    with suppress(InputError):  # A file that can no longer be read has changed too.
        if not plan.origins.rules or plan.origins.rulebook_now() in (None, plan.rulebook):
            return []
    names = both(Path(path).name for path in plan.origins.rules)
    return [
        message(
            "the rules in {files} have changed since these grades were given; inspect the survey again", files=names
        )
    ]


def _now_differs(sheet: Path, book: ContextBook) -> bool:
    """It is not taken unasked, since it may by now describe the next job."""
    try:
        return sheet.is_file() and read_context_sheet(sheet).rows != book.rows
    except InputError:
        return True


def _not_inspected(store: Store) -> tuple[Context, ...]:
    """The context sheet's assets that no readable image shows."""
    listed = store.settings.get("context", ContextBook).assets
    seen = [
        Context(bay=image.bay, asset=asset, phase=image.phase)
        for image in (store.named_images() if listed else ())
        if image.asset and not image.error
        for asset in {image.asset, *image.asset.split(ASSET_JOINER)}
    ]
    assets = Assets([*listed, *seen])

    def whole(context: Context) -> str:
        return assets.key(Context(bay=context.bay, asset=context.asset))

    # An image with no phase shows them all, and an asset listed with none is shown by any.
    shown, partly_shown = set(map(assets.key, seen)), set(map(whole, seen))
    return tuple(
        context
        for context in listed
        if assets.key(context) not in shown and whole(context) not in (shown if context.phase else partly_shown)
    )
