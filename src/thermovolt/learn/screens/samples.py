"""Crops of freshly rendered screens."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from fontTools.ttLib import TTFont
from torch.utils.data import IterableDataset, get_worker_info

from thermovolt.colourbar.layers import CELL_PX, LAYERS
from thermovolt.learn.chance import sample_generator
from thermovolt.learn.folders import read_folder
from thermovolt.records.base import ByteArray
from thermovolt.records.errors import InputError
from thermovolt.simulate.screens.layouts import Materials, RenderedScreen, render_screen

Crop = tuple[ByteArray, ByteArray, ByteArray]

_CROP_CELLS = 56
_CROPS_PER_SCREEN = 16
_SCREENS_IN_POOL = 64
_FOCUS_ODDS = {"bar": 0.27, "text": 0.2, "spot": 0.13, None: 0.4}
_PHOTO_SIZE = (640, 480)
_MIN_SCENE_SIDE_PX = 60
_DARK_PHOTO = 35


def gather_materials(folders: Sequence[Path], font_folders: Sequence[Path]) -> Materials:
    """The measured thermograms in each folder, their photos, and fonts: matplotlib's and those given."""
    groups, photos = [], []
    for folder in folders:
        scenes = []
        for thermogram in read_folder(folder):
            if thermogram.source in ("radiometric", "table") and min(thermogram.warmth.shape) >= _MIN_SCENE_SIDE_PX:
                scenes.append(np.nan_to_num(thermogram.warmth, nan=float(np.nanmin(thermogram.warmth))))
                if thermogram.visible is not None and thermogram.visible.mean() > _DARK_PHOTO:
                    photo = cv2.resize(thermogram.visible, _PHOTO_SIZE, interpolation=cv2.INTER_AREA)
                    photos.append(np.asarray(photo, np.uint8))
        groups += [scenes] if scenes else []
    if not photos:
        raise InputError("found nothing to render: the folders must hold measured thermograms, some with a lit photo")
    bundled = Path(matplotlib.get_data_path()).glob("fonts/ttf/DejaVu*.ttf")
    given = (path for folder in font_folders for path in folder.rglob("*.[ot]t[fc]"))
    characters = {path: TTFont(path, fontNumber=0).getBestCmap() or {} for path in sorted({*bundled, *given})}
    latin, chinese = ([path for path in characters if ord(letter) in characters[path]] for letter in "g温")
    return Materials(groups, photos, latin, chinese)


class Crops(IterableDataset[Crop]):
    """Rendering costs more than cropping, so screens are drawn a pool at a time and each is cropped several times."""

    def __init__(self, materials: Materials, count: int) -> None:
        self.materials, self.count = materials, count

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[Crop]:
        random, worker = sample_generator(), get_worker_info()
        left = self.count // (worker.num_workers if worker else 1)
        while left > 0:
            seeds = random.integers(2**62, size=min(_SCREENS_IN_POOL, -(-left // _CROPS_PER_SCREEN)))
            crops = [crop for seed in seeds for crop in _crops(render_screen(self.materials, int(seed)), random)]
            yield from (crops[index] for index in random.permutation(len(crops))[:left])
            left -= len(crops)


def _crops(screen: RenderedScreen, random: np.random.Generator) -> Iterator[Crop]:
    """Most lie round a bar, text or a crosshair, which cover little of a screen."""
    size = np.array(screen.layers.shape[:2])
    places = {name: np.argwhere(screen.layers[..., LAYERS.index(name)] > 127) for name in _FOCUS_ODDS if name}
    short = np.maximum(_CROP_CELLS - size, 0)
    rgb = np.pad(screen.rgb, [*((0, CELL_PX * each) for each in short), (0, 0)], "edge")
    layers = np.pad(screen.layers, [*((0, each) for each in short), (0, 0)], "edge")
    hot_details = np.pad(screen.hot_details, [(0, each) for each in short], "edge")
    for focus in random.choice(np.array(list(_FOCUS_ODDS)), _CROPS_PER_SCREEN, p=list(_FOCUS_ODDS.values())):
        centre = random.choice(places[focus]) if len(places.get(focus, ())) else random.integers(size)
        top, left = np.clip(centre - random.integers(8, _CROP_CELLS - 8, 2), 0, size + short - _CROP_CELLS)
        cells = np.s_[top : top + _CROP_CELLS, left : left + _CROP_CELLS]
        pixels = tuple(slice(CELL_PX * side.start, CELL_PX * side.stop) for side in cells)
        yield rgb[pixels].copy(), layers[cells].transpose(2, 0, 1).copy(), hot_details[cells].copy()
