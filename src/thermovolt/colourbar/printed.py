"""What the text on a picture says: its unit, its maker, and the readings of its spot meters and boxes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from thermovolt.colourbar.boxes import Box
from thermovolt.colourbar.ocr import Text
from thermovolt.records.base import Point
from thermovolt.records.read_options import Unit

ReadingKind = Literal["spot", "max", "min", "mean"]

NUMBER = r"(?P<sign>-\s?)?(?P<digits>\d{1,4}(?:[.,]\d{1,2})?)"
UNIT = r"(?:[\s°o]*(?P<unit>[CFKc])|\s*°)?"

_LEGIBLE = 0.5
_SURE = 0.8
_LONGEST_READING = 18
_MARGIN_FRACTION = 0.14
_MAX_TAG_GAP = 1.3
"""From a crosshair's centre to its reading, in line heights."""
_READING = re.compile(rf"(?P<name>.*?)[\s:=~?]*(?<![\d.,]){NUMBER}{UNIT}(?:[\s°oO?]+[CF])?\W*")
_UNIT_ALONE = re.compile(r"[(\[?]?(?:[°oaO0'*]+\s?([CFcf])|([CF]))[)\]?]?")
_NO_SCENE_TEMPERATURE = re.compile(r"dif|delta|\bdt|ref|atm|amb|sp\d\W+sp\d| 0[.,]\d\d$", re.IGNORECASE)
"""Differences, and settings: reflected and air temperatures, and an emissivity."""
_UNIT_IN_TEXT = re.compile(r"(?:°\s?|\d\s?o?)([CF])(?![A-Za-z\d])")
_MAY_BE_READING = re.compile(r"(.{0,8}\D)?(?P<digits>[1-9]\d{0,2}[.,]\d\d?)\D{0,3}")
_FLIR = re.compile(r"[FPRE]LIR|FL.R")
_MAY_NAME_UNIT = re.compile(r"^.?[^\d.,-].?$|^\W?\w\W?$|°|\d\W?[CFEP]$")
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
    text: Text
    crosshair: Point | None = None
    """The one that it is printed beside."""

    @property
    def box(self) -> Box:
        return self.text.box


def value_of(match: re.Match[str]) -> float:
    return (-1 if match["sign"] else 1) * float(match["digits"].replace(",", "."))


def in_middle(box: Box, shape: tuple[int, ...]) -> bool:
    """Whether text stands in the scene, away from the rim where cameras put their panels."""
    return (
        box.overlap(Box(0, 0, shape[1], shape[0]).grown(-_MARGIN_FRACTION * shape[1], -_MARGIN_FRACTION * shape[0]))
        > 0.6
    )


def units_in(texts: Sequence[Text]) -> set[Unit]:
    """The units that the picture names legibly.

    One that stands by itself is the display's, and overrules the others. A bare letter counts only as a last resort.
    """
    alone = [(text, match) for text in texts if (match := _UNIT_ALONE.fullmatch(text.string))]
    within = [(text, match) for text in texts for match in _UNIT_IN_TEXT.finditer(text.string)]
    for found, group, least in ((alone, 1, _LEGIBLE), (within, 1, _SURE), (alone, 2, _SURE)):
        letters = [
            match[group] for text, match in found if match[group] and text.certainties[match.start(group)] > least
        ]
        if letters:
            return {"F" if letter in "Ff" else "C" for letter in letters}
    return set()


def plainly_names_celsius(texts: Sequence[Text]) -> bool:
    """Whether skimming leaves no doubt, so that no line needs to be read with care for its unit."""
    plain = [
        text for text in texts if (at := text.string.find("°C")) >= 0 and min(text.certainties[at : at + 2]) > _SURE
    ]
    return units_in(texts) == {"C"} and any(np.median(text.certainties) > _SURE for text in plain)


def may_name_unit(text: Text) -> bool:
    """Whether a skimmed line is worth reading with care for a unit: it is a short word, or ends like a temperature."""
    return len(text.string) <= _LONGEST_READING and bool(_MAY_NAME_UNIT.search(text.string))


def hints_at_fahrenheit(texts: Sequence[Text]) -> bool:
    """A twelve-hour clock, as in the United States, or a blurred mark that may be an F."""
    return any(_FAHRENHEIT_HINT.search(text.string) for text in texts)


def shows_flir_logo(texts: Sequence[Text]) -> bool:
    return any(_FLIR.search(text.string.upper()) for text in texts)


def readings_in(
    texts: Sequence[Text], crosshairs: Sequence[Point], shape: tuple[int, ...], *, need_decimals: bool
) -> Iterator[Reading]:
    """Numbers named as a spot, maximum, minimum or mean. One with no name is a spot's, by its unit or its crosshair."""
    for text in texts:
        match = _READING.fullmatch(text.string)
        if not match or _least(text, match) < _SURE:
            continue
        if need_decimals and match["digits"].isdigit() and not match["unit"]:
            continue  # It was cut short, or lost its point.
        before = None if match["name"] else _text_before(text, texts)
        name = before.string if before else match["name"]
        kind = next((kind for kind, pattern in _NAMES.items() if pattern.search(name)), None)
        # At the rim, a crosshair beside a reading is its icon.
        crosshair = crosshair_beside(text.box, crosshairs) if in_middle(text.box, shape) else None
        unnamed = len(name) < 2 or (before and text.box.gaps(before.box)[0] > _MAX_TAG_GAP * text.box.height)
        if (
            kind is None
            and unnamed
            and ((crosshair and not match["digits"].isdigit()) or match["unit"] or _unit_follows(text, texts))
        ):
            kind = "spot"
        if kind and not _NO_SCENE_TEMPERATURE.search(f"{name} {match['digits']}"):
            yield Reading(kind, value_of(match), text, crosshair if kind == "spot" else None)


def is_unclear_reading(text: Text) -> bool:
    """Whether a skimmed line may be a temperature whose digits or name skimming could not make out."""
    match = _MAY_BE_READING.fullmatch(text.string)
    return bool(match and ("??" in text.string or text.confidence < _LEGIBLE or _least(text, match) < _SURE))


def _least(text: Text, match: re.Match[str]) -> float:
    """The certainty of a number's least certain character."""
    return min(text.certainties[slice(*match.span("digits"))])


def crosshair_beside(line: Box, crosshairs: Sequence[Point]) -> Point | None:
    near = line.grown(*[_MAX_TAG_GAP * line.height] * 2)
    beside = [(x, y) for x, y in crosshairs if near.left < x < near.right and near.top < y < near.bottom]
    return min(beside, key=lambda point: max(line.gaps(Box(*map(round, point * 2)))), default=None)


def _text_before(number: Text, texts: Sequence[Text]) -> Text | None:
    before = [text for text in _on_line_of(number, texts) if text.box.centre[0] < number.box.left]
    return max(before, key=lambda text: text.box.right, default=None)


def _unit_follows(number: Text, texts: Sequence[Text]) -> bool:
    return any(_UNIT_ALONE.fullmatch(text.string) for text in _on_line_of(number, texts))


def _on_line_of(line: Text, texts: Sequence[Text]) -> list[Text]:
    return [
        text
        for text in texts
        if line.box.gaps(text.box)[0] < 5 * line.box.height
        and -line.box.gaps(text.box)[1] > min(line.box.height, text.box.height) / 2
    ]
