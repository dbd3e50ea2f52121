"""The command tree that the modules of `commands` register with."""

from typing import Any

import typer
from typer.core import TyperGroup

from thermovolt.records.errors import InputError

EXIT_SOME_FAILED = 1
EXIT_WRONG_CALL = 2


class _PlainErrors(TyperGroup):
    """Reports what the user can put right in one line, without a traceback."""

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
            message = f"this command needs {error.name}, from the extra 'web', 'cluster' or 'train'; see the README"
            status = EXIT_WRONG_CALL
        typer.echo(f"Error: {message}", err=True)
        raise typer.Exit(status)


app = typer.Typer(
    cls=_PlainErrors,
    help="Thermal inspection of high-voltage equipment.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
train = typer.Typer(help="Train a model on your own images.", no_args_is_help=True)
evaluate = typer.Typer(help="Measure a model against labelled images.", no_args_is_help=True)
app.add_typer(train, name="train")
app.add_typer(evaluate, name="evaluate")
