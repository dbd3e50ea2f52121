"""The real pictures that show a colour bar, what is printed on them, and the temperatures behind them."""

import json
from dataclasses import dataclass
from pathlib import Path

import cv2

from benchmarks.timing import REAL_DATA
from thermovolt.formats.pictures import decode_rgb
from thermovolt.formats.temperatures import celsius_from
from thermovolt.reading import read

# Model-labelled from the pictures, in the unit that the camera used.
_PRINTED = {
    "dlt664/C600_std1.jpg": (-0.8, 49.7, "C"),
    "dlt664/C600_std3.jpg": (-12.7, 46.8, "C"),
    "dlt664/C600_std5.jpg": (16.6, 35.8, "C"),
    "dlt664/C600_std6.jpg": (-3.9, 25.2, "C"),
    "flir/AX8_example.jpg": (22.9, 27.0, "C"),
    "flir/B360_blowerdoor.jpg": (11.8, 17.2, "C"),
    "flir/C2_afci.jpg": (4.8, 16.1, "C"),
    "flir/E30bx_pv.jpg": (-5.5, 12.6, "C"),
    "flir/E30bx_street.jpg": (5, 19, "C"),
    "flir/E40_detect.jpg": (18.3, 23.9, "C"),
    "flir/E40bx_test.jpg": (4.3, 35.7, "C"),
    "flir/E54_a.jpg": (29.5, 36.5, "C"),
    "flir/E5_pip.jpg": (27.0, 35.6, "C"),
    "flir/E60_car.jpg": (-11, 13, "C"),
    "flir/E60_windmill.jpg": (46.7, 74.7, "F"),
    "flir/E60bx_bats.jpg": (37.0, 49.0, "C"),
    "flir/E8xt_a.jpg": (14.0, 139, "C"),
    "flir/InfraCAM_200deg.jpg": (90, 161, "F"),
    "flir/InfraCAM_termografia.jpg": (22, 30, "C"),
    "flir/P640_water.jpg": (4.0, 10.8, "C"),
    "flir/SC660_IR2412.jpg": (22.9, 30.2, "C"),
    "flir/SC660_iguana.jpg": (24.7, 46.1, "C"),
    "flir/T420_halo.jpg": (-32.0, 0.0, "C"),
    "flir/T420_train.jpg": (34.1, 186.4, "C"),
    "flir/T540_a.jpg": (22.5, 26.6, "C"),
    "flir/b60_tower.jpg": (9, 33, "F"),
    "flir/b60_tower2.jpg": (9.0, 25.8, "F"),
    "flir/i7_ducks.jpg": (45, 64, "F"),
    "hti/HT04D_p1.jpg": (13.8, 26.1, "C"),
    "infiray/P2Pro_test.jpg": (24.3, 27.5, "C"),
    "infiray/VevorSC240M_a.jpg": (19.4, 142.0, "C"),
    "unit/UTi260B_fahrenheit.bmp": (67.6, 71.0, "F"),
    "unit/UTi260B_typical.bmp": (16.9, 83.0, "C"),
}
# Where the first and last ticks stand, as shares of the picture's height. Model-labelled too.
_TICK_ROWS = {
    "transformer06.png": (0.788, 0.227),
    "transformer08.png": (0.925, 0.186),
    "transformer10.jpg": (0.976, 0.005),
}


@dataclass(frozen=True)
class BarPicture:
    path: Path
    scale_c: tuple[float, float]
    """The end labels, or the first and last ticks."""
    tick_rows: tuple[float, float] | None = None

    @property
    def maker(self) -> str:
        return self.path.parent.name

    def rgb(self):
        return decode_rgb(self.path)

    def truth(self, shape):
        """The file's own temperatures on a picture's grid, where the two are known to show the same view."""
        return cv2.resize(read(self.path).celsius, shape[1::-1]) if self.maker in ("flir", "dlt664") else None


def bar_pictures() -> list[BarPicture]:
    pictures = [
        BarPicture(REAL_DATA / "cameras" / name, (celsius_from(low, unit), celsius_from(high, unit)))
        for name, (low, high, unit) in _PRINTED.items()
    ]
    for name, printed in json.loads((REAL_DATA / "pictures" / "scales.json").read_bytes()).items():
        values = printed.get("scale_c") or printed["ticks_c"]
        pictures.append(BarPicture(REAL_DATA / "pictures" / name, (values[0], values[-1]), _TICK_ROWS.get(name)))
    return pictures


def unseen_files() -> list[Path]:
    """Kept out of all training and tuning."""
    folder = REAL_DATA / "other_cameras" / "images"
    return sorted([*folder.glob("t630_*.jpg"), *folder.glob("gf306_*.jpg")])
