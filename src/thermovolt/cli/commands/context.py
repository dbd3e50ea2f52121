"""`thermovolt context`: a template for `inspect --context`."""

from pathlib import Path
from typing import Annotated

import typer

from thermovolt.cli.app import app


@app.command()
def context(
    sheet: Annotated[Path, typer.Argument(metavar="FILE", help="The CSV or XLSX file to write.")],
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="[PATH]...", help="Camera files or folders, to get a row each.")
    ] = None,
) -> None:
    """Write a sheet to fill in with assets, loads and weather."""
    from thermovolt.context.template import write_template
    from thermovolt.formats.pairing import is_paired_photo
    from thermovolt.survey.discovery import discover

    found = discover(paths) if paths else []
    write_template(sheet, [file.name for file in found if not is_paired_photo(Path(file.path))])
    typer.echo(f"Wrote {sheet}. Fill it in, and give it to `thermovolt inspect --context`.")
