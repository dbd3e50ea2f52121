"""What a thermal and a visible camera make of a finished canvas."""

import cv2
import numpy as np
from numpy.random import Generator

from thermovolt.records.base import ByteArray, FloatArray
from thermovolt.simulate.canvas import SUPERSAMPLING, Canvas, Material
from thermovolt.simulate.weather import Conditions, smooth_noise

_BLUR_PX = 0.65
_SKY_REFLECTED = {
    Material.SKY: 0.0,
    Material.INSULATION: 0.03,
    Material.CONDUCTOR: 0.06,
    Material.CAP: 0.09,
    Material.STEEL: 0.05,
    Material.PAINT: 0.03,
    Material.MASONRY: 0.01,
}
_SKY_REFLECTED_AT_RIM = 0.07
"""Emissivity falls at a grazing angle, so the edges of a round part look colder."""
_SKY_AT_HORIZON = 0.5
_COLUMN_NOISE_SHARE = 0.35
_RGB = {
    Material.SKY: (0, 0, 0),
    Material.CONDUCTOR: (150, 150, 146),
    Material.CAP: (158, 162, 162),
    Material.STEEL: (104, 110, 112),
    Material.PAINT: (132, 140, 138),
    Material.MASONRY: (122, 114, 102),
}
_GLAZES_RGB = ((92, 54, 42), (74, 48, 42), (140, 146, 150), (128, 62, 52))
_DAY_SKIES_RGB = (((108, 152, 208), (204, 218, 230)), ((168, 178, 188), (218, 220, 220)))
_NIGHT_SKY_RGB = ((6, 8, 16), (26, 26, 34))


def through_optics(fine: FloatArray) -> FloatArray:
    """From the canvas's grid to the detector's."""
    size = (fine.shape[1] // SUPERSAMPLING, fine.shape[0] // SUPERSAMPLING)
    blurred = cv2.GaussianBlur(cv2.resize(fine, size, interpolation=cv2.INTER_AREA), (0, 0), _BLUR_PX)
    return np.asarray(blurred, dtype=np.float32)


def sound_temperatures_c(canvas: Canvas, conditions: Conditions, random: Generator) -> FloatArray:
    """The scene without faults or noise."""
    shape, sideways = canvas.surface_at.shape, canvas.sideways
    scatter_k = np.append(0, random.normal(0, conditions.scatter_k, len(canvas.units)))
    own_k = [c.rise_k + scatter_k[c.unit] + conditions.sky_k * _SKY_REFLECTED[c.material] for c in canvas.coats]
    rise_k = canvas.spread(own_k) + conditions.sky_k * _SKY_REFLECTED_AT_RIM * np.square(np.square(sideways))
    rise_k += conditions.sun_k * 0.5 * (1 + conditions.sun_side * sideways)
    rise_k += conditions.scatter_k * 0.5 * smooth_noise(shape, (14, 18), random)
    sky_k = conditions.sky_k * np.linspace(1, _SKY_AT_HORIZON, shape[0], dtype=np.float32)[:, None]
    clouds = smooth_noise(shape, (6, 4), random) + 0.4 * smooth_noise(shape, (22, 12), random)
    np.copyto(rise_k, sky_k + conditions.clouds_k * np.maximum(clouds, 0), where=canvas.surface_at == 0)
    return through_optics(np.add(rise_k, conditions.air_c, dtype=np.float32))


def detector_noise_k(shape: tuple[int, ...], conditions: Conditions, random: Generator) -> FloatArray:
    """Each pixel's own noise, and the faint vertical stripes of a microbolometer."""
    stripes = _COLUMN_NOISE_SHARE * random.standard_normal(shape[1], dtype=np.float32)
    return (random.standard_normal(shape, dtype=np.float32) + stripes) * np.float32(conditions.noise_k)


def take_photo(canvas: Canvas, conditions: Conditions, random: Generator) -> ByteArray:
    """The same view at the canvas's resolution, by daylight or by the camera's lamp."""
    shape, sideways = canvas.surface_at.shape, canvas.sideways
    colours = _RGB | {Material.INSULATION: _GLAZES_RGB[random.integers(len(_GLAZES_RGB))]}
    exposure = random.uniform(0.8, 1.1) if conditions.daylight else random.uniform(0.25, 0.7)
    glint = np.exp(-np.square((sideways - 0.6 * conditions.sun_side) * 5)) * (sideways != 0)
    light = 1 + 0.35 * conditions.sun_side * sideways - 0.45 * np.square(sideways) + 0.45 * glint
    light *= exposure * (1 + 0.05 * smooth_noise(shape, (30, 40), random))
    rgb = canvas.spread([np.multiply(colours[coat.material], coat.tone) for coat in canvas.coats]) * light[..., None]
    zenith, horizon = _DAY_SKIES_RGB[random.integers(len(_DAY_SKIES_RGB))] if conditions.daylight else _NIGHT_SKY_RGB
    sky = np.linspace(zenith, horizon, shape[0], dtype=np.float32)[:, None]
    np.copyto(rgb, sky, where=(canvas.surface_at == 0)[..., None])
    grain = random.standard_normal((*shape, 1), dtype=np.float32) * (1.5 if conditions.daylight else 4)
    return np.asarray(np.clip(cv2.GaussianBlur(rgb, (0, 0), 0.8) + grain, 0, 255), dtype=np.uint8)
