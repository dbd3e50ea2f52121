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
    """Export reviewed outlines as COCO, to train the segmenter."""
    from thermovolt.store.store import Store
    from thermovolt.survey.coco import export_labels

    target = out or folder / "labels.json"
    with Store(folder) as store:
        images, outlines = export_labels(store, target, unreviewed=unreviewed)
    typer.echo(f"Wrote {outlines} outlines of {images} images to {target}")
