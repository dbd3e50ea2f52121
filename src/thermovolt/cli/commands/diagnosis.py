"""`thermovolt train diagnosis`."""

from pathlib import Path
from typing import Annotated

import typer

from thermovolt.cli.app import train


@train.command("diagnosis")
def train_diagnosis(
    sources: Annotated[
        list[Path],
        typer.Argument(exists=True, dir_okay=False, metavar="LABELS...", help="COCO files whose images list `faults`."),
    ],
    out: Annotated[Path, typer.Option(dir_okay=False, help="The file to write.")] = Path("diagnosis.json"),
    false_alarms: Annotated[
        float | None,
        typer.Option(min=0.001, max=0.5, help="The share of clean images that may get a finding.  [default: 0.035]"),
    ] = None,
) -> None:
    """Fit the model that scores findings, and print its figures on survey days that it was not fitted to.

    It reads the images with the shipped networks, so run it again when one of them changes.
    """
    from rich.console import Console
    from rich.table import Table

    from thermovolt.equipment.segmenter import Segmenter
    from thermovolt.files import replacing
    from thermovolt.heating.columns.fault_maps import HeatingModel
    from thermovolt.heating.model import FALSE_ALARM_RATE
    from thermovolt.learn.diagnosis.fitting import fit_model
    from thermovolt.learn.diagnosis.train import figures_on_unseen_days, gather_examples

    examples = gather_examples(sources, Segmenter(), HeatingModel())
    fit = fit_model(examples, false_alarms or FALSE_ALARM_RATE)
    with replacing(out) as scratch:
        scratch.write_text(fit.model.model_dump_json(indent=1) + "\n", encoding="utf-8")
    headings, rows = figures_on_unseen_days(fit, examples)
    table = Table(*headings)
    for row in rows:
        table.add_row(*row)
    Console(markup=False, width=120).print(table)
    typer.echo(f"Wrote {out}")
