"""The little SVG that the figures need."""

import base64
from collections.abc import Iterable
from html import escape
from unicodedata import east_asian_width

from thermovolt.records.base import Point
from thermovolt.report.theme import CHINESE_FONTS, FONTS, INK

_NICE_STEPS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500)


def element(name: str, *children: str, **attributes: str | float) -> str:
    """An underscore in an attribute's name stands for a hyphen."""
    listed = "".join(
        f" {key.replace('_', '-')}='{value if isinstance(value, str) else round(value, 2)}'"
        for key, value in attributes.items()
    )
    return f"<{name}{listed}>{''.join(children)}</{name}>"


def drawing(width: int, height: int, *children: str) -> str:
    return element(
        "svg",
        *children,
        xmlns="http://www.w3.org/2000/svg",
        width=width,
        height=height,
        viewBox=f"0 0 {width} {height}",
        font_family=", ".join((*FONTS, *CHINESE_FONTS, "sans-serif")),
    )


def text(words: str, x: float, y: float, size: float, fill: str = INK, **attributes: str | float) -> str:
    """Text whose middle lies at height `y`."""
    return element("text", escape(words), x=x, y=y + 0.35 * size, font_size=size, fill=fill, **attributes)


def text_width(words: str, size: float) -> float:
    """An estimate, since the font is the reader's."""
    return size * sum(1 if east_asian_width(character) in "WF" else 0.56 for character in words)


def jpeg(content: bytes, x: float, y: float, width: float, height: float) -> str:
    address = f"data:image/jpeg;base64,{base64.b64encode(content).decode()}"
    return element("image", href=address, x=x, y=y, width=width, height=height, preserveAspectRatio="none")


def path(points: Iterable[Point], *, closed: bool = False) -> str:
    return "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in points) + "Z" * closed


def ticks(low: float, high: float, most_steps: int) -> list[float]:
    """A few round values from `low` to `high`."""
    step = next((step for step in _NICE_STEPS if (high - low) / step <= most_steps), (high - low) / most_steps)
    return [round(index * step, 1) for index in range(-int(-low // step), int(high // step) + 1)]
