"""`thermovolt demo`: a simulated survey, inspected like any other."""

from pathlib import Path
from typing import Annotated

import typer

from thermovolt.cli.app import app
from thermovolt.cli.commands.inspect import inspect
from thermovolt.records.errors import InputError


@app.command()
def demo(
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="Where the images and reports go.")] = Path("demo"),
) -> None:
    """Render and inspect a simulated survey with planted faults."""
    from thermovolt.report.options import ReportOptions, SurveyDetails, remember
    from thermovolt.report.wording import PATTERNS
    from thermovolt.simulate.survey import IMAGES_FOLDER, SHEET_FILE, SHOTS, image_name, write_survey
    from thermovolt.store.database import STORE_FILE
    from thermovolt.store.store import Store

    if (out / STORE_FILE).exists() and not (out / IMAGES_FOLDER).is_dir():
        raise InputError(f"{out} holds a real survey, which the demo would replace; choose another --out")
    write_survey(out)
    typer.echo(f"Rendered {len(SHOTS)} simulated images into {out / IMAGES_FOLDER}, with these faults planted:")
    for index, shot in enumerate(SHOTS):
        if shot.fault:
            typer.echo(f"  {image_name(index)}  {shot.asset}: {PATTERNS[shot.fault.pattern]}, {shot.fault.size_k:g} K")
    typer.echo()
    details = SurveyDetails(
        site="Simulated substation",
        remarks="Every image in this report is simulated, and its faults were planted. No real equipment is shown.",
    )
    with Store(out, create=True) as store:
        remember(store, ReportOptions(details=details))
    inspect([out / IMAGES_FOLDER], out, context=out / SHEET_FILE, pdf=True, xlsx=True, docx=True)
