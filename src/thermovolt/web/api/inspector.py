"""The work done for one request. Arguments and results are plain data, so a worker process can do it."""

from dataclasses import dataclass, replace
from typing import Annotated, TypeVar

import numpy as np
from pydantic import AfterValidator, ConfigDict, Field, ValidationError

from thermovolt.formats.bare_numbers import checked_as_celsius
from thermovolt.formats.binary import blaming_the_file
from thermovolt.formats.pictures import decode_rgb
from thermovolt.formats.temperatures import measured
from thermovolt.grading.rules import Rulebook
from thermovolt.pipeline import MeasureSettings, inspect, instruments_for
from thermovolt.reading import read_frame
from thermovolt.records.base import Record
from thermovolt.records.context import Context
from thermovolt.records.errors import InputError
from thermovolt.records.inspection import Inspection
from thermovolt.records.problems import worded
from thermovolt.records.read_options import ReadOptions
from thermovolt.records.thermogram import Capture, Thermogram
from thermovolt.survey.recognition import judge

MAX_ARRAY_VALUES = 2048 * 2048
R = TypeVar("R", bound=Record)
_Row = Annotated[list[float | None], AfterValidator(lambda row: np.array(row, np.float32))]
"""Packed as soon as it is read, which is quicker than holding a Python number for every pixel of the frame."""


class Temperatures(Record):
    """One frame as numbers."""

    model_config = ConfigDict(allow_inf_nan=True)

    celsius: list[_Row] = Field(
        description="Rows from the top, all equally long; null where nothing was measured.", fail_fast=True
    )
    context: Context = Context()
    name: str = Field(default="", max_length=1000, description="Comes back as `file`.")


@dataclass(frozen=True)
class PostedFile:
    name: str
    content: bytes
    photo: bytes | None
    frame: int
    context_json: str
    reading_json: str


@dataclass(frozen=True)
class Inspector:
    settings: MeasureSettings
    rulebook: Rulebook
    conditions: Context
    """For whatever a request does not state."""

    def load(self) -> None:
        instruments_for(self.settings).load()

    def inspect_file(self, posted: PostedFile) -> Inspection:
        context = _parsed(Context, posted.context_json or "{}", "context")
        reading = _parsed(ReadOptions, posted.reading_json, "reading") if posted.reading_json else self.settings.reading
        thermogram = read_frame(posted.content, posted.frame, reading)
        if thermogram is None:
            raise InputError(f"the file has no frame {posted.frame}")
        if posted.photo:
            with blaming_the_file("photo"):
                photo = decode_rgb(posted.photo)
            thermogram = replace(thermogram, load_visible=lambda _: photo)
        return self._inspect(thermogram, context, posted.name)

    def inspect_array(self, body: bytes) -> Inspection:
        # Counted before parsing, which takes thirty times the memory of terse JSON.
        if body.count(b",") > MAX_ARRAY_VALUES + len(Context.model_fields) + len(Temperatures.model_fields):
            raise InputError(f"an array may hold {MAX_ARRAY_VALUES:,} values; post a larger one as a .npy file")
        with np.errstate(over="ignore"):  # An impossible temperature becomes unmeasured.
            posted = _parsed(Temperatures, body, "the body")
        widths = set(map(len, posted.celsius))
        if len(widths) != 1 or not all(widths):
            raise InputError("celsius must be one or more rows of one length, and not empty")
        thermogram = checked_as_celsius(measured(np.array(posted.celsius), Capture()))
        return self._inspect(thermogram, posted.context, posted.name)

    def _inspect(self, thermogram: Thermogram, context: Context, name: str) -> Inspection:
        context.check()
        context = self.conditions.overridden_by(context)
        inspection = inspect(thermogram, context, settings=self.settings, rulebook=self.rulebook, judge=judge)
        return inspection.model_copy(update={"file": name})


def _parsed(record: type[R], text: str | bytes, name: str) -> R:
    try:
        return record.model_validate_json(text)
    except ValidationError as error:
        raise InputError(f"cannot use {name}: {worded(error)}") from None
