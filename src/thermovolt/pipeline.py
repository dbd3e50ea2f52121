"""One image from pixels to findings.

Measuring is slow and needs the image. Grading is instant and needs only the measurement, the context and the rules.
"""

import hashlib
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from thermovolt.equipment.otsu import outline_by_otsu
from thermovolt.equipment.regions import Region
from thermovolt.equipment.segmenter import DEFAULT_MIN_SCORE, Segmenter
from thermovolt.formats.bare_numbers import checked_as_celsius
from thermovolt.grading.image import grade_image
from thermovolt.grading.rules import Rulebook
from thermovolt.heating.columns.fault_maps import HeatingModel
from thermovolt.heating.examine import examine
from thermovolt.heating.model import MODEL_FILE
from thermovolt.networks import DESCRIPTION_FILE, NETWORK_FILE, Device, shipped_folder
from thermovolt.reading import FileSource, read
from thermovolt.records.base import FloatArray, Point, Record
from thermovolt.records.context import Context
from thermovolt.records.equipment import Equipment
from thermovolt.records.inspection import Inspection, MarkReading
from thermovolt.records.measurement import Measurement
from thermovolt.records.read_options import ReadOptions
from thermovolt.records.thermogram import Mark, Thermogram, summarise


class SiteSetting(Record):
    folder: Path
    revision: str
    """Of what it had been taught when it was chosen."""


class MeasureSettings(Record):
    """All that a measurement depends on, besides the file."""

    reading: ReadOptions = ReadOptions()
    every: int = Field(default=1, ge=1)
    segmenter: Literal["network", "otsu"] = "network"
    min_score: float = Field(default=DEFAULT_MIN_SCORE, ge=0, le=1)
    segmenter_model: Path | None = None
    heating_model: Path | None = None
    site: SiteSetting | None = None
    device: Device = "cpu"

    def model_files(self) -> list[Path]:
        folders = [self.heating_model or shipped_folder("heating"), shipped_folder("screens"), shipped_folder("lines")]
        if self.segmenter == "network":
            folders.append(self.segmenter_model or shipped_folder("segmenter"))
        paths = (folder / name for folder in folders for name in (DESCRIPTION_FILE, NETWORK_FILE))
        return [path for path in (*paths, MODEL_FILE) if path.is_file()]

    def fingerprint(self) -> str:
        """Changes with the settings, the content of the models and the release, but not with where they run."""
        settings = self.model_dump_json(exclude={"segmenter_model", "heating_model", "site", "device"})
        settings += f" site {self.site.revision}" if self.site else ""
        digest = hashlib.sha256(f"{version('thermovolt')} {settings}".encode())
        for path in self.model_files():
            digest.update(path.read_bytes())
        return digest.hexdigest()

    def check(self) -> None:
        """Raise InputError now, before any work, if the user's own model or a GPU cannot be used."""
        if self.segmenter_model or self.heating_model or self.device != "cpu":
            instruments_for(self).load()


@dataclass(frozen=True)
class Instruments:
    """The models that some settings call for, each loaded on first use."""

    settings: MeasureSettings

    @cached_property
    def heating(self) -> HeatingModel:
        return HeatingModel(self.settings.heating_model, self.settings.device)

    @cached_property
    def _segmenter(self) -> Segmenter:
        return Segmenter(self.settings.segmenter_model, self.settings.device)

    @cached_property
    def fingerprint(self) -> str:
        return self.settings.fingerprint()

    def load(self) -> None:
        """Load now, so that a damaged model or a missing GPU is not blamed on an image."""
        if self.settings.segmenter == "network":
            self._segmenter.load()
        self.heating.load()

    def measure(self, thermogram: Thermogram, equipment: Sequence[Equipment] | None = None) -> Measurement:
        return examine(thermogram, self.outline(thermogram) if equipment is None else equipment, self.heating)

    def with_insulation(self, thermogram: Thermogram, equipment: Sequence[Equipment]) -> list[Equipment]:
        """The equipment, with the sheds found on any column that a person drew."""
        drawn = [item for item in equipment if item.family == "column" and item.insulation is None]
        if not drawn or self.settings.segmenter == "otsu":
            return list(equipment)
        found = self._segmenter.insulation_of(
            thermogram, [(item.kind, np.array(item.outline, np.float32)) for item in drawn]
        )
        sheds = {
            item.id: stretches.tolist() for item, stretches in zip(drawn, found, strict=True) if stretches is not None
        }
        return [
            Equipment.model_validate(dict(item) | {"insulation": sheds.get(item.id, item.insulation)})
            for item in equipment
        ]

    def outline(self, thermogram: Thermogram) -> tuple[Equipment, ...]:
        if self.settings.segmenter == "otsu":
            return outline_by_otsu(thermogram)
        return self._segmenter.outline(thermogram, self.settings.min_score)


Judge = Callable[[Thermogram, Instruments, Context, Rulebook | None], Inspection]
"""Measures and grades in a way of its own."""


def instruments_for(settings: MeasureSettings) -> Instruments:
    """Shared within a process, for as long as the model files stay as they are."""
    return _instruments(settings, tuple(path.stat().st_mtime_ns for path in settings.model_files()))


@lru_cache(maxsize=2)
def _instruments(settings: MeasureSettings, model_stamps: tuple[int, ...]) -> Instruments:
    return Instruments(settings)


def inspect(
    image: Thermogram | FileSource | NDArray[Any],
    context: Context | Mapping[str, object] | None = None,
    *,
    settings: MeasureSettings | None = None,
    rulebook: Rulebook | None = None,
    judge: Judge | None = None,
) -> Inspection:
    """Inspect a thermogram, a file (of a sequence, its first frame) or an array of Celsius temperatures.

    Raises ReadError for a file that cannot be read, or an array that cannot be Celsius.
    """
    settings = settings or MeasureSettings()
    known = Context.model_validate(context or {})
    if isinstance(image, np.ndarray):
        thermogram = checked_as_celsius(Thermogram.from_celsius(image))
    else:
        thermogram = image if isinstance(image, Thermogram) else read(image, settings.reading)
    instruments = instruments_for(settings)
    if judge:
        inspection = judge(thermogram, instruments, known, rulebook)
    else:
        inspection = grade_image(instruments.measure(thermogram), known, rulebook)
    name = Path(image).name if isinstance(image, str | PathLike) else ""
    return inspection.model_copy(update={"file": name, "marks": read_camera_marks(thermogram)})


def read_camera_marks(thermogram: Thermogram) -> tuple[MarkReading, ...]:
    return tuple(read_mark(thermogram, mark, "camera") for mark in thermogram.capture.marks if mark.points)


def read_mark(thermogram: Thermogram, mark: Mark, origin: Literal["camera", "reviewer"]) -> MarkReading:
    """The temperatures under a spot, box, ellipse or line."""
    reading = MarkReading(**dict(mark), origin=origin)
    if thermogram.celsius is None:
        return reading
    region = Region.under(mark, thermogram.celsius.shape)
    along_c = _along(thermogram.celsius, mark.points[0], mark.points[-1]) if mark.shape == "line" else ()
    return reading.model_copy(update=summarise(region.of(thermogram.celsius)) | {"along_c": along_c})


def _along(celsius: FloatArray, start: Point, end: Point) -> tuple[float | None, ...]:
    """One value for each pixel of the way."""
    first, last = np.clip([start, end], 0, np.array(celsius.shape[::-1]) - 1)
    columns, rows = np.rint(np.linspace(first, last, math.ceil(np.abs(last - first).max()) + 1)).astype(int).T
    return tuple(round(value, 2) if math.isfinite(value) else None for value in celsius[rows, columns].tolist())
