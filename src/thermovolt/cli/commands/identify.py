"""`thermovolt identify`: name the equipment in each image."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from thermovolt.cli.app import EXIT_SOME_FAILED, app
from thermovolt.records.errors import InputError, NotAThermogramError, ReadError


@app.command()
def identify(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Images, crops, or folders of them.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print a list of file, kind and score.")] = False,
    sort_into: Annotated[
        Path | None, typer.Option(metavar="DIR", file_okay=False, help="Copy each image into a folder for its kind.")
    ] = None,
    framing: Annotated[
        Literal["auto", "crop", "scene"],
        typer.Option(help="A crop shows one piece of equipment; a scene is searched for its main one."),
    ] = "auto",
    unknown_below: Annotated[
        float | None, typer.Option(min=0, max=1, help="Say `unknown` below this score.  [default: the model's own]")
    ] = None,
    model: Annotated[Path | None, typer.Option(help="A classifier's folder.  [default: the shipped model]")] = None,
    segmenter: Annotated[Path | None, typer.Option(help="The folder of the model that searches scenes.")] = None,
    device: Annotated[Literal["cpu", "cuda"], typer.Option(help="Where the networks run.")] = "cpu",
) -> None:
    """Name the main equipment in each image, or say `unknown`."""
    import json

    from thermovolt.archive.classifier import Classifier
    from thermovolt.archive.identification import Identifier
    from thermovolt.archive.images import find_images
    from thermovolt.archive.sorting import copy_by_kind
    from thermovolt.records.equipment import UNKNOWN_KIND

    if sort_into and any(sort_into.resolve().is_relative_to(path.resolve()) for path in paths):
        raise InputError(f"{sort_into} is inside the archive, where its copies would be sorted again; choose another")
    images, identifier = find_images(paths), Identifier(Classifier(model, device, unknown_below), segmenter, device)
    answers: list[dict[str, Any]] = []
    has_failed = False
    for image in images:
        try:
            found = identifier.identify(Path(image.path), framing)
        except ReadError as error:
            if image.named or not isinstance(error, NotAThermogramError):
                typer.echo(f"Error: {image.name}: {error}", err=True)
                has_failed = True
            answer: dict[str, Any] = {"kind": UNKNOWN_KIND, "score": 0.0, "error": str(error)}
        else:
            answer = found.model_dump()
        answers.append({"file": image.name, **answer})
        if sort_into and Path(image.path).is_file():
            copy_by_kind(Path(image.path), image.name, answer["kind"], sort_into)
        if not as_json:
            typer.echo(f"{answer['kind']:<20} {answer['score']:.2f}  {image.name}")
    if as_json:
        typer.echo(json.dumps(answers, indent=1))
    if has_failed:
        raise typer.Exit(EXIT_SOME_FAILED)
