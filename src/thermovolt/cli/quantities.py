"""Numbers that an option may give with a unit, as in `68F` or `10mph`."""

from typing import overload

from thermovolt.records.errors import InputError

_UNIT_SIGNS = "CFK℃℉"


@overload
def quantity(option: str, typed: str, like: str) -> float: ...
@overload
def quantity(option: str, typed: str | None, like: str) -> float | None: ...
def quantity(option: str, typed: str | None, like: str) -> float | None:
    """In the unit of the context sheet's field that it is `like`, which is also the unit of a bare number."""
    if typed is None:
        return None
    from thermovolt.context.values import read_quantity

    try:
        field, value = read_quantity(typed, like, sheet_mark=None if "," in typed else ".")
    except ValueError as error:
        raise InputError(f"{option} cannot be {typed[:50]}: it {error}") from None
    if field != like:
        raise InputError(f"{option} is a share of the rating; give currents in a context sheet")
    return value


def air_temperature_c(option: str, typed: str | None, shows_fahrenheit: bool) -> float | None:
    """A bare number is Celsius, and is refused beside results in Fahrenheit."""
    celsius = quantity(option, typed, "ambient_c")
    if shows_fahrenheit and typed:
        _demand_unit(option, typed)
    return celsius


def _demand_unit(option: str, typed: str) -> None:
    if not any(letter in typed.upper() for letter in _UNIT_SIGNS):
        raise InputError(f"{option} {typed} could be in either unit; write {typed}F or {typed}C")


def range_c(option: str, typed: tuple[str, str] | None, shows_fahrenheit: bool) -> tuple[float, float] | None:
    """A unit after the second number alone holds for both."""
    if typed is None:
        return None
    low, high = typed
    if low.strip()[-1:].isdigit():
        low += high.lstrip("+-0123456789., ")
    low_c, high_c = quantity(option, low, "ambient_c"), quantity(option, high, "ambient_c")
    if shows_fahrenheit:
        _demand_unit(option, " ".join(typed))
    if not low_c < high_c:
        raise InputError(f"{option} must be LOW then HIGH")
    return low_c, high_c
