"""`thermovolt inspect`: camera files to a graded report."""

from pathlib import Path
from typing import Annotated

import typer

from thermovolt.cli.app import app
from thermovolt.cli.commands.report import (
    Docx,
    Fahrenheit,
    LanguageOption,
    Logo,
    Pdf,
    Template,
    Xlsx,
    file_choice,
    language_choice,
)
from thermovolt.cli.groups import with_option_groups
from thermovolt.cli.survey_options import Out, SurveyOptions, Workers, keep_to_one_thread

Paths = Annotated[list[Path], typer.Argument(metavar="PATH...", help="Camera files, folders or wildcards.")]
Address = Annotated[
    str | None, typer.Option("--cluster", metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
]
Add = Annotated[bool, typer.Option("--add", help="Keep the survey's other files beside these.")]
Replace = Annotated[bool, typer.Option("--replace", help="Drop the survey's other files.")]


@app.command()
@with_option_groups
def inspect(
    paths: Paths,
    options: SurveyOptions,
    out: Out = Path("out"),
    add: Add = False,
    replace: Replace = False,
    language: LanguageOption = None,
    fahrenheit: Fahrenheit = None,
    pdf: Pdf = False,
    xlsx: Xlsx = False,
    docx: Docx = False,
    logo: Logo = None,
    template: Template = None,
    workers: Workers = None,
    cluster: Address = None,
) -> None:
    """Inspect camera files and write a graded report.

    A rerun into the same folder does only new or changed files, and keeps every setting and correction.
    """
    keep_to_one_thread()
    from thermovolt.cli import terminal
    from thermovolt.report.options import ReportOptions

    report = ReportOptions(
        language=language_choice(language),
        fahrenheit=fahrenheit,
        pdf=pdf,
        xlsx=xlsx,
        docx=docx,
        logo=file_choice(logo),
        template=file_choice(template),
    )
    settings = options.settings(out, fahrenheit)
    terminal.inspect_and_show(paths, out, settings, report, add=add, replace=replace, workers=workers, cluster=cluster)
