"""`thermovolt labels`: reviewed outlines as training labels."""

from pathlib import Path
from typing import Annotated

import typer

from thermovolt.cli.app import app


@app.command()
def labels(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The --out folder of an inspection.")],
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="By default, labels.json in DIR.")] = None,
    unreviewed: Annotated[bool, typer.Option("--unreviewed", help="Also export images that nobody checked.")] = False,
) -> None:
    """Export reviewed outlines, for `train segmenter` to learn from."""
    from thermovolt.library.survey import open_survey

    with open_survey(folder) as survey:
        written = survey.write_labels(out, unreviewed=unreviewed)
    typer.echo("\n".join([f"Wrote {written.paths[0]}", *written.notices]))
