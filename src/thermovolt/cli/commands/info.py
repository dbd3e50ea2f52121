"""`thermovolt info`: what a file holds."""

from thermovolt.cli.app import app
from thermovolt.cli.each_file import AsJson, Files, print_each
from thermovolt.cli.groups import with_option_groups
from thermovolt.cli.read_options import ReadingOptions


@app.command()
@with_option_groups
def info(files: Files, reading: ReadingOptions, as_json: AsJson = False) -> None:
    """Show a file's temperatures, camera, settings and marks."""
    from thermovolt.cli.info_sheet import first_frame, info_json, info_sheet

    options = reading.checked()
    describe = info_json if as_json else info_sheet
    print_each(files, lambda file: describe(file, first_frame(file, options)))
