"""Fitting a view closely on to an image, and saying how alike the two then are."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from thermovolt.equipment.inputs import resized
from thermovolt.records.base import FloatArray, Point
from thermovolt.records.views import PLACEMENT_CELLS, UNMOVED, Affine, Placement
from thermovolt.site.matching.edges import (
    Matrix,
    around,
    as_affine,
    as_matrix,
    attention,
    crispness,
    edge_field,
    moved,
    regridding,
    seen_from,
    shifting,
    size_of,
    slopes_of,
)
from thermovolt.site.matching.sketch import Sketch

_STEPS = {4: 4, 2: 6, 1: 4}
"""By how many times the field is reduced."""
_STIFFNESS = np.array([0, 0, 0.002, 0.002, 0.15, 0.15])
"""Against shift, zoom, roll and the two shears, which only a step aside brings."""
_ONE_DIRECTION_DISCOUNT = 0.7
"""Any two columns can be lined up, so agreement in one direction of edge alone is worth little."""
_CELLS_PX = 15
_AGREES = 0.08
"""The least correlation around a place that is in view. Something else in front of it leaves about 0."""
_PARALLAX_PX, _AROUND_PART_PX = 7, 10
_GAIN_PER_PX = 0.025
_LEAST_GAIN = 0.06
"""A part is moved apart from its view only if that raises its correlation by this, and more for each pixel."""
_SETTLED_PX = 0.08
_HOPELESS = 0.09
"""A correlation that the finest steps, which cost most, would not make a match."""


@dataclass(frozen=True, eq=False)
class Fit:
    view: "Pattern"
    image: "Pattern"
    between_fields: Matrix

    @cached_property
    def matrix(self) -> Matrix:
        """From the view's thermogram to the image's."""
        return np.asarray(np.linalg.inv(self.image.to_field) @ self.between_fields @ self.view.to_field)

    @cached_property
    def _seen(self) -> FloatArray:
        return seen_from(self.image.field, self.between_fields, size_of(self.view.field))

    @cached_property
    def _weighted(self) -> tuple[FloatArray, FloatArray, float]:
        weights = cv2.merge([self.view.attention] * 2)
        own, other = self.view.field * weights, self._seen * weights
        return own, other, cv2.norm(own) * cv2.norm(other) or 1

    @cached_property
    def correlation(self) -> float:
        own, other, norms = self._weighted
        return float(np.vdot(own, other)) / norms

    @cached_property
    def likeness(self) -> float:
        """Near 1 for one image, and under 0.1 for most unrelated ones. A small overlap lowers it."""
        own, other, norms = self._weighted
        both = own + other
        shares = _dot(own, other) / (np.sqrt(_dot(both, both)) + np.float32(1e-6))
        one_direction = float(np.linalg.norm(shares.ravel() @ both.reshape(-1, 2)))
        return self.correlation - _ONE_DIRECTION_DISCOUNT * one_direction / norms

    def placement(self, from_origin: Affine = UNMOVED) -> Placement:
        """`from_origin` leads to the view from the grid that its history is kept on."""
        image = self.image.field
        view = seen_from(self.view.field, np.linalg.inv(self.between_fields), size_of(image))
        common, own, other = (
            resized(
                np.asarray(cv2.blur(_dot(*pair), (_CELLS_PX, _CELLS_PX)), np.float32),
                (PLACEMENT_CELLS, PLACEMENT_CELLS),
            )
            for pair in ((view, image), (view, view), (image, image))
        )
        return Placement(
            matrix=as_affine(self.matrix @ as_matrix(from_origin)),
            size=self.image.sketch.size,
            likeness=round(self.likeness, 3),
            agreeing=np.packbits(common > _AGREES * np.sqrt(np.maximum(own, 1) * np.maximum(other, 1))).tobytes().hex(),
        )

    def of_part(self, outline: Sequence[Point]) -> tuple[Matrix, bool]:
        """The matrix for one part, which a step aside moves against its background; and whether it is in view."""
        reach, field = _PARALLAX_PX, self.view.field
        mask = around([moved(outline, self.view.to_field)], field.shape, _AROUND_PART_PX)
        left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
        if not width:
            return self.matrix, False
        mask = mask[top : top + height, left : left + width]
        own = field[top : top + height, left : left + width] * mask[..., None]
        corner = shifting(left - reach, top - reach)
        near = seen_from(self.image.field, self.between_fields @ corner, (width + 2 * reach, height + 2 * reach))
        energies = np.maximum(cv2.matchTemplate(_dot(near, near), mask, cv2.TM_CCORR), mask.sum() / 10)
        scores = cv2.matchTemplate(near, own, cv2.TM_CCORR) / np.sqrt(energies) / (cv2.norm(own) or 1)
        distances = np.hypot(*np.mgrid[-reach : reach + 1, -reach : reach + 1])
        gains = scores - _GAIN_PER_PX * distances - _LEAST_GAIN * (distances > 0)
        row, column = divmod(int(gains.argmax()), 2 * reach + 1)
        to_field = self.view.to_field
        shift = np.linalg.inv(to_field) @ shifting(column - reach, row - reach) @ to_field
        return self.matrix @ shift, bool(gains[row, column] > _AGREES)


def _dot(first: FloatArray, second: FloatArray) -> FloatArray:
    product = first * second
    return product[..., 0] + product[..., 1]


@dataclass(frozen=True, eq=False)
class _Level:
    """Baker and Matthews' inverse compositional alignment ("Lucas-Kanade 20 years on", 2004), at one resolution."""

    field: FloatArray
    attention: FloatArray

    @cached_property
    def _equations(self) -> tuple[FloatArray, Matrix]:
        height, width = self.field.shape[:2]
        across, down = (cv2.Sobel(self.field, cv2.CV_32F, *order, ksize=1, scale=0.5) for order in ((1, 0), (0, 1)))
        x = np.linspace(-0.5, 0.5, width, dtype=np.float32).repeat(2)
        y = np.linspace(-0.5, 0.5, height, dtype=np.float32)[:, None] * np.float32(height / width)
        weights = self.attention.repeat(2, axis=1)
        across, down = across.reshape(height, -1) * weights, down.reshape(height, -1) * weights
        stretch_x, stretch_y, shear_x, shear_y = across * x, down * y, across * y, down * x
        motions = across, down, stretch_x + stretch_y, shear_y - shear_x, stretch_x - stretch_y, shear_x + shear_y
        slopes = np.stack(motions).reshape(6, -1)
        normal = (slopes @ slopes.T).astype(np.float64)
        damping = np.diag(_STIFFNESS * normal[:2, :2].trace() / 2 + 1e-3)
        return slopes * weights.ravel(), np.linalg.inv(normal + damping)

    def step(self, image: FloatArray, matrix: Matrix) -> tuple[Matrix, float]:
        """A better matrix, and by about how many pixels it moved."""
        slopes, inverse = self._equations
        seen = seen_from(image, matrix, size_of(self.field))
        own = self.field * (seen != 0)
        # Only the share of the image that is like the view pulls, so the step is as much longer.
        share = max(float(np.vdot(seen, own)) / (float(np.vdot(own, own)) or 1), 0.15)
        motion = inverse @ (slopes @ (seen / np.float32(share) - own).ravel())
        height, width = self.field.shape[:2]
        zoom, roll, stretch, shear = motion[2:] / width
        linear = np.array([[zoom + stretch, shear - roll], [shear + roll, zoom - stretch]])
        update = np.eye(3)
        update[:2] += np.column_stack([linear, motion[:2] - linear @ [(width - 1) / 2, (height - 1) / 2]])
        return matrix @ np.linalg.inv(update), float(np.abs(motion).max())


@dataclass(frozen=True, eq=False)
class Pattern:
    """What an image or a view is recognised by."""

    sketch: Sketch
    outlines: Sequence[Sequence[Point]] = ()
    """Of taught parts, on the thermogram's grid."""

    @cached_property
    def field(self) -> FloatArray:
        return edge_field(self._slopes)

    @cached_property
    def crispness(self) -> float:
        return crispness(self._slopes)

    @cached_property
    def _slopes(self) -> list[FloatArray]:
        return slopes_of(self.sketch)

    @cached_property
    def to_field(self) -> Matrix:
        return regridding(self.sketch.size, size_of(self.field))

    @cached_property
    def attention(self) -> FloatArray:
        return attention([moved(outline, self.to_field) for outline in self.outlines], self.field.shape, self.crispness)

    @cached_property
    def _levels(self) -> dict[int, _Level]:
        return {times: _Level(_reduced(self.field, times), _reduced(self.attention, times)) for times in _STEPS}

    def fit(self, image: "Pattern", guess: Matrix) -> Fit:
        """From a `guess` between the two thermograms that is within a few hundredths of their width."""
        best = Fit(self, image, image.to_field @ guess @ np.linalg.inv(self.to_field))
        for times, steps in _STEPS.items():
            level, small = self._levels[times], image._levels[times].field
            to_view = regridding(size_of(self.field), size_of(level.field))
            to_image = regridding(size_of(image.field), size_of(small))
            matrix = to_image @ best.between_fields @ np.linalg.inv(to_view)
            for _ in range(steps):
                matrix, moved_px = level.step(small, matrix)
                if moved_px < _SETTLED_PX:
                    break
            tried = Fit(self, image, np.linalg.inv(to_image) @ matrix @ to_view)
            best = max(best, tried, key=lambda fit: fit.correlation)
            if times == 2 and best.correlation < _HOPELESS:
                break
        return best


def _reduced(field: FloatArray, times: int) -> FloatArray:
    if times == 1:
        return field
    small = cv2.resize(
        field, (max(field.shape[1] // times, 2), max(field.shape[0] // times, 2)), interpolation=cv2.INTER_AREA
    )
    return np.asarray(cv2.GaussianBlur(small, (3, 3), 0.7), np.float32)
