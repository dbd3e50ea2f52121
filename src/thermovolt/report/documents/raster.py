"""Figures as pictures, for programs that cannot be relied on to show SVG."""

import base64
import io

import typst
from lxml import etree
from PIL import Image

from thermovolt.report.content.blocks import Figure

_PAGE = b"#set page(width: auto, height: auto, margin: 0pt, fill: none)\n#image(bytes(sys.inputs.svg))"
_ONE_PIXEL_PER_UNIT_PPI = 96
_QUALITY = 88


def rasterised(figure: Figure, fonts: typst.Fonts) -> bytes:
    """A PNG of a chart, or a JPEG of a framed picture.

    Typst takes five times as long over a picture as over all that is drawn on it, so it is given only the drawing.
    """
    drawing = etree.fromstring(figure.svg, etree.XMLParser(huge_tree=True))
    picture = drawing.find("{*}g/{*}image")
    if picture is None:
        return _drawn(figure.svg, fonts)
    frame, backing = picture.getparent(), picture.getprevious()
    jpeg = base64.b64decode(picture.get("href").partition(",")[2])
    left, top, width, height = (round(float(picture.get(name))) for name in ("x", "y", "width", "height"))
    frame.remove(picture)
    frame.remove(backing)
    is_drawn_on = len(frame) or frame.getnext() is not None
    if not is_drawn_on and (left, top, width, height) == (0, 0, figure.width, figure.height):
        return jpeg
    framed = Image.new("RGB", (int(backing.get("width")), int(backing.get("height"))), backing.get("fill"))
    framed.paste(Image.open(io.BytesIO(jpeg)).resize((width or 1, height or 1), Image.Resampling.BILINEAR), (left, top))
    whole = Image.new("RGB", (figure.width, figure.height), "white")
    whole.paste(framed)
    if is_drawn_on:
        overlay = Image.open(io.BytesIO(_drawn(etree.tostring(drawing, encoding="unicode"), fonts)))
        whole.paste(overlay, mask=overlay)
    whole.save(encoded := io.BytesIO(), "JPEG", quality=_QUALITY)
    return encoded.getvalue()


def _drawn(svg: str, fonts: typst.Fonts) -> bytes:
    return typst.compile(_PAGE, font_paths=fonts, format="png", ppi=_ONE_PIXEL_PER_UNIT_PPI, sys_inputs={"svg": svg})
