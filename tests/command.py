from typer.testing import CliRunner

from thermovolt.cli.main import app


def run_command(*arguments):
    """Run `thermovolt ARGUMENTS...` in this process."""
    return CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)
