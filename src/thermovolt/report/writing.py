"""Writing a survey's reports into its folder."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from thermovolt.files import replacing
from thermovolt.records.errors import InputError
from thermovolt.report.content.survey import Survey
from thermovolt.report.documents.data import write_csv, write_json
from thermovolt.report.documents.page import write_html
from thermovolt.report.options import ReportOptions, remember
from thermovolt.store.store import Store

__all__ = ["ReportOptions", "Written", "write_reports"]

Writer = Callable[[Survey, Path], str | None]
"""Writes one file, and may return a notice for the user."""

MOST_TYPESET_IMAGES = 10_000
"""A PDF or Word document is laid out in memory."""
_ALWAYS: dict[str, Writer] = {"results.json": write_json, "findings.csv": write_csv, "report.html": write_html}


@dataclass(frozen=True)
class Written:
    paths: tuple[Path, ...]
    notices: tuple[str, ...]
    """What the user should be told, such as a missing font."""


def write_reports(store: Store, options: ReportOptions | None = None, *, mention_old: bool = True) -> Written:
    """Write `results.json`, `findings.csv`, `report.html` and the documents asked for, each whole or not at all.

    With `mention_old`, a notice names each other document that an earlier run left.
    """
    options = options or ReportOptions()
    presentation = remember(store, options)
    # One transaction, so that a review going on beside this cannot make the documents disagree.
    with store.database.transaction():
        survey = Survey(store, presentation)
        for name, write in _ALWAYS.items():
            with replacing(store.folder / name) as scratch:
                write(survey, scratch)
        wanted = {"pdf": options.pdf, "xlsx": options.xlsx, "docx": options.docx}
        notices: list[str | None] = []
        for kind, is_wanted in wanted.items():
            if is_wanted:
                notices += _write_document(survey, kind)
            elif mention_old and (store.folder / f"report.{kind}").exists():
                notices.append(f"report.{kind} is from an earlier run; add --{kind} to write it again.")
    names = [*_ALWAYS, *(f"report.{kind}" for kind in wanted if wanted[kind])]
    return Written(tuple(store.folder / name for name in names), tuple(filter(None, notices)))


def _write_document(survey: Survey, kind: str) -> list[str | None]:
    store, path = survey.store, survey.store.folder / f"report.{kind}"
    if kind != "xlsx" and (images := survey.overview.counts.images) > MOST_TYPESET_IMAGES:
        raise InputError(
            f"{path.name} can hold {MOST_TYPESET_IMAGES:,} images and this survey has {images:,}: use the report.html"
            " just written or --xlsx, or inspect the survey in parts"
        )
    with replacing(path) as scratch:
        notices = [_document_writer(kind)(survey, scratch), _keep_if_edited(store, path)]
    store.set_setting(_digest_setting(path), _digest(path))
    return notices


def _document_writer(kind: str) -> Writer:
    """Each is imported only when wanted, since its library takes longer to load than a small survey to report."""
    if kind == "pdf":
        from thermovolt.report.documents.pdf import write_pdf

        return write_pdf
    if kind == "xlsx":
        from thermovolt.report.documents.spreadsheet import write_xlsx

        return write_xlsx
    from thermovolt.report.documents.word import write_docx

    return write_docx


def _keep_if_edited(store: Store, path: Path) -> str | None:
    """Move aside a document that was edited or signed since it was written."""
    if not path.exists() or _digest(path) == store.text_setting(_digest_setting(path)):
        return None
    kept = next(name for number in count(1) if not (name := path.with_stem(f"{path.stem}-edited-{number}")).exists())
    path.rename(kept)
    return f"{path.name} had been edited, so that copy is now {kept.name}."


def _digest_setting(path: Path) -> str:
    return f"digest of {path.name}"


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
