"""Figures as pictures, for programs that cannot be relied on to show SVG."""

import base64
import io

import cv2
import numpy as np
import typst
from lxml import etree
from PIL import Image

from thermovolt.report.content.blocks import Figure

_PAGE = b"#set page(width: auto, height: auto, margin: 0pt, fill: none)\n#image(bytes(sys.inputs.svg))"
_ONE_PIXEL_PER_UNIT_PPI = 96
_QUALITY = 88


def rasterised(figure: Figure, fonts: typst.Fonts) -> bytes:
    """A PNG of a chart, or a JPEG of a framed picture.

    Typst takes four times as long over a picture as over all that is drawn on it, so it is given only the drawing.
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
    whole = Image.new("RGB", (figure.width, figure.height), "white")
    right, bottom = int(backing.get("width")), int(backing.get("height"))
    whole.paste(backing.get("fill"), (0, 0, right, bottom))
    _paste_within(whole, jpeg, (left, top, width, height), right, bottom)
    if is_drawn_on:
        png = np.frombuffer(_drawn(etree.tostring(drawing, encoding="unicode"), fonts), np.uint8)
        # Pillow takes half as long again to decode it.
        overlay = Image.fromarray(
            cv2.cvtColor(np.asarray(cv2.imdecode(png, cv2.IMREAD_UNCHANGED)), cv2.COLOR_BGRA2RGBA)
        )
        whole.paste(overlay, mask=overlay)
    whole.save(encoded := io.BytesIO(), "JPEG", quality=_QUALITY)
    return encoded.getvalue()


def _paste_within(whole: Image.Image, jpeg: bytes, place: tuple[int, int, int, int], right: int, bottom: int) -> None:
    """`place` is left, top, width and height. Only what the frame shows is scaled, since a close-up is far larger."""
    left, top, width, height = place
    source = np.asarray(Image.open(io.BytesIO(jpeg)).convert("RGB"))
    across, down = width / source.shape[1], height / source.shape[0]
    transform = np.array([[across, 0, min(left, 0) + (across - 1) / 2], [0, down, min(top, 0) + (down - 1) / 2]])
    corner = max(left, 0), max(top, 0)
    size = max(1, min(left + width, right) - corner[0]), max(1, min(top + height, bottom) - corner[1])
    whole.paste(Image.fromarray(cv2.warpAffine(source, transform, size, borderMode=cv2.BORDER_REPLICATE)), corner)


def _drawn(svg: str, fonts: typst.Fonts) -> bytes:
    return typst.compile(_PAGE, font_paths=fonts, format="png", ppi=_ONE_PIXEL_PER_UNIT_PPI, sys_inputs={"svg": svg})
