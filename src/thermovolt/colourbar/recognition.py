"""Telling a pseudo-colour picture from a photo, and naming its palette."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from thermovolt.colourbar.colours import COLOURFUL, ON_PALETTE, ColourKey, saturation
from thermovolt.palettes import LEVELS, PALETTE_NAMES, palette
from thermovolt.records.base import FloatArray

# Amber is also the colour of a yard under sodium lamps, so it is used only when asked for or shown on a bar.
_COLOUR_PALETTES = [name for name in PALETTE_NAMES if name not in ("white_hot", "black_hot", "amber")]
_VIVID_IRON = ("000000", "3c005f", "960091", "eb005f", "fa460f", "fa9605", "faf805", "fafa82", "ffffff")
"""Iron as Fluke paints it."""
_FINALISTS = 2
_MIN_SHARE = 0.4
_MIN_SHARE_OF_COLOURED = 0.77
_MIN_VIVID_SHARE = 0.04
_VIVID = 2 * COLOURFUL
_MIN_HUE_CHANGE_DEG = 18
_BAR_TOLERANCE = 1.4 * ON_PALETTE
_INSET_SHARE = 0.12
_BEYOND_MARGIN_LEVELS = 12
_NEUTRAL = 0.6
_BLACK = 8
_MIN_NEUTRAL_SHARE = 0.9
_MIN_GREY_CONTRAST = 30
_MAX_LIKENESS_DISTANCE = 22


@cache
def named_key(name: str) -> ColourKey:
    return ColourKey.from_rgb(palette(name))


@cache
def _usual_keys() -> list[tuple[str, ColourKey]]:
    """Each palette in full, and as cameras paint it that keep to video levels, 16 to 235."""
    vivid_iron = ColourKey.from_rgb(np.array([list(bytes.fromhex(colour)) for colour in _VIVID_IRON]))
    full = [*((name, named_key(name)) for name in _COLOUR_PALETTES), ("iron", vivid_iron)]
    return full + [(name, ColourKey.from_rgb(16 + palette(name) * (219 / 255))) for name in _COLOUR_PALETTES]


def recognise_palette(scene: FloatArray) -> tuple[str, ColourKey] | None:
    """The usual palette that a sample of a picture's colours was painted with, if there is one."""
    if is_monochrome(scene):
        return "white_hot", named_key("white_hot")
    if (saturation(scene) > _VIVID).mean() < _MIN_VIVID_SHARE:
        return None
    finalists = sorted(_usual_keys(), key=lambda pair: misfit(pair[1], scene[::3]))[:_FINALISTS]
    fitted = [(name, key.fitted_to(scene)) for name, key in finalists]
    name, key = min(fitted, key=lambda pair: misfit(pair[1], scene))
    return (name, key) if _is_painted_with(key, scene) else None


def is_monochrome(scene: FloatArray) -> bool:
    """Painted in greys. A photo of a grey scene always keeps some tint."""
    darkest, brightest = np.percentile(scene[:, 0], (1, 99))
    return bool((saturation(scene) < _NEUTRAL).mean() > _MIN_NEUTRAL_SHARE and brightest - darkest > _MIN_GREY_CONTRAST)


def explains(key: ColourKey, scene: FloatArray, least_share: float = _INSET_SHARE) -> bool:
    """Whether a bar's colours are the scene's, or at least those of an inset in it."""
    if key.is_grey:
        return bool((saturation(scene) < _NEUTRAL).mean() > max(least_share, 0.5))
    matched = key.nearest(scene, every=2)[1] < _BAR_TOLERANCE
    coloured = saturation(scene) > COLOURFUL
    # Black may be the ground that an export is drawn on, and so counts neither way.
    lit = coloured | (scene[:, 0] > _BLACK)
    return bool(matched[lit].sum() > least_share * lit.sum() and 3 * matched[coloured].sum() >= coloured.sum())


def runs_cold_to_hot(key: ColourKey) -> bool | None:
    """Whether a bar's colours come in a usual palette's order or against it; None if they follow no usual one."""
    _, levels, distance = _likeness(key)
    half = len(levels) // 2
    rise = levels[half:].mean() - levels[:half].mean()
    return bool(rise > 0) if distance < _MAX_LIKENESS_DISTANCE and abs(rise) > LEVELS / 8 else None


def continued(key: ColourKey) -> ColourKey:
    """Where a bar shows only a part of a usual palette, the rest of that palette lies beyond the bar's ends."""
    usual, levels, distance = _likeness(key)
    if distance > ON_PALETTE or (np.diff(levels) < -_BEYOND_MARGIN_LEVELS).any():
        return key
    below, above = (
        usual.colours[: max(levels[0] - _BEYOND_MARGIN_LEVELS, 0)],
        usual.colours[levels[-1] + _BEYOND_MARGIN_LEVELS :],
    )
    return ColourKey(key.colours, (below[::4], above[::4]))


def _likeness(key: ColourKey) -> tuple[ColourKey, NDArray[np.intp], float]:
    """The usual palette most like a key, where on it the key's colours fall, and how far off they lie."""
    colours = key.colours[::15]
    usual = min(map(named_key, _COLOUR_PALETTES), key=lambda usual: usual.nearest(colours, every=4)[1].mean())
    levels, distances = usual.nearest(colours)
    return usual, levels, float(distances.mean())


def misfit(key: ColourKey, scene: FloatArray) -> float:
    return float(np.minimum(key.nearest(scene, every=3)[1], 2 * ON_PALETTE).mean())


def _is_painted_with(key: ColourKey, scene: FloatArray) -> bool:
    """Blue sky or a sunset may lie on a stretch of a palette, but does not follow it from one hue to another."""
    matched = key.nearest(scene, every=2)[1] < ON_PALETTE
    vivid = scene[matched & (saturation(scene) > _VIVID)]
    if matched.mean() < _MIN_SHARE or len(vivid) < _MIN_VIVID_SHARE * len(scene):
        return False
    hues = vivid[:, 1] + 1j * vivid[:, 2]
    hue_change_deg = np.ptp(np.percentile(np.angle(hues / np.median(hues), deg=True), (0.5, 99.5)))
    return bool(
        matched[saturation(scene) > COLOURFUL].mean() > _MIN_SHARE_OF_COLOURED and hue_change_deg > _MIN_HUE_CHANGE_DEG
    )
