"""Writing a survey's reports into its folder."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from thermovolt.messages import message
from thermovolt.records.errors import InputError
from thermovolt.report.content.survey import Survey
from thermovolt.report.documents.data import write_csv, write_json
from thermovolt.report.documents.page import write_html
from thermovolt.report.options import ReportOptions, remember
from thermovolt.store.store import Store
from thermovolt.survey.outputs import publish

__all__ = ["ReportOptions", "Written", "write_reports"]

Writer = Callable[[Survey, Path], str | None]
"""Writes one file, and may return a notice for the user."""

MOST_TYPESET_IMAGES = 10_000
"""A longer PDF or Word document is too much for the programs that open them."""
_DOCUMENTS = ("pdf", "xlsx", "docx")
_ALWAYS: dict[str, Writer] = {"results.json": write_json, "findings.csv": write_csv, "report.html": write_html}


@dataclass(frozen=True)
class Written:
    """The reports that were written."""

    paths: tuple[Path, ...]
    notices: tuple[str, ...]
    """What the user should be told, such as a missing font."""


def write_reports(store: Store, options: ReportOptions | None = None, *, mention_old: bool = True) -> Written:
    """Write `results.json`, `findings.csv`, `report.html` and the documents asked for: all of them, or none.

    With `mention_old`, a notice names each other document that an earlier run left.
    """
    options = options or ReportOptions()
    with store.transaction():
        presentation = remember(store, options)
    wanted = [kind for kind in _DOCUMENTS if getattr(options, kind) or (kind == "docx" and options.template)]
    # A snapshot, so that a review going on beside this neither waits nor makes the documents disagree.
    with Store(store.folder, snapshot=True) as snapshot:
        survey = Survey(snapshot, presentation)
        paged = [kind for kind in wanted if kind != "xlsx"]
        refusal = _refusal(survey, f"report.{paged[0]}") if paged else None
        refused = paged if refusal else []
        writers = _ALWAYS | {f"report.{kind}": _document_writer(kind) for kind in wanted if kind not in refused}
        notices = publish(store, {name: partial(write, survey) for name, write in writers.items()})
    if refusal:
        raise InputError(refusal)
    notices += [
        f"report.{kind} is from an earlier run; add --{kind} to write it again."
        for kind in _DOCUMENTS
        if mention_old and kind not in wanted and (store.folder / f"report.{kind}").exists()
    ]
    return Written(tuple(store.folder / name for name in writers), tuple(notices))


def _refusal(survey: Survey, name: str) -> str | None:
    """Why the PDF and the Word file cannot be written."""
    from thermovolt.report.documents.fonts import can_print_chinese

    if (images := survey.overview.counts.images) > MOST_TYPESET_IMAGES:
        return message(
            "{name} can hold {most:,} images and this survey has {images:,}: use the"
            " report.html just written or the workbook, or inspect the survey in parts",
            name=name,
            most=MOST_TYPESET_IMAGES,
            images=images,
        )
    if survey.presentation.language == "zh" and not can_print_chinese():
        return message(
            "{name} needs a Chinese font, and this computer has none: install Noto Sans CJK (on Debian and Ubuntu,"
            " fonts-noto-cjk), then write it again; report.html was written",
            name=name,
        )
    return None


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
