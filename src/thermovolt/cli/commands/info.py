"""`thermovolt info`: what a file holds."""

from thermovolt.cli import read_options as reading
from thermovolt.cli.app import app
from thermovolt.cli.each_file import AsJson, Files, print_each


@app.command()
def info(
    files: Files,
    as_json: AsJson = False,
    emissivity: reading.Emissivity = None,
    distance: reading.Distance = None,
    reflected: reading.Reflected = None,
    air: reading.Air = None,
    humidity: reading.Humidity = None,
    input_unit: reading.InputUnit = None,
    kelvin_per_count: reading.KelvinPerCount = None,
    scale: reading.Scale = None,
) -> None:
    """Show a file's temperatures, camera, settings and marks."""
    from thermovolt.cli.info_sheet import info_json, info_sheet
    from thermovolt.reading import read

    options = reading.build_read_options(
        emissivity=emissivity,
        distance=distance,
        reflected=reflected,
        air=air,
        humidity=humidity,
        input_unit=input_unit,
        kelvin_per_count=kelvin_per_count,
        scale=scale,
    )
    describe = info_json if as_json else info_sheet
    print_each(files, lambda file: describe(file, read(file, options)))
