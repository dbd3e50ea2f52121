"""Finding views in an image: a shortlist from all of them, a search of every shift and zoom, then a close fit."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from thermovolt.equipment.inputs import resized
from thermovolt.records.base import FloatArray, Point
from thermovolt.records.views import Features
from thermovolt.site.matching.edges import (
    CRISP,
    FAINT,
    Matrix,
    regridding,
    size_of,
    unit_energy,
)
from thermovolt.site.matching.fitting import Fit, Pattern
from thermovolt.site.matching.sketch import Sketch, fitted

_CRISPNESS, _SURE = (FAINT, 2.0, CRISP), (0.14, 0.29, 0.35)
"""The likeness that is sure. Crisp scenes repeat closely, and so do other bays of their design; faint ones do not."""
_SURE_PER_TENFOLD, _FEW_VIEWS = 0.025, 10
"""The best chance fit grows with the number of views."""
_POSSIBLE_SHARE = 0.75
_PLAIN_MARGIN = 0.15
_COARSE_PX, _CANVAS_PX = 64, 96
_ZOOMS = 1.075 ** np.arange(-7, 8)
_SHORTLIST, _FITTED = 10, 3
_WORTH_FITTING = 0.7
"""Of the best rough score."""
_CELLS, _STEPS_PER_CELL, _STEPS_ASIDE = 12, 2, 6
_SIGNATURE_ZOOMS = _ZOOMS[1::2]
_BYTE_UNITS = 16


def features_of(view: Pattern) -> Features:
    coarse = _coarse(view)
    cells = _pooled(coarse, 1.0, 0)[::_STEPS_PER_CELL, ::_STEPS_PER_CELL]
    return Features(_packed(unit_energy(np.ascontiguousarray(cells))), _packed(coarse))


@lru_cache(maxsize=32)
def stored_pattern(jpeg: bytes, size: tuple[int, int], outlines: tuple[tuple[Point, ...], ...] = ()) -> Pattern:
    return Pattern(Sketch.from_jpeg(jpeg, size), outlines)


@dataclass(frozen=True, eq=False)
class Signatures:
    by_view: Mapping[int, bytes]

    @cached_property
    def matrix(self) -> FloatArray:
        return _unpacked(b"".join(self.by_view.values())).reshape(len(self.by_view), -1)


@dataclass(frozen=True, eq=False)
class Gallery:
    """Known views, by their ids. Only their signatures are in memory."""

    signatures: Signatures
    rough_of: Callable[[int], tuple[bytes, tuple[int, int]]]
    """A view's rough edges, and the size of its thermogram."""
    pattern_of: Callable[[int], Pattern]

    @classmethod
    def of(cls, views: Mapping[int, Pattern]) -> "Gallery":
        features = {number: features_of(view) for number, view in views.items()}
        signatures = Signatures({number: each.signature for number, each in features.items()})
        return cls(signatures, lambda number: (features[number].rough, views[number].sketch.size), views.__getitem__)

    def is_sure(self, fit: Fit) -> bool:
        return fit.likeness >= self._sure(fit)

    def is_plain(self, fit: Fit) -> bool:
        """Sure even with nobody having taught the view, and no name to go by."""
        return fit.likeness >= self._sure(fit) + _PLAIN_MARGIN

    def _sure(self, fit: Fit) -> float:
        alone = float(np.interp(min(fit.view.crispness, fit.image.crispness), _CRISPNESS, _SURE))
        return alone + _SURE_PER_TENFOLD * math.log10(max(len(self.signatures.by_view) / _FEW_VIEWS, 1))

    def search(self, image: Pattern, expected: Sequence[int] = ()) -> dict[int, Fit]:
        """The views that the image may show, likeliest first. Not all need be sure.

        The `expected` ones are tried however many others look like the image.
        """
        if not self.signatures.by_view:
            return {}
        spectra = _Spectra(image)
        views = dict.fromkeys([*expected, *self._shortlist(image)])
        guesses = {view: spectra.guess(*self.rough_of(view)) for view in views}
        ranked = sorted(guesses, key=lambda view: -guesses[view][0])
        least = _WORTH_FITTING * guesses[ranked[0]][0]
        close = (view for view in ranked if guesses[view][0] >= least)
        tried = dict.fromkeys([*islice(close, _FITTED), *expected])
        fits = {view: self.pattern_of(view).fit(image, guesses[view][1]) for view in tried}
        # Where bays look alike, all of them must be known, or the best of a few would pass for the only one.
        while self.is_sure(fits[ranked[0]]) and (view := next(close, None)) is not None:
            fits[view] = self.pattern_of(view).fit(image, guesses[view][1])
        ranked = sorted(fits, key=lambda view: -fits[view].likeness)
        return {view: fits[view] for view in ranked if fits[view].likeness >= _POSSIBLE_SHARE * self._sure(fits[view])}

    def _shortlist(self, image: Pattern) -> list[int]:
        ids = list(self.signatures.by_view)
        if len(ids) <= _SHORTLIST:
            return ids
        scores = (self.signatures.matrix @ np.concatenate(list(_windows(image))).T).max(axis=1)
        return [ids[index] for index in np.argsort(-scores, kind="stable")[:_SHORTLIST]]


def fit_view(view: Pattern, image: Pattern) -> Fit:
    """The best place for one view in an image, however poor."""
    return view.fit(image, _Spectra(image).guess(features_of(view).rough, view.sketch.size)[1])


def _coarse(pattern: Pattern) -> FloatArray:
    weighted = pattern.field * cv2.merge([pattern.attention] * 2)
    return unit_energy(resized(weighted, fitted(pattern.sketch.size, _COARSE_PX)))


class _Spectra:
    """An image at every zoom, ready to be correlated with any view at all shifts at once."""

    def __init__(self, image: Pattern) -> None:
        self._size = image.sketch.size
        half = resized(image.field, fitted(self._size, _CANVAS_PX + 16))
        fields = [unit_energy(_zoomed(half, self._size, _COARSE_PX / zoom)) for zoom in _ZOOMS]
        self._sizes = [size_of(field) for field in fields]
        self._spectra = [_spectrum(field) for field in fields]

    def guess(self, rough: bytes, size: tuple[int, int]) -> tuple[float, Matrix]:
        """A score, and the view's place in the image."""
        width, height = coarse_size = fitted(size, _COARSE_PX)
        cosine, sine = _spectrum(_unpacked(rough).reshape(height, width, 2))
        peaks = []
        for zoomed, (first, second) in zip(self._sizes, self._spectra, strict=True):
            product = cv2.mulSpectrums(first, cosine, 0, conjB=True) + cv2.mulSpectrums(second, sine, 0, conjB=True)
            _, peak, _, shift = cv2.minMaxLoc(cv2.idft(product, flags=cv2.DFT_REAL_OUTPUT))
            peaks.append((peak / np.sqrt(min(width, zoomed[0]) * min(height, zoomed[1])), zoomed, shift))
        score, zoomed, shift = max(peaks)
        # The correlation goes round, so of the shifts that it confuses, take the one nearest to centre on centre.
        centred = (np.array(zoomed) - coarse_size) / 2
        matrix = np.eye(3)
        matrix[:2, 2] = (shift - centred + _CANVAS_PX / 2) % _CANVAS_PX - _CANVAS_PX / 2 + centred
        return score, regridding(zoomed, self._size) @ matrix @ regridding(size, coarse_size)


def _zoomed(field: FloatArray, size: tuple[int, int], side_px: float) -> FloatArray:
    return resized(field, fitted(size, round(side_px)))


def _spectrum(field: FloatArray) -> list[FloatArray]:
    canvas = np.zeros((2, _CANVAS_PX, _CANVAS_PX), np.float32)
    part = field[:_CANVAS_PX, :_CANVAS_PX].transpose(2, 0, 1)
    canvas[:, : part.shape[1], : part.shape[2]] = part
    return [np.asarray(cv2.dft(channel), np.float32) for channel in canvas]


def _pooled(coarse: FloatArray, zoom: float, margin_steps: int) -> FloatArray:
    """Edges averaged over cells, sampled at every step of a square about the image's centre."""
    side = _CELLS * _STEPS_PER_CELL + 2 * margin_steps
    step_px = zoom * _COARSE_PX / (_CELLS * _STEPS_PER_CELL)
    smooth = cv2.GaussianBlur(coarse, (0, 0), 0.9 * step_px)
    left, top = (np.array(size_of(coarse)) - 1 - step_px * (side - 2)) / 2
    matrix = np.array([[step_px, 0, left], [0, step_px, top]])
    pooled = cv2.warpAffine(smooth, matrix, (side, side), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    return np.asarray(pooled, np.float32)


def _windows(image: Pattern) -> Iterator[FloatArray]:
    """The signatures that the image would have at each zoom and shift."""
    span, coarse = _CELLS * _STEPS_PER_CELL, _coarse(image)
    for zoom in _SIGNATURE_ZOOMS:
        windows = sliding_window_view(_pooled(coarse, zoom, _STEPS_ASIDE), (span, span, 2))
        flat = windows[:, :, 0, ::_STEPS_PER_CELL, ::_STEPS_PER_CELL].reshape(-1, 2 * _CELLS**2)
        yield flat / (np.linalg.norm(flat, axis=1, keepdims=True) + np.float32(1e-6))


def _packed(field: FloatArray) -> bytes:
    return np.clip(np.rint(field * _BYTE_UNITS), -127, 127).astype(np.int8).tobytes()


def _unpacked(packed: bytes) -> FloatArray:
    return np.frombuffer(packed, np.int8).astype(np.float32)
