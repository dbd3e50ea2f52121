"""The command tree that the modules of `commands` register with."""

import gc
import io
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from thermovolt.records.errors import InputError

EXIT_SOME_FAILED = 1
EXIT_WRONG_CALL = 2
EXIT_INTERRUPTED = 130

_OBJECTS_PER_COLLECTION = 10_000
"""At Python's own threshold, the points of one image's outlines are enough to start a collection."""
_ORDER_OF_USE = (
    *("demo", "inspect", "serve", "report", "context", "site", "watch"),
    *("info", "temperature", "identify", "stats"),
    *("labels", "train", "evaluate", "export", "schema"),
)


class _Commands(TyperGroup):
    """Lists commands in their order of use, and reports what the user can put right without a traceback."""

    def list_commands(self, ctx: Any) -> list[str]:
        return sorted(self.commands, key=_ORDER_OF_USE.index)

    def main(self, *arguments: Any, **options: Any) -> Any:
        # Redirected output on Windows has a legacy encoding, which lacks most of the world's letters.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        gc.set_threshold(_OBJECTS_PER_COLLECTION)
        return super().main(*arguments, **options)

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            message, status = str(error), EXIT_WRONG_CALL
        except BrokenPipeError:
            raise
        except OSError as error:
            message, status = str(error), EXIT_SOME_FAILED
        except ModuleNotFoundError as error:
            message = f"this command needs {error.name}, from the extra 'web', 'mqtt', 'cluster' or 'train'"
            status = EXIT_WRONG_CALL
        typer.echo(f"Error: {message}", err=True)
        raise typer.Exit(status)


app = typer.Typer(
    cls=_Commands,
    help="Thermal inspection of high-voltage equipment.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
train = typer.Typer(help="Train a model on your own images.", no_args_is_help=True)
evaluate = typer.Typer(help="Measure a model against labelled images.", no_args_is_help=True)
site = typer.Typer(help="Teach a site its views, and follow its defects.", no_args_is_help=True)
app.add_typer(site, name="site")
app.add_typer(train, name="train")
app.add_typer(evaluate, name="evaluate")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"thermovolt {version('thermovolt')}")
        raise typer.Exit


@app.callback()
def _options(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    pass
