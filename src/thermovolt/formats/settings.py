"""The scene parameters that a file stores, and whether they can be believed."""

from collections.abc import Iterator
from typing import NamedTuple

from pydantic import ValidationError

from thermovolt.formats.temperatures import ZERO_C_IN_K, with_doubt
from thermovolt.messages import Message, message
from thermovolt.records.errors import ReadError
from thermovolt.records.thermogram import Capture, SceneParameters


class Setting(NamedTuple):
    name: str
    unit: str
    option: str
    believable: tuple[float, float]
    """Outside this, a value is a slip, such as kelvin typed as Celsius, or leaves too little signal to measure."""


SETTINGS = {
    "emissivity": Setting(message("emissivity"), "", "--emissivity", (0.1, 1)),
    "distance_m": Setting(message("distance"), " m", "--distance", (0, 1000)),
    "reflected_c": Setting(message("reflected temperature"), " °C", "--reflected", (-80, 100)),
    "air_c": Setting(message("air temperature"), " °C", "--air", (-60, 70)),
    "humidity_pct": Setting(message("humidity"), " %", "--humidity", (0, 100)),
    "window_transmission": Setting(message("window transmission"), "", "--window-transmission", (0.1, 1)),
    "window_c": Setting(message("window temperature"), " °C", "--window-temperature", (-60, 100)),
}
OF_THE_AIR = ("distance_m", "air_c", "humidity_pct")
OF_THE_WINDOW = ("window_transmission", "window_c")

_STORED_DECIMALS = 4
"""Drops the noise that a 32-bit float adds to a typed value."""
_UNSET = (0, -ZERO_C_IN_K)
_WEIGHTY = ("emissivity", "reflected_c", "air_c")


def stated_scene(**values: float | None) -> SceneParameters:
    """Scene parameters without those that are impossible."""
    rounded = {name: round(value, _STORED_DECIMALS) for name, value in values.items() if value is not None}
    try:
        return SceneParameters(**rounded)
    except ValidationError as error:
        impossible = {problem["loc"][0] for problem in error.errors()}
        return SceneParameters(**{name: value for name, value in rounded.items() if name not in impossible})


def with_settings(capture: Capture, **values: float | None) -> Capture:
    """For finished temperatures, which the camera computed with these values even if they are impossible."""
    scene = stated_scene(**values)
    for field in _WEIGHTY:
        value = values.get(field)
        if value is not None and value not in _UNSET and abs(value) > 0 and getattr(scene, field) is None:
            capture = with_doubt(capture, _unbelievable(field, value, message("correct it in the camera and retake")))
    return capture.model_copy(update={"scene": scene})


def required(scene: SceneParameters, *fields: str) -> list[float]:
    """The parameters that a recipe cannot do without."""
    values = [getattr(scene, field) for field in fields]
    if None in values:
        setting = SETTINGS[fields[values.index(None)]]
        raise ReadError(
            _naming_option(
                message("the file states an impossible {setting}; give the right one", setting=setting.name), setting
            )
        )
    return values


def doubts_about(scene: SceneParameters) -> Iterator[str]:
    """A black body reflects nothing, and where there is no window it emits nothing."""
    is_idle = {"reflected_c": scene.emissivity == 1, "window_c": scene.window_transmission in (None, 1)}
    for field, setting in SETTINGS.items():
        value, (low, high) = getattr(scene, field), setting.believable
        if value is not None and not low <= value <= high and not is_idle.get(field):
            remedy = message("give the right one, or retake")
            yield _unbelievable(field, value, _naming_option(remedy, setting))


def _unbelievable(field: str, value: float, remedy: str) -> str:
    setting = SETTINGS[field]
    return message(
        "The {setting} is set to {value:.4g}{unit}, so the temperatures cannot be trusted; {remedy}.",
        setting=setting.name,
        value=value,
        unit=setting.unit,
        remedy=remedy,
    )


def _naming_option(words: Message, setting: Setting) -> str:
    return words.at_terminal(f"right one with {setting.option}", instead_of="right one")
