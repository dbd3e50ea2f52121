"""`thermovolt schema`: the JSON Schema of `results.json`."""

import json

import typer

from thermovolt.cli.app import app


@app.command()
def schema() -> None:
    """Print the JSON Schema of results.json."""
    from thermovolt.records.results import results_schema

    typer.echo(json.dumps(results_schema(), indent=1))
