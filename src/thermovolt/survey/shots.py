"""Which files only repeat a shot that another file holds: exact copies, and the exports beside a camera file.

Counted twice, a fault would be reported twice, and a part would be compared with itself as its own twin.
"""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from thermovolt.formats import EXPORT_SUFFIXES
from thermovolt.formats.pairing import is_paired_photo, plain_picture, with_other_endings
from thermovolt.messages import message
from thermovolt.names import printable
from thermovolt.reading import read_frames
from thermovolt.records.errors import ReadError
from thermovolt.records.read_options import ReadOptions
from thermovolt.survey.discovery import Found, stamp_of

Item = TypeVar("Item")
Stake = Callable[[Found], int]
"""How much a survey has put into a file. Of several copies, the one with most stays."""

_GLANCE_BYTES = 4096
_COMPARED_SIDE = 48
_WARMTH_STEPS = 16
_SAME_COLOURS = 0.5
"""The share of a picture's variation in colour that warmth must explain. A screen has text and a bar on it."""
_SAME_NUMBERS = 0.03
"""By what share of its range a pixel of an export may be off, for rounding and for another emissivity."""
_FITTED_PIXELS = 2000


@dataclass(frozen=True)
class _Rendition:
    """What one file holds of a shot."""

    file: Found
    values: NDArray[Any]
    """Warmth, or RGB."""
    has_temperatures: bool = False
    is_sequence: bool = False

    @property
    def merit(self) -> tuple[bool, bool, int, str]:
        """A camera's own file has the settings, the time and the photo, and can be recomputed. Names break ties."""
        path = self.file.path
        return self.has_temperatures, not path.lower().endswith(EXPORT_SUFFIXES), -len(path), path


def repeated_files(files: Sequence[Found], options: ReadOptions, stake: Stake = lambda file: 0) -> dict[Found, str]:
    """The files to pass over, each with the reason."""
    repeats = dict(_copies(files, stake))
    for namesakes in _namesakes(file for file in files if file not in repeats):
        repeats.update(_exports(namesakes, options))
    return repeats


def repeated_arrivals(files: Sequence[Found], options: ReadOptions) -> dict[Found, str]:
    """Those of a watch's new files that give way to a file beside them. An exact copy is a frozen camera, and stays."""
    repeats = {}
    for file in files:
        beside = [Found(str(path), printable(path.name), named=False) for path in with_other_endings(Path(file.path))]
        if beside and (reason := dict(_exports([file, *beside], options)).get(file)):
            repeats[file] = reason
    return repeats


def _copies(files: Sequence[Found], stake: Stake) -> Iterator[tuple[Found, str]]:
    """Many cameras write files of one size, so a glance comes before reading them whole."""
    groups = [list(files)]
    for key in (_size, _middle, _digest):
        groups = [alike for group in groups for alike in _grouped(group, key)]
    for group in groups:
        # Copying lengthens a name, or puts the file in a folder further down.
        original, *copies = sorted(
            group, key=lambda file: (-stake(file), file.name.count("/"), len(Path(file.name).name))
        )
        reason = message("it is a copy of {name}", name=original.name)
        yield from ((copy, reason) for copy in copies if not is_paired_photo(Path(copy.path)))


def _grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    """Groups of two or more. An item with no key, or that cannot be read, is in none."""
    groups = defaultdict(list)
    for item in items:
        try:
            groups[key(item)].append(item)
        except OSError:
            continue
    return [group for value, group in groups.items() if value and len(group) > 1]


def _size(file: Found) -> int | None:
    stamp = stamp_of(file.path)
    return stamp.size if stamp else None


def _middle(file: Found) -> int:
    with open(file.path, "rb", buffering=0) as stream:  # noqa: PTH123 (a Path costs as much as the glance)
        stream.seek(stream.seek(0, os.SEEK_END) // 2)
        return hash((stream.read(_GLANCE_BYTES),))


def _digest(file: Found) -> bytes:
    with Path(file.path).open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()


def _namesakes(files: Iterable[Found]) -> list[list[Found]]:
    """Files in one folder whose names differ by their endings, as `X.is2`, `X.txt` and `X.is2.csv` do."""
    stems = {file: file.path.lower().rpartition(".")[0] for file in files}
    known = set(stems.values())

    def shot(file: Found) -> str:
        shorter, _, tag = stems[file].rpartition(".")
        is_tagged_export = file.path.lower().endswith(EXPORT_SUFFIXES) and shorter in known and tag[:1].isalpha()
        return shorter if is_tagged_export and os.sep not in tag else stems[file]

    return _grouped(stems, shot)


def _exports(namesakes: list[Found], options: ReadOptions) -> Iterator[tuple[Found, str]]:
    """A name only nominates a file: cameras reuse their numbers, and a shot that is passed over is never judged."""
    renditions = [rendition for file in namesakes if (rendition := _rendition(file, options))]
    best = max(renditions, key=lambda rendition: rendition.merit, default=None)
    if best is None or not best.has_temperatures:
        return
    for other in renditions:
        is_alike = _is_picture_of if other.values.ndim == 3 else _is_export_of
        if other is not best and not other.is_sequence and is_alike(other.values, best.values):
            yield other.file, message("it shows the same shot as {name}", name=best.file.name)


def _rendition(file: Found, options: ReadOptions) -> _Rendition | None:
    try:
        if (rgb := plain_picture(Path(file.path))) is not None:
            return _Rendition(file, rgb)
        with closing(read_frames(file.path, options)) as frames:
            first = next(frames)
            is_trusted = first.celsius is not None and not first.capture.doubts
            return _Rendition(file, first.warmth, is_trusted, is_sequence=next(frames, None) is not None)
    except (ReadError, OSError):
        return None


def _is_export_of(values: NDArray[Any], warmth: NDArray[Any]) -> bool:
    """Whichever way up it was saved."""
    return any(follows(values, np.rot90(warmth, turns)) for turns in range(4))


def follows(values: NDArray[Any], warmth: NDArray[Any]) -> bool:
    """Whether every pixel follows one smooth curve of warmth."""
    if warmth.shape != values.shape:
        return False
    known = np.isfinite(warmth) & np.isfinite(values)
    x, y = warmth[known], values[known]
    if not (x.size and np.ptp(x) and np.ptp(y)):
        return False
    fitted = [x.argmin(), x.argmax(), *range(0, x.size, x.size // _FITTED_PIXELS + 1)]
    curve, _ = np.polynomial.Polynomial.fit(x[fitted], y[fitted], 3, full=True)
    return bool(np.abs(curve(x) - y).max() <= _SAME_NUMBERS * np.ptp(y))


def _is_picture_of(rgb: NDArray[Any], warmth: NDArray[Any]) -> bool:
    """Whether colour follows warmth, in whatever palette and whichever way up."""
    channels = np.stack([_small(channel).ravel() for channel in np.moveaxis(rgb, 2, 0)], axis=1)
    small, total = _small(warmth), float(channels.var(axis=0).sum())
    # Even steps tell the few hot pixels apart, and quantiles the many others.
    shares = np.linspace(0, 1, _WARMTH_STEPS)
    steps = np.digitize(small, np.unique([*np.quantile(small, shares), *(small.min() + shares * np.ptp(small))]))
    left_over = []
    for turns in range(4):
        step = np.rot90(steps, turns).ravel()
        sums = np.stack([np.bincount(step, channel) for channel in channels.T], axis=1)
        left_over.append(float((channels - sums[step] / np.bincount(step)[step, None]).var(axis=0).sum()))
    return min(left_over) < (1 - _SAME_COLOURS) * total


def _small(values: NDArray[Any]) -> NDArray[np.float64]:
    image = Image.fromarray(np.nan_to_num(values.astype(np.float32), posinf=0, neginf=0))
    return np.asarray(image.resize((_COMPARED_SIDE, _COMPARED_SIDE), Image.Resampling.BOX), np.float64)
