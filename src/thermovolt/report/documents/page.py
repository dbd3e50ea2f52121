"""`report.html`: one file that needs no network and runs no script, written as it is produced."""

import base64
import re
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from thermovolt.report.content.sections import build_report
from thermovolt.report.content.survey import Survey
from thermovolt.report.theme import CHINESE_FONTS, COLOURS, FONTS, TONES
from thermovolt.report.wording import plain

_QUANTITY = re.compile(r"(?:[≈≥≤±] )?[−+]?\d[\d.,]{0,12} (?:°[CF]|K|%|kV|m/s|m)(?![A-Za-z])")


def write_html(survey: Survey, path: Path) -> None:
    environment = Environment(
        loader=PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: plain(value) if type(value) is str else value,
    )
    environment.filters |= {"base64": _base64, "svg_address": _svg_address, "kind": lambda block: type(block).__name__}
    environment.filters["unbroken"] = _unbroken
    chunks = environment.get_template("report.html").generate(
        report=build_report(survey), colours=COLOURS, tones=TONES, fonts=FONTS + CHINESE_FONTS
    )
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(chunks)


def _unbroken(text: str) -> Markup:
    """No line ends between a figure and its unit."""
    return Markup(_QUANTITY.sub(r"<span class=whole>\g<0></span>", str(escape(plain(text)))))


def _base64(content: bytes) -> Markup:
    return Markup(base64.b64encode(content).decode())


def _svg_address(svg: str) -> Markup:
    """Only four characters need escaping here; base64 would add a third to pictures that are base64 already."""
    for character in '%#"&':
        svg = svg.replace(character, f"%{ord(character):02X}")
    return Markup(f"data:image/svg+xml;charset=utf-8,{svg}")
