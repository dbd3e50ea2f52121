"""What `temperature` prints about a file."""

import json
from pathlib import Path

from thermovolt.cli.each_file import BOUNDS
from thermovolt.equipment.statistics import Extreme, Features
from thermovolt.languages import Language
from thermovolt.records.thermogram import Thermogram


def features_json(file: Path, thermogram: Thermogram, features: dict[str, Features | None]) -> str:
    facts = {"file": str(file), "source": thermogram.source, "scale_c": thermogram.scale_c}
    parts = {name: found and found.model_dump() for name, found in features.items()}
    return json.dumps({**facts, **parts, "notes": thermogram.capture.notes})


def features_sheet(file: Path, thermogram: Thermogram, features: dict[str, Features | None], fahrenheit: bool) -> str:
    lines = [f"{file} ({thermogram.source.replace('_', ' ')})"]
    for name, found in features.items():
        lines.append(f"  {name:<11}{_describe(found, fahrenheit) if found else 'not measured'}")
    return "\n".join([*lines, *(f"  note       {note}" for note in thermogram.capture.notes)])


def _describe(features: Features, fahrenheit: bool) -> str:
    def extreme(found: Extreme) -> str:
        bound = BOUNDS[found.bound]
        return (
            f"{bound}{_degrees(found.celsius, 0 if bound else found.uncertainty_k, fahrenheit)}at {found.x}, {found.y}"
        )

    if features.pixels == 1:
        return extreme(features.maximum)
    mean = _degrees(features.mean_c, features.mean_uncertainty_k, fahrenheit).strip()
    return f"max {extreme(features.maximum)}; min {extreme(features.minimum)}" + (mean and f"; mean {mean}")


def _degrees(celsius: float | None, uncertainty_k: float, fahrenheit: bool) -> str:
    if celsius is None:
        return ""
    units = Language(fahrenheit=fahrenheit)
    error = f" ± {units.from_kelvin(uncertainty_k):.1f}" if round(uncertainty_k, 1) else ""
    return f"{units.from_celsius(celsius):.1f}{error} {units.temperature_symbol} "
