"""What the commands that print something about each of some files share."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from thermovolt.cli.app import EXIT_SOME_FAILED
from thermovolt.records.errors import ReadError

Files = Annotated[list[Path], typer.Argument(metavar="FILE...", show_default=False)]
AsJson = Annotated[bool, typer.Option("--json", help="Print one line of JSON for each file.")]

BOUNDS = {1: "at least ", -1: "at most ", 0: ""}
"""What stands before a temperature, by its clipping."""


def print_each(files: list[Path], describe: Callable[[Path], str]) -> None:
    """A file that cannot be read does not stop the rest."""
    has_failed = False
    for file in files:
        try:
            typer.echo(describe(file))
        except ReadError as error:
            typer.echo(f"Error: {file}: {error}", err=True)
            has_failed = True
    if has_failed:
        raise typer.Exit(EXIT_SOME_FAILED)
