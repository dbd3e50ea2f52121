"""`thermovolt export`."""

from pathlib import Path
from typing import Annotated

import typer

from thermovolt.cli.app import app


@app.command()
def export(
    run: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="A folder that `train` wrote.")],
    out: Annotated[Path, typer.Option(file_okay=False, help="The new model folder.")],
    full_precision: Annotated[
        bool, typer.Option("--full-precision", help="Leave a segmenter unquantised, which suits a GPU.")
    ] = False,
) -> None:
    """Make a model folder to hand on, without training state.

    A segmenter can be exported while it is still training.
    """
    import shutil

    from thermovolt.files import replacing
    from thermovolt.networks import DESCRIPTION_FILE, NETWORK_FILE, WEIGHTS_FILE, describe
    from thermovolt.records.errors import InputError

    task = describe(run).task
    if (out / DESCRIPTION_FILE).exists():
        raise InputError(f"{out} already holds a model; export into a new folder")
    if task == "segmenter":
        from thermovolt.learn.segmenter.model_folder import load_network, save_network

        save_network(load_network(run), out, full_precision=full_precision)
    else:
        for name in (NETWORK_FILE, WEIGHTS_FILE, DESCRIPTION_FILE):
            if name != WEIGHTS_FILE or (run / name).exists():
                with replacing(out / name) as path:
                    shutil.copyfile(run / name, path)
    typer.echo(f"Wrote the {task} model {out}")
