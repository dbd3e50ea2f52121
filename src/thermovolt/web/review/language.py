"""The page's language. Each request names its own, so two tabs may differ, and one that names none gets English."""

import re
from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Depends, Request

from thermovolt.languages import LANGUAGE_NAMES, Language, LanguageCode, catalogue
from thermovolt.records.base import Record
from thermovolt.report.options import remembered
from thermovolt.web.problems import language_of
from thermovolt.web.review.workspace import OpenStore

router = APIRouter(prefix="/languages")


class Offer(Record):
    names: dict[LanguageCode, str] = LANGUAGE_NAMES
    asked_for: LanguageCode | None
    """When the server was started."""
    of_reports: LanguageCode | None


class Wording(Record):
    """What the scripts need to word their own messages as the server does."""

    code: LanguageCode
    group: str
    decimal: str
    translations: dict[str, tuple[str, ...]]
    """Each message's forms, by its English singular."""


@router.get("")
def offer(request: Request, store: OpenStore) -> Offer:
    kept = remembered(store)
    return Offer(asked_for=request.app.state.language, of_reports=kept.language if kept.is_language_chosen else None)


@router.get("/{code}")
def wording(code: LanguageCode) -> Wording:
    group, decimal = re.findall(r"\D", Language(code).number(1000, ",.1f"))
    entries = () if code == "en" else catalogue(code)
    translations = {_forms(entry.id)[0]: _forms(entry.string) for entry in entries if entry.id and entry.string}
    return Wording(code=code, group=group, decimal=decimal, translations=translations)


def _forms(text: str | tuple[str, ...] | list[str]) -> tuple[str, ...]:
    return (text,) if isinstance(text, str) else tuple(text)


def _page_language(request: Request, store: OpenStore) -> Language:
    return replace(language_of(request), fahrenheit=remembered(store).fahrenheit)


PageLanguage = Annotated[Language, Depends(_page_language)]
"""With the survey's unit of temperature."""
