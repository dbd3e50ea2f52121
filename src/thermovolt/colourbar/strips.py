"""Searching for colour bars: straight strips whose colour is even across, and travels one way along them.

The search is written for upright bars, and run again on the transposed picture for lying ones.
"""

from collections.abc import Iterable, Iterator
from itertools import combinations

import cv2
import numpy as np

from thermovolt.colourbar.boxes import Box
from thermovolt.colourbar.colours import to_metric
from thermovolt.colourbar.layers import best_stretch
from thermovolt.records.base import ByteArray, FloatArray, Mask

_MIN_LENGTH_FRACTION = 0.18
_MAX_WIDTH_FRACTION = 0.14
_MIN_ASPECT = 4
_MAX_EDGES = 40
_MERGED_ROWS = 4
_MIN_EVEN_ROWS = 4
_MIN_GRADE = 14
_MAX_CANDIDATES = 3
_SAMPLED_COLUMNS = 7
_EDGE_WEIGHTS = np.array([[0.35, 0.45, 0.25]])
_EDGE_CONTRAST = 8
_EDGE_PRESENCE = 0.75
_MIN_JUMP = 12
_MAX_BAND_STEP = 90
_FAINT_CONTRAST = 2
_MAX_FADE_FRACTION = 0.1
_MAX_TICK_PX = 6
_MIN_BAND_PX = 2
_MIN_BANDS = 6
_MAX_UNEVENNESS = 12
_MIN_TRAVEL = 110
# A palette that travels far must also turn often.
_MAX_WIGGLE = (350, 550), (0.8, 1.15)
_SAME_COLOUR = 14
_PATH_SAMPLES = 40
_BANDED_PATH_SAMPLES = 12


def find_strips(small: ByteArray) -> list[Box]:
    """Strips that may be the colour bar, likeliest first. Labels or the scene's colours must confirm them."""
    found = list(_upright_strips(small, _MAX_WIDTH_FRACTION * small.shape[1]))
    lying = _upright_strips(np.asarray(cv2.transpose(small)), _MAX_WIDTH_FRACTION * len(small))
    found += [(merit, box.transposed) for merit, box in lying]
    return _distinct(found)


def find_strips_near(rgb: ByteArray, hint: Box) -> list[Box]:
    """The same, quickly: only a strip that lies along the hint and is about as long."""
    if hint.width > hint.height:
        return [box.transposed for box in find_strips_near(np.asarray(cv2.transpose(rgb)), hint.transposed)]
    band = hint.grown(hint.width + 3 * _MAX_TICK_PX, len(rgb)).within(rgb.shape)
    found = _upright_strips(np.ascontiguousarray(rgb[band.window]), _MAX_WIDTH_FRACTION * rgb.shape[1])
    strips = [box.moved(band.left, 0) for box in _distinct(found)]
    return [box for box in strips if box.overlap(hint) and abs(box.height / hint.height - 1) < _MAX_FADE_FRACTION]


def _distinct(found: Iterable[tuple[float, Box]]) -> list[Box]:
    distinct: list[Box] = []
    for _, box in sorted(found, reverse=True):
        if not any(box.overlap(other) for other in distinct):
            distinct.append(box)
    return distinct[:_MAX_CANDIDATES]


def _upright_strips(rgb: ByteArray, max_width: float) -> Iterator[tuple[float, Box]]:
    height, width = rgb.shape[:2]
    min_length = max(round(_MIN_LENGTH_FRACTION * height), 24)
    if height < min_length or width < _MAX_TICK_PX:
        return
    contrast = _contrast_with_left(rgb)
    for left, right in _even_strips(rgb, min_length, max_width):
        colours, unevenness = middle_colours(rgb[:, left:right])
        path = to_metric(colours)
        sides = np.minimum(*(contrast[:, max(x - 1, 0) : x + 2].max(axis=1) for x in (left, right)))
        sided = (sides >= _EDGE_CONTRAST) & (unevenness < 2 * _MAX_UNEVENNESS)
        faintly_sided = (sides >= _FAINT_CONTRAST) & (unevenness < _FAINT_CONTRAST)
        for run in _runs(path, sided, max(min_length, _MIN_ASPECT * (right - left))):
            top, bottom = _framed_part(*run, sided, faintly_sided)
            rows = slice(top, bottom)
            roughness, framing = float(unevenness[rows].mean()), float(sided[rows].mean())
            travel = _one_way_travel(path[rows]) if roughness < _MAX_UNEVENNESS and framing > 0.5 else 0.0
            if travel >= _MIN_TRAVEL and (wiggle := _wiggle(path[rows])) < np.interp(travel, *_MAX_WIGGLE):
                # Of two strips on one bar the wider is better, being further from the frame's colour.
                merit = travel * framing * (1.3 - wiggle) * (right - left) ** 0.1 / (1 + roughness / _MAX_UNEVENNESS)
                yield merit, Box(left, top, right, bottom)


def _contrast_with_left(rgb: cv2.typing.MatLike) -> ByteArray:
    """Column x compares pixels x - 1 and x. The picture's own sides count as edges."""
    contrast = cv2.transform(cv2.absdiff(rgb[:, 1:], rgb[:, :-1]), _EDGE_WEIGHTS)
    return np.asarray(cv2.copyMakeBorder(contrast, 0, 0, 1, 1, cv2.BORDER_CONSTANT, value=(255,)))


def _even_strips(rgb: ByteArray, min_length: int, max_width: float) -> Iterator[tuple[int, int]]:
    """Pairs of long upright edges between which the colour is even across, and changes smoothly along."""
    # Rows are merged, which keeps an upright edge and weakens the scene's texture.
    merged = cv2.resize(rgb, (rgb.shape[1], len(rgb) // _MERGED_ROWS), interpolation=cv2.INTER_AREA)
    contrast = _contrast_with_left(merged)
    window = (1, min_length // _MERGED_ROWS)
    steepness = np.asarray(cv2.blur(contrast, window), np.uint8)
    presence = cv2.blur(cv2.threshold(contrast, _EDGE_CONTRAST - 1, 255, cv2.THRESH_BINARY)[1], window)
    along_edge = presence >= 255 * _EDGE_PRESENCE
    graded = _is_graded(merged, window[1])
    for left, right in combinations(_strongest_columns(steepness * along_edge.view(np.uint8)), 2):
        if 2 <= right - left <= max_width:
            rows = np.flatnonzero(along_edge[:, left] & along_edge[:, right] & graded[:, (left + right) // 2])
            if len(rows) < _MIN_EVEN_ROWS:
                continue
            fringe = min((right - left + 2) // 3, (right - left) // 2)
            inside = steepness[rows, left + fringe : right - fringe + 1].max(axis=1)
            if (inside < 0.75 * np.minimum(steepness[rows, left], steepness[rows, right])).sum() >= _MIN_EVEN_ROWS:
                yield left, right


def _is_graded(rgb: cv2.typing.MatLike, rows: int) -> Mask:
    """Where the colour changes in both halves of a stretch of rows. At the edge of an object it changes in one."""
    half = rows // 2
    padded = cv2.copyMakeBorder(rgb, half, half, 0, 0, cv2.BORDER_REPLICATE)
    changes = cv2.transform(cv2.absdiff(padded[half:], padded[:-half]), _EDGE_WEIGHTS) >= _MIN_GRADE
    return np.asarray(changes[half:] & changes[:-half])


def _strongest_columns(edges: ByteArray) -> list[int]:
    strength = edges.max(axis=0).astype(int)
    strength[[0, -1]] = 0
    peaks = np.flatnonzero((strength > 0) & (strength >= np.roll(strength, 1)) & (strength > np.roll(strength, -1)))
    weight = strength[peaks] * np.count_nonzero(edges[:, peaks], axis=0)
    return sorted({0, *peaks[np.argsort(-weight)[:_MAX_EDGES]].tolist(), len(strength) - 1})


def middle_colours(strip: ByteArray) -> tuple[FloatArray, FloatArray]:
    """Each row's median colour, which ignores ticks and numbers drawn on the bar, and how uneven the row is."""
    last = strip.shape[1] - 1
    columns = np.linspace(0.15 * last, 0.85 * last, _SAMPLED_COLUMNS).round().astype(int)
    ordered = np.sort(strip[:, columns].astype(np.float32), axis=1)
    return ordered[:, _SAMPLED_COLUMNS // 2], to_metric((ordered[:, -2] - ordered[:, 1]) / 2)[:, 0]


def _runs(path: FloatArray, sided: Mask, min_length: int) -> Iterator[tuple[int, int]]:
    """The stretches between jumps of colour, joined across ticks and the steps of a banded bar."""
    step = np.linalg.norm(path[2:] - path[:-2], axis=1)
    usual_step = cv2.medianBlur(np.minimum(step, 255).astype(np.uint8)[None], 15)[0]
    smooth = np.concatenate([[False, True], step < _MIN_JUMP + 2.0 * usual_step, [True, False]])
    stretches = np.flatnonzero(smooth[1:] != smooth[:-1]).reshape(-1, 2)
    sided_before = np.concatenate([[0], sided.cumsum()])
    lengths = stretches[:, 1] - stretches[:, 0]
    framed = (lengths >= _MIN_BAND_PX) & (np.diff(sided_before[stretches])[:, 0] >= lengths / 2)
    runs: list[list[list[int]]] = []
    for top, bottom in stretches[framed].tolist():
        above = runs[-1][-1][1] if runs else -len(path)
        if top - above <= _MAX_TICK_PX and np.linalg.norm(path[top] - path[above - 1]) < _MAX_BAND_STEP:
            runs[-1].append([top, bottom])
        else:
            runs.append([[top, bottom]])
    for run in runs:
        if run[-1][1] - run[0][0] >= min_length:
            yield from (
                (max(top - 1, 0), min(bottom + 1, len(path)))
                for top, bottom in _extents(run)
                if bottom - top >= min_length
            )


def _extents(run: list[list[int]]) -> set[tuple[int, int]]:
    """A run may have been joined to scenery beyond the bar's frame, so its longest stretch is offered as well."""
    sizes = [bottom - top for top, bottom in run]
    banded = len(run) >= _MIN_BANDS and max(sizes) < 0.7 * sum(sizes)
    shortest = np.median(sizes) / 2 if banded else max(sizes) / 6
    pieces = [piece for piece, size in zip(run, sizes, strict=True) if size >= shortest]
    top, bottom = run[int(np.argmax(sizes))]
    return {(pieces[0][0], pieces[-1][1]), (top, bottom)}


def _framed_part(top: int, bottom: int, sided: Mask, faintly_sided: Mask) -> tuple[int, int]:
    """An end that fades into the colour behind it shows no jump, but its sides give out there."""
    rows = top + np.flatnonzero(sided[top : bottom - 2] & sided[top + 1 : bottom - 1] & sided[top + 2 : bottom])
    if not rows.size:
        return top, bottom
    first, last = int(rows[0]), int(rows[-1]) + 3
    fade = round(_MAX_FADE_FRACTION * (last - first))
    above = np.logical_and.accumulate(faintly_sided[max(top, first - fade) : first][::-1]).sum()
    below = np.logical_and.accumulate(faintly_sided[last : min(bottom, last + fade)]).sum()
    return first - int(above), last + int(below)


def with_coarse_bands(rgb: ByteArray, strip: Box, rows: tuple[int, int]) -> Box:
    """Wide steps of colour cut an upright strip short. Within `rows`, it goes on while it is as even and has sides."""
    start = max(strip.left - 2, 0)
    contrast = _contrast_with_left(np.ascontiguousarray(rgb[:, start : strip.right + 2]))
    sides = np.minimum(*(contrast[:, max(x - start - 1, 0) : x - start + 2].max(axis=1) for x in strip[::2]))
    unevenness = middle_colours(rgb[:, strip.left : strip.right])[1]
    even = unevenness <= 2 * np.median(unevenness[strip.top : strip.bottom]) + _FAINT_CONTRAST
    gain = np.where(even, np.where(sides >= _EDGE_CONTRAST, 1, -0.5), -2)
    gain[: rows[0]] = gain[rows[1] :] = -len(gain)
    gain[strip.top : strip.bottom] = len(gain)
    top, bottom = best_stretch(gain)
    least = _MAX_FADE_FRACTION * strip.height
    return strip._replace(
        top=top if strip.top - top > least else strip.top,
        bottom=bottom if bottom - strip.bottom > least else strip.bottom,
    )


def _one_way_travel(path: FloatArray) -> float:
    """How far the colour moves, discounted for coming back to where it has been and for moving in fits."""
    samples = _resampled(path, _PATH_SAMPLES)
    steps = np.linalg.norm(np.diff(samples, axis=0), axis=1)
    travelled = np.concatenate([[0], steps.cumsum()])
    apart = np.linalg.norm(samples[:, None] - samples, axis=2)
    returns = ((apart < _SAME_COLOUR) & (travelled[:, None] - travelled > 3 * _SAME_COLOUR)).any(axis=1)
    steady = np.minimum(steps, 2.5 * steps.mean()).sum()
    return float(steady * max(1 - 3 * returns.mean(), 0) * (steady / max(travelled[-1], 1)))


def _wiggle(path: FloatArray) -> float:
    """How much the colour's pace changes for the distance it covers: about 1 in scenery, under a half on a bar."""
    changes = [
        [np.linalg.norm(np.diff(_resampled(path, count), order, axis=0), axis=1).sum() for order in (2, 1)]
        for count in (_PATH_SAMPLES, _BANDED_PATH_SAMPLES)
    ]
    return float(min(turning / max(distance, 1) for turning, distance in changes))


def _resampled(path: FloatArray, count: int) -> FloatArray:
    return np.asarray(cv2.resize(path, (3, count), interpolation=cv2.INTER_AREA))
