"""Which pixels of a picture show the scene, and which show what the camera drew over it."""

from collections.abc import Sequence

import cv2
import numpy as np

from thermovolt.colourbar.boxes import Box
from thermovolt.colourbar.colours import ON_PALETTE, Inversion, local_range
from thermovolt.colourbar.legend import Legend
from thermovolt.colourbar.markers import Markers, find_markers
from thermovolt.colourbar.ocr import Text
from thermovolt.colourbar.page import Page
from thermovolt.colourbar.printed import in_middle, units_in
from thermovolt.colourbar.scene import find_scene
from thermovolt.colourbar.strokes import HARD_EDGE, WHITE, grown, opened, standing_out, stroke_px
from thermovolt.records.base import ByteArray, Mask

_MIN_INK_PIXELS = 30
_LEGIBLE = 0.8
_BAR_FRAME_FRACTION = 1 / 130
_LOGO_ASPECT = 4.2
_CORNER_FRACTIONS = (0.25, 0.12)
_CROWDED_SHARE = 0.3
_MAX_ETCHED_HUE_RANGE = 22
_MIN_ETCHED_STROKES = 2


def find_measured(page: Page, legend: Legend, inversion: Inversion) -> tuple[Mask, Markers]:
    """The pixels whose colours are measurements, and the markers among the rest."""
    written = _written(page.texts if legend.bar or _may_hold_text(inversion) else (), inversion)
    if legend.bar:
        frame = 2 + _BAR_FRAME_FRACTION * max(written.shape)
        labels = legend.scale.labels if legend.scale else ()
        for box in (legend.bar.box.grown(frame, frame), *(label.box for label in labels)):
            written[box.window] = True
    scene = np.zeros_like(written)
    scene[
        find_scene(page.rgb, inversion, written, legend.bar.box if legend.bar else None, grey=legend.key.is_grey).window
    ] = True
    markers = find_markers(inversion, written | ~scene)
    return scene & ~(written | markers.mask | _among_foreign(inversion) | _etched(page.rgb, inversion)), markers


def _may_hold_text(inversion: Inversion) -> bool:
    """A quick test for fine detail that is harder or whiter than a thermal lens and a palette would make it."""
    luma = inversion.luma
    hard_white = (luma > WHITE) & (local_range(luma, 3) > HARD_EDGE) & (inversion.misfit > ON_PALETTE)
    ink = inversion.foreign | hard_white | (luma > WHITE) & ~inversion.colourful & ~opened(luma > WHITE // 2, 7, 7)
    return bool(np.count_nonzero(ink) > _MIN_INK_PIXELS)


def _written(texts: Sequence[Text], inversion: Inversion) -> Mask:
    """Clear text at the rim goes with its panel. Of other text only the ink goes, lest it hide a hot spot."""
    written = np.zeros(inversion.luma.shape, np.bool_)
    legible = [text for text in texts if _is_legible(text)]
    # A row of sheds can look like a line of text, so illegible lines count only at the rim of a picture with text.
    for text in texts if legible else ():
        height, at_rim = text.box.height, not in_middle(text.box, written.shape)
        if "FLIR" in text.string:
            emblem = text.box._replace(left=min(text.box.left, text.box.right - round(_LOGO_ASPECT * height)))
            written[emblem.grown(0.3 * height, 0.25 * height).window] = True
        elif at_rim and text in legible:
            written[text.box.grown(0.3 * height, 0.1 * height).window] = True
        elif text in legible or (at_rim and height < 2 * max(other.box.height for other in legible)):
            window = text.box.grown(0.2 * height, 0).window
            luma, size = inversion.luma[window], max(height // 3, 5) | 1
            strokes = standing_out(luma, size, size) | standing_out(~luma, size, size)
            written[window] |= grown(strokes | (inversion.misfit[window] > ON_PALETTE), 3)
    if legible:
        for corner in _corners(written.shape):
            written[corner.window] |= _icons(inversion, corner)
    return written


def _is_legible(text: Text) -> bool:
    return bool(units_in([text]) or (sum(map(str.isalnum, text.string)) > 1 and np.median(text.certainties) > _LEGIBLE))


def _corners(shape: tuple[int, ...]) -> list[Box]:
    width, height = round(_CORNER_FRACTIONS[0] * shape[1]), round(_CORNER_FRACTIONS[1] * shape[0])
    return [Box(x, y, x + width, y + height) for x in (0, shape[1] - width) for y in (0, shape[0] - height)]


def _icons(inversion: Inversion, corner: Box) -> Mask:
    """White shapes with hard edges, such as a battery or a logo that is not text."""
    luma, size = inversion.luma[corner.window], 2 * stroke_px(inversion.luma) + 1
    white = (luma > WHITE) & (~inversion.colourful[corner.window] | (inversion.misfit[corner.window] > ON_PALETTE))
    hard = white & (local_range(luma, 3) > 0.6 * HARD_EDGE)
    return grown(white & grown(hard, size), 5)


def _among_foreign(inversion: Inversion) -> Mask:
    """Foreign colours with their fringes, and the greys in their midst, as where a photo is blended in."""
    size = max(max(inversion.foreign.shape) // 30, 5)
    crowded = cv2.blur(inversion.foreign * np.uint8(255), (size, size)) > 255 * _CROWDED_SHARE
    fringe = grown(opened(inversion.foreign, 3, 3), 7) & (inversion.misfit > ON_PALETTE)
    return inversion.foreign | fringe | crowded & ~inversion.colourful


def _etched(rgb: ByteArray, inversion: Inversion) -> Mask:
    """The photo's edges, which some cameras etch in: lines that are bright but keep the hue of what they cross.

    A warm wire changes the hue as well. Only lines count, so a small hot spot whose hue JPEG has lost is safe.
    """
    size = stroke_px(inversion.luma)
    bright = standing_out(inversion.luma, size, size) & (inversion.misfit > ON_PALETTE)
    hue_ranges = local_range(np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2YCrCb)), size)
    bright &= np.maximum(hue_ranges[..., 1], hue_ranges[..., 2]) < _MAX_ETCHED_HUE_RANGE
    contours, _ = cv2.findContours(grown(bright, 3).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    lines = [contour for contour in contours if max(cv2.boundingRect(contour)[2:]) > _MIN_ETCHED_STROKES * size]
    along_lines = cv2.drawContours(np.zeros_like(inversion.luma), lines, -1, (1,), size).view(np.bool_)
    return along_lines & grown(bright, size) & (inversion.misfit > ON_PALETTE)
