"""The survey's own settings, and the numbers that are typed on the page."""

import math
from collections.abc import Iterator
from pathlib import Path

from fastapi import APIRouter, Request

from thermovolt.context.headings import UNITS
from thermovolt.context.values import read_number, read_quantity
from thermovolt.grading.rules import load_rulebook, standard_names
from thermovolt.messages import message, plural, words_of
from thermovolt.names import printable, sort_key
from thermovolt.records.base import Record
from thermovolt.records.context import Context
from thermovolt.records.errors import InputError
from thermovolt.records.problems import plainly
from thermovolt.report import wording
from thermovolt.store.folder import STORE_FILE
from thermovolt.store.site import SITE_FILE, SiteStore
from thermovolt.survey.plan import SurveyPlan, settings_in_words
from thermovolt.survey.settings import Settings
from thermovolt.web.review.language import PageLanguage
from thermovolt.web.review.requests import Posted
from thermovolt.web.review.workspace import OpenStore, TheWorkspace

router = APIRouter()


class Typed(Posted):
    field: str
    title: str
    text: str
    unit: str = ""
    """The one that the form shows."""


class KeptSettings(Record):
    in_force: dict[str, str]
    standards: dict[str, str]
    """The shipped ones' names, with their titles."""
    conditions: Context
    surveys: list[str]
    """The folders beside this survey's that hold another."""
    sites: list[str]


class Changes(Posted):
    """What is left out stays as it is."""

    standard: str | None = None
    ambient_c: float | None = None
    load_pct: float | None = None
    wind_m_s: float | None = None
    previous: str | None = None
    site: str | None = None
    """It is started if there is none in that folder."""
    cleared: tuple[str, ...] = ()


@router.post("/numbers")
def read_numbers(typed: list[Typed]) -> dict[str, float]:
    """By the context sheet's own reader, so that the two can never differ. Temperatures come out in Celsius."""
    numbers = dict(map(_read, typed))
    if len(numbers) < len(typed):
        raise InputError(message("two fields give the load in the same unit; empty one of them"))
    return numbers


@router.get("/settings")
def settings(store: OpenStore, language: PageLanguage) -> KeptSettings:
    return KeptSettings(
        in_force={option: wording.name(words, language) for option, words in settings_in_words(store).items()},
        standards={name: wording.name(load_rulebook([name]).standards[0].name, language) for name in standard_names()},
        conditions=SurveyPlan.of(store).context.defaults,
        surveys=sorted(_beside(store.folder, STORE_FILE), key=sort_key),
        sites=sorted(_beside(store.folder, SITE_FILE), key=sort_key),
    )


@router.put("/settings")
def change_settings(
    changes: Changes, request: Request, store: OpenStore, workspace: TheWorkspace, language: PageLanguage
) -> str:
    """Returns what that changed, in words."""
    given = changes.model_dump(include={"ambient_c", "load_pct", "wind_m_s"}) | {"clear": changes.cleared}
    if changes.standard:
        given["standards"] = [changes.standard]
    if changes.previous:
        given["previous"] = [folder := _folder(changes.previous, store.folder, is_local=request.app.state.is_local)]
        if not (folder / STORE_FILE).is_file() or folder.samefile(store.folder):
            raise InputError(message("the folder {name} holds no other survey", name=changes.previous))
    if changes.site:
        given["site"] = folder = _folder(changes.site, store.folder, is_local=request.app.state.is_local)
        if folder == store.folder.resolve():
            raise InputError(message("a site outlives its surveys, so it needs a folder of its own"))
        SiteStore(folder, create=True).close()
    with plainly():
        summary = workspace.change(Settings.model_validate(given))
    if not summary.changes:
        return language.say(message("Nothing was changed."))
    regraded = plural("That regraded {count:,} image.", "That regraded {count:,} images.", summary.regraded)
    return wording.sentences(*(change.words for change in summary.changes), regraded, language=language)


def _read(typed: Typed) -> tuple[str, float]:
    like = "ambient_c" if typed.field.endswith("_c") else typed.field
    try:
        value, unit = read_number(typed.text, None)
        if not math.isfinite(value):
            raise ValueError(message("is not a number"))
        if like in UNITS:
            field, value = read_quantity(typed.text, like, typed.unit.lower())
            return typed.field if field == like else field, value
        if unit:
            raise ValueError(message("is not a plain number"))
    except ValueError as error:
        refusal = message("{field}: “{text}” {why}", field=typed.title, text=typed.text, why=words_of(error))
        raise InputError(refusal) from None
    return typed.field, value


def _beside(folder: Path, holding: str) -> Iterator[str]:
    own = folder.resolve()
    return (printable(found.parent.name) for found in own.parent.glob(f"*/{holding}") if found.parent != own)


def _folder(typed: str, survey: Path, *, is_local: bool) -> Path:
    """A name is that of a folder beside the survey's. Only someone at the server itself may point anywhere else."""
    parent = survey.resolve().parent
    folder = (parent / typed.strip('"')).resolve()
    if not is_local and folder.parent != parent:
        raise InputError(message("from another computer, only a folder beside this survey’s can be chosen"))
    return folder
