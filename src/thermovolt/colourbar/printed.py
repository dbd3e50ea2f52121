"""What the text on a picture says: its unit, its maker, and the readings of its spot meters and boxes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from thermovolt.colourbar.boxes import Box
from thermovolt.colourbar.ocr import Text
from thermovolt.records.read_options import Unit

ReadingKind = Literal["spot", "max", "min", "mean"]

NUMBER = r"(?P<sign>-\s?)?(?P<digits>\d{1,4}(?:[.,]\d{1,2})?)"
UNIT = r"(?:[\s°o]*(?P<unit>[CFKc])|\s*°)?"

_LEGIBLE = 0.5
_SURE = 0.8
_MARGIN_FRACTION = 0.14
_READING = re.compile(rf"(?P<name>.*?)[\s:=~]*(?<![\d.,]){NUMBER}{UNIT}\W*")
_UNIT_ALONE = re.compile(r"[(\[]?(?:[°oaO0'*]+\s?([CFcf])|([CF]))[)\]]?")
_UNIT_IN_TEXT = re.compile(r"(?:°\s?|\d\s?o?)([CF])(?![A-Za-z\d])")
_FAHRENHEIT_HINT = re.compile(r"(?i:\d:\d\d\s?[AP]M|^\W?F\W?$)|^\w\s?F$")
"""A small degree sign is read as all sorts of letters."""
_NAMES: dict[ReadingKind, re.Pattern[str]] = {
    "max": re.compile(r"(ma(x|ks)|最高温?度?|最大)\W*$", re.IGNORECASE),
    "min": re.compile(r"(min|最低温?度?|最小)\W*$", re.IGNORECASE),
    "mean": re.compile(r"(a[uv][gq]|average|mean|平均温?度?)\W*$", re.IGNORECASE),
    "spot": re.compile(r"(spot|sp\d|punkt|punto|point|cen(ter|tre)?|中心温?度?)\W*$", re.IGNORECASE),
}


@dataclass(frozen=True)
class Reading:
    kind: ReadingKind
    value: float
    """In the picture's unit."""
    box: Box


def value_of(match: re.Match[str]) -> float:
    return (-1 if match["sign"] else 1) * float(match["digits"].replace(",", "."))


def in_middle(box: Box, shape: tuple[int, ...]) -> bool:
    """Whether text stands in the scene, away from the rim where cameras put their panels."""
    return (
        box.overlap(Box(0, 0, shape[1], shape[0]).grown(-_MARGIN_FRACTION * shape[1], -_MARGIN_FRACTION * shape[0]))
        > 0.6
    )


def units_in(texts: Sequence[Text]) -> set[Unit]:
    """The units that the picture names. One that stands by itself is the display's, and overrules the others."""
    alone = [
        match[1] or match[2]
        for text in texts
        if (match := _UNIT_ALONE.fullmatch(text.string)) and (match[1] or text.confidence > _LEGIBLE)
    ]
    letters = alone or [match[1] for text in texts for match in _UNIT_IN_TEXT.finditer(text.string)]
    return {"F" if letter in "Ff" else "C" for letter in letters}


def hints_at_fahrenheit(texts: Sequence[Text]) -> bool:
    """A twelve-hour clock, as in the United States, or a blurred mark that may be an F."""
    return any(_FAHRENHEIT_HINT.search(text.string) for text in texts)


def shows_flir_logo(texts: Sequence[Text]) -> bool:
    return any("FLIR" in text.string.upper() for text in texts)


def readings_in(texts: Sequence[Text], *, need_decimals: bool) -> Iterator[Reading]:
    """Numbers named as a spot, maximum, minimum or mean. One with a unit and no name is a spot meter's."""
    for text in texts:
        match = _READING.fullmatch(text.string)
        if not match or min(text.certainties[slice(*match.span("digits"))]) < _SURE:
            continue
        if need_decimals and match["digits"].isdigit() and not match["unit"]:
            continue  # It was cut short, or lost its point.
        name = match["name"] or _name_before(text, texts)
        kind = next((kind for kind, pattern in _NAMES.items() if pattern.search(name)), None)
        if kind is None and len(name) < 2 and (match["unit"] or _unit_follows(text, texts)):
            kind = "spot"
        if kind:
            yield Reading(kind, value_of(match), text.box)


def _name_before(number: Text, texts: Sequence[Text]) -> str:
    before = [text for text in _on_line_of(number, texts) if text.box.centre[0] < number.box.left]
    return max(before, key=lambda text: text.box.right).string if before else ""


def _unit_follows(number: Text, texts: Sequence[Text]) -> bool:
    return any(_UNIT_ALONE.fullmatch(text.string) for text in _on_line_of(number, texts))


def _on_line_of(line: Text, texts: Sequence[Text]) -> list[Text]:
    return [
        text
        for text in texts
        if line.box.gaps(text.box)[0] < 5 * line.box.height
        and -line.box.gaps(text.box)[1] > min(line.box.height, text.box.height) / 2
    ]
