"""Where on the palette each pixel stands, and which pixels show the scene and not what was drawn over it."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from thermovolt.colourbar.boxes import Box
from thermovolt.colourbar.colours import ON_PALETTE, Inversion, grown, local_range, opened
from thermovolt.colourbar.details import restore_hot_details
from thermovolt.colourbar.legend import Legend
from thermovolt.colourbar.neighbours import settle_beyond, settle_doubles
from thermovolt.colourbar.ocr import Text
from thermovolt.colourbar.page import Page
from thermovolt.colourbar.printed import in_middle
from thermovolt.colourbar.scene import find_scene
from thermovolt.palettes import LEVELS
from thermovolt.records.base import ByteArray, Mask

_LARGEST_SENSOR_PX = 2048
_INK_NEARBY, _INK, _SURE_INK = 0.15, 0.5, 0.9
_LEGIBLE = 0.8
_CLEAR, _NEAR_INK, _BESIDE_INK, _INKED, _COVERED = range(5)
_NEAR_CELLS = 19
_CROWDED_SHARE = 0.3
_STROKE_CONTRAST = 35
_MAX_ETCHED_HUE_RANGE = 22
_MIN_ETCHED_STROKES = 2
_TOP_LEVEL = 240
_FILLED_SHARE = 0.75
_MAX_DETAIL_STROKES = 5


@dataclass(frozen=True, eq=False)
class Shown:
    levels: ByteArray
    measured: Mask
    scene: Box


def find_shown(page: Page, legend: Legend) -> Shown:
    """A picture larger than any sensor is an enlargement, so only some of its pixels are matched to the palette."""
    size = page.rgb.shape[1::-1]
    step = max(size) // _LARGEST_SENSOR_PX + 1
    scene = find_scene(page.rgb, page.layers, legend.key, legend.bar.box if legend.bar else None)
    window = scene.window
    rgb, drawn, printed = (_thinned(image[window], step) for image in (page.rgb, _drawn(page, legend), _printed(page)))
    inversion = legend.key.invert(rgb)
    etched = _etched(rgb, inversion)
    levels, measured = _settled(legend, inversion, drawn, etched)
    largest_px = _MAX_DETAIL_STROKES * _stroke_px(drawn)
    # Etched lines come with dots and dashes.
    inked = printed.view(np.bool_) | grown(etched, largest_px)
    restore_hot_details(rgb, legend.key, levels, measured, printed=inked, largest_px=largest_px)
    whole = np.zeros((2, *size[::-1]), np.uint8)
    for plane, part in zip(whole, (levels, measured.view(np.uint8)), strict=True):
        plane[window] = cv2.resize(part, (scene.width, scene.height), interpolation=cv2.INTER_NEAREST)
    return Shown(whole[0], whole[1].view(np.bool_), scene)


def _thinned(image: ByteArray, step: int) -> ByteArray:
    size = [-(-side // step) for side in image.shape[1::-1]]
    return np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_NEAREST), np.uint8)


def _drawn(page: Page, legend: Legend) -> ByteArray:
    """For each pixel: _CLEAR, _NEAR_INK, _BESIDE_INK, _INKED or _COVERED."""
    ink, text = page.layers.chances["ink"], page.layers.chances["text"]
    legible = [line.box for line in page.texts if _is_legible(line)]
    sure = _vouched_for(page, legible)
    # Next to sure ink and within text, a little evidence is enough.
    inked = (grown(sure, 3) | grown(sure, 9) & grown(text > _INK, 5)) & (ink > _INK_NEARBY)
    drawn = page.layers.in_pixels(grown(inked, _NEAR_CELLS).view(np.uint8) + grown(inked, 5) + inked)
    # Text at the rim goes with its panel. Of other text only the ink goes, lest it hide a hot spot.
    for line in legible:
        if not in_middle(line, drawn.shape):
            drawn[line.window] = _COVERED
    frame_px = 2 + _stroke_px(drawn)
    unused = [bar for bar in page.tried_bars if page.layers.mean_chance("bar", bar.box) > _INK and not legend.bar]
    for bar in [legend.bar] if legend.bar else unused:
        drawn[bar.box.grown(frame_px, frame_px).window] = _COVERED
    return drawn


def _printed(page: Page) -> ByteArray:
    """1 on crosshairs, and on and beside lines of text, whose points and dashes are solid blots too."""
    printed = page.layers.in_pixels((page.layers.chances["spot"] > _SURE_INK).view(np.uint8)).copy()
    for line in page.texts:
        if sum(map(str.isalnum, line.string)) > 1:
            printed[line.box.grown(line.box.height, 0).window] = 1
    return printed


def _is_legible(text: Text) -> bool:
    return sum(map(str.isalnum, text.string)) > 1 and bool(np.median(text.certainties) > _LEGIBLE)


def _vouched_for(page: Page, legible: list[Box]) -> Mask:
    """A sharp hot detail can look a little like ink, so a patch counts only if it is sure, a crosshair or legible."""
    ink = page.layers.chances["ink"]
    seeds = (ink > _SURE_INK) | (page.layers.chances["spot"] > _INK) & (ink > (_INK + _SURE_INK) / 2)
    for line in legible:
        seeds[line.scaled(1 / page.layers.cell_px).window] = True
    count, numbers = cv2.connectedComponents((ink > _INK).view(np.uint8))
    patches = np.asarray(numbers, np.int32)
    vouched = np.zeros(count, np.bool_)
    vouched[patches[seeds & (ink > _INK)]] = True
    return vouched[patches]


def _settled(legend: Legend, inversion: Inversion, drawn: ByteArray, etched: Mask) -> tuple[ByteArray, Mask]:
    # What the network leaves of ink stands out from the scene, and lacks its hue or lies among foreign colours.
    strange = (drawn == _BESIDE_INK) & ((inversion.misfit > ON_PALETTE) | ~inversion.colourful)
    strange |= (drawn >= _NEAR_INK) & grown(inversion.foreign, 5)
    leftovers = strange & (_ridges(inversion.levels) > _STROKE_CONTRAST)
    usable = (drawn < _INKED) & ~leftovers & ~etched
    levels, in_doubt = settle_doubles(legend.key, inversion.levels, usable & ~inversion.foreign)
    usable &= ~in_doubt
    levels, beyond = settle_beyond(replace(inversion, levels=levels), usable, ~usable & (drawn < _COVERED))
    under_ink = (drawn == _INKED) & _broadly_hot(inversion)
    return levels, beyond | under_ink | usable & ~_among_foreign(inversion, levels)


def _broadly_hot(inversion: Inversion) -> Mask:
    """Patches in the scale's top colours that are wider than any stroke, as a fault under its marker is."""
    hot = (inversion.levels >= _TOP_LEVEL) & inversion.colourful & ~inversion.foreign
    size = _stroke_px(inversion.levels) + 2
    bridged = ~opened(~hot, 3)  # The marker's own lines cut the patch up.
    middles = cv2.blur(bridged * np.uint8(255), (size, size)) > 255 * _FILLED_SHARE
    return grown(middles, size) & hot & (inversion.misfit <= ON_PALETTE)


def _stroke_px(image: ByteArray) -> int:
    """Just wider than the lines that cameras draw on a picture of this size."""
    return max(max(image.shape) // 130, 5) | 1


def _ridges(image: ByteArray) -> ByteArray:
    """How far details no wider than a stroke stand above their surroundings."""
    size = _stroke_px(image)
    return np.asarray(cv2.morphologyEx(image, cv2.MORPH_TOPHAT, np.ones((size, size), np.uint8)), np.uint8)


def _among_foreign(inversion: Inversion, levels: ByteArray) -> Mask:
    """Foreign colours with their fringes, and the warm greys in their midst, as where a photo is blended in."""
    foreign = inversion.foreign
    size = max(max(foreign.shape) // 30, 5)
    crowded = cv2.blur(foreign * np.uint8(255), (size, size)) > 255 * _CROWDED_SHARE
    fringe = grown(foreign, 3) & (inversion.misfit > ON_PALETTE)
    return foreign | fringe | crowded & ~inversion.colourful & (levels > LEVELS // 2)


def _etched(rgb: ByteArray, inversion: Inversion) -> Mask:
    """The photo's edges, which some cameras etch in: lines that are bright but keep the hue of what they cross.

    A warm wire changes the hue as well. Only lines count, so a small hot spot whose hue JPEG has lost is safe.
    """
    size = _stroke_px(inversion.luma)
    off_palette = inversion.misfit > ON_PALETTE
    bright = (_ridges(inversion.luma) > _STROKE_CONTRAST) & off_palette
    if not bright.any():
        return bright
    hue_ranges = local_range(np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2YCrCb)), size)
    bright &= np.maximum(hue_ranges[..., 1], hue_ranges[..., 2]) < _MAX_ETCHED_HUE_RANGE
    contours, _ = cv2.findContours(grown(bright, 3).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    lines = [contour for contour in contours if max(cv2.boundingRect(contour)[2:]) > _MIN_ETCHED_STROKES * size]
    along_lines = cv2.drawContours(np.zeros_like(inversion.luma), lines, -1, (1,), size).view(np.bool_)
    return along_lines & grown(bright, size) & off_palette
