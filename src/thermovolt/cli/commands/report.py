"""`thermovolt report`: a survey's reports again, from its store alone."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from thermovolt.cli.app import app
from thermovolt.records.errors import InputError

if TYPE_CHECKING:
    from thermovolt.languages import LanguageCode

Pdf = Annotated[bool, typer.Option("--pdf", help="Also write a PDF.")]
Xlsx = Annotated[bool, typer.Option("--xlsx", help="Also write a spreadsheet.")]
Docx = Annotated[bool, typer.Option("--docx", help="Also write an editable document.")]
Fahrenheit = Annotated[
    bool | None, typer.Option("--fahrenheit/--celsius", help="The reports' unit; the survey remembers it.")
]
LanguageOption = Annotated[
    str | None,
    typer.Option("--language", metavar="en|zh|es|pt", help="The reports' language; the survey remembers it."),
]
Logo = Annotated[str | None, typer.Option("--logo", metavar="FILE", help="Your logo, as PNG or JPEG.")]
Template = Annotated[
    str | None,
    typer.Option("--template", metavar="FILE", help="Write report.docx into your own .docx or .dotx, at {{report}}."),
]


class PaperChoice(StrEnum):
    A4 = "a4"
    LETTER = "letter"


def _text(meaning: str) -> Any:
    return typer.Option(metavar="TEXT", help=meaning)


@app.command()
def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The --out folder of `thermovolt inspect`.")],
    pdf: Pdf = False,
    xlsx: Xlsx = False,
    docx: Docx = False,
    language: LanguageOption = None,
    fahrenheit: Fahrenheit = None,
    paper: Annotated[PaperChoice | None, typer.Option(case_sensitive=False, help="By default A4.")] = None,
    logo: Logo = None,
    template: Template = None,
    title: Annotated[str | None, _text("The report's title.")] = None,
    client: Annotated[str | None, _text("Whom the survey was for.")] = None,
    site: Annotated[str | None, _text("The substation or line.")] = None,
    job: Annotated[str | None, _text("The job or report number.")] = None,
    company: Annotated[str | None, _text("Your company.")] = None,
    thermographer: Annotated[str | None, _text("Who signs the report.")] = None,
    qualification: Annotated[str | None, _text("The thermographer's level and certificate.")] = None,
    assistants: Annotated[str | None, _text("Who else took part.")] = None,
    calibration: Annotated[str | None, _text("When and by whom the camera was calibrated.")] = None,
    weather: Annotated[str | None, _text("The sky, rain and sun.")] = None,
    remarks: Annotated[str | None, _text("Your own words, for the summary.")] = None,
) -> None:
    """Write a survey's reports again, with its review and details.

    The camera files are not needed. Details, logo and template are remembered; an empty text ("") removes one.
    """
    from thermovolt.library.survey import open_survey
    from thermovolt.records.problems import plainly
    from thermovolt.report.options import ReportOptions, SurveyDetails

    with plainly(prefix="--"):
        details = SurveyDetails(
            title=title,
            client=client,
            site=site,
            job=job,
            company=company,
            thermographer=thermographer,
            qualification=qualification,
            assistants=assistants,
            calibration=calibration,
            weather=weather,
            remarks=remarks,
        )
    options = ReportOptions(
        pdf=pdf,
        xlsx=xlsx,
        docx=docx,
        language=language_choice(language),
        fahrenheit=fahrenheit,
        paper=paper.value if paper else None,
        details=details,
        logo=file_choice(logo),
        template=file_choice(template),
    )
    with open_survey(folder) as survey:
        written = survey.write_reports(options)
    for path in written.paths:
        typer.echo(f"Wrote {path}")
    for notice in written.notices:
        typer.echo(f"Note: {notice}", err=True)


def language_choice(typed: str | None) -> "LanguageCode | None":
    from thermovolt.languages import language_named

    try:
        return None if typed is None else language_named(typed)
    except ValueError as error:
        raise InputError(f"--language cannot be {typed!r}: {error}") from None


def file_choice(typed: str | None) -> Path | bytes | None:
    """`--logo` or `--template` as `ReportOptions` takes it."""
    return None if typed is None else Path(typed) if typed else b""
