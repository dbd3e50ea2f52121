"""Two visits to a small simulated substation, each on disk as a camera's card and a context sheet, for the demo."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

import cv2
import tifffile
from PIL import Image

from thermovolt.files import replacing
from thermovolt.simulate.scenes import Fault, Scene, render_scene
from thermovolt.simulate.weather import Weather

IMAGES_FOLDER, SHEET_FILE = "simulated-images", "simulated-context.csv"

_BETWEEN_SHOTS = timedelta(minutes=4)
_DEFOCUS_PX = 4.0
_SHEET_COLUMNS = ("file", "bay", "asset", "voltage_kv", "load_a", "rating_a", "ambient_c", "wind_m_s")
_BAYS = {"Line 1": (132, 760, 1250), "Transformer 1": (132, 410, 630), "Feeder 3": (22, 270, 400)}
"""Voltage in kV, load and rating in A."""
_AIR_C, _WIND_M_S = 18.0, 0.4
_NOT_PHOTOGRAPHED = ("Feeder 3", "F3 cable sealing end")
_MAKE_TAG, _MODEL_TAG = 271, 272


@dataclass(frozen=True)
class Shot:
    bay: str
    asset: str
    kind: str
    seed: int
    fault: Fault | None = None
    weather: Weather = "night"
    in_focus: bool = True

    def render(self) -> Scene:
        faults = [self.fault] if self.fault else []
        return render_scene(self.seed, kind=self.kind, weather=self.weather, faults=faults, air_c=_AIR_C)


SHOTS = (
    Shot("Line 1", "L1 surge arresters", "arrester", 1, Fault("whole_unit", 1.6), "even_night"),
    Shot("Line 1", "L1 voltage transformers", "voltage_transformer", 2),
    Shot("Line 1", "L1 current transformers", "current_transformer", 3, Fault("hot_spot", 9, phase=0)),
    Shot("Line 1", "L1 circuit breaker", "breaker", 4, Fault("hot_spot", 96, phase=2)),
    Shot("Line 1", "L1 busbar supports", "post_insulator", 5),
    Shot("Line 1", "L1 gantry strings", "insulator_string", 6),
    Shot("Transformer 1", "T1 bushings", "bushing", 7, Fault("hot_spot", 38)),
    Shot("Transformer 1", "T1 surge arresters", "arrester", 8, weather="even_night"),
    Shot("Transformer 1", "T1 voltage transformers", "voltage_transformer", 9, Fault("local_band", 4.5, phase=0)),
    Shot("Transformer 1", "T1 circuit breaker", "breaker", 10),
    Shot("Feeder 3", "F3 disconnector", "disconnector", 11),
    Shot("Feeder 3", "F3 current transformers", "current_transformer", 12, in_focus=False),
)
_EARLIER_FAULTS = {
    "L1 current transformers": None,
    "L1 circuit breaker": Fault("hot_spot", 31, phase=2),
    "T1 bushings": Fault("hot_spot", 24),
    "T1 circuit breaker": Fault("hot_spot", 42, phase=0),
}


@dataclass(frozen=True)
class Visit:
    shots: Sequence[Shot]
    begun: datetime
    load_share: float = 1.0
    """Of the loads in `_BAYS`."""
    trimmed_px: int = 0
    """From the left and the top, so that two visits are framed differently."""


LATEST_VISIT = Visit(SHOTS, datetime(2026, 9, 14, 21, 5))
FIRST_VISIT = Visit(
    [replace(shot, fault=_EARLIER_FAULTS[shot.asset]) for shot in SHOTS if shot.asset in _EARLIER_FAULTS],
    datetime(2026, 3, 16, 21, 30),
    load_share=0.8,
    trimmed_px=12,
)


def image_name(index: int) -> str:
    return f"SIM_{index + 1:04}.tiff"


def write_survey(folder: Path, visit: Visit = LATEST_VISIT) -> None:
    """Write the shots into `IMAGES_FOLDER` as float TIFFs with photos, and their context into `SHEET_FILE`."""
    rows: list[tuple[object, ...]] = []
    for index, shot in enumerate(visit.shots):
        scene, path = shot.render(), folder / IMAGES_FOLDER / image_name(index)
        celsius, photo = scene.thermogram.warmth, scene.thermogram.visible
        assert photo is not None
        cut = visit.trimmed_px
        celsius, photo = celsius[cut:, cut:], photo[2 * cut :, 2 * cut :]
        with replacing(path) as scratch:
            tifffile.imwrite(
                scratch,
                celsius if shot.in_focus else cv2.GaussianBlur(celsius, (0, 0), _DEFOCUS_PX),
                description="Unit: Celsius",
                metadata=None,
                datetime=visit.begun + index * _BETWEEN_SHOTS,
                extratags=[(_MAKE_TAG, "s", 0, "thermovolt", True), (_MODEL_TAG, "s", 0, "simulator", True)],
            )
        with replacing(path.with_suffix(".visible.jpg")) as scratch:
            Image.fromarray(photo).save(scratch, quality=88)
        voltage_kv, load_a, rating_a = _BAYS[shot.bay]
        rows.append(
            (path.name, shot.bay, shot.asset, voltage_kv, round(visit.load_share * load_a), rating_a, _AIR_C, _WIND_M_S)
        )
    with replacing(folder / SHEET_FILE) as scratch, scratch.open("w", encoding="utf-8", newline="") as sheet:
        csv.writer(sheet).writerows([_SHEET_COLUMNS, *rows, ("", *_NOT_PHOTOGRAPHED)])
