"""What a user chooses about a survey, laid over what it has kept."""

import os
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from thermovolt.context.book import ContextBook
from thermovolt.context.reader import read_context_sheet
from thermovolt.grading.rules import load_rulebook
from thermovolt.messages import message
from thermovolt.names import printable
from thermovolt.networks import Device, describe
from thermovolt.pipeline import MeasureSettings, SiteSetting
from thermovolt.records.base import Record
from thermovolt.records.context import Context
from thermovolt.records.errors import InputError
from thermovolt.records.read_options import PictureOptions, ReadOptions
from thermovolt.records.thermogram import SceneParameters
from thermovolt.store.site import SiteStore
from thermovolt.survey.plan import Origins, SurveyPlan, option_name

_CONDITIONS = ("ambient_c", "load_pct", "wind_m_s")
_MEASURING = ("segmenter", "min_score", "every")
_READING = (*SceneParameters.model_fields, *PictureOptions.model_fields, "kelvin_per_count")
_CLEARABLE = (
    *("all", "standard", "rules", "context", "previous", "site", "model"),
    *map(option_name, (*_CONDITIONS, *_MEASURING, *_READING)),
)


class Settings(Record):
    """How to measure and grade a survey. It keeps them, so whatever is left out stays as it was.

    >>> import thermovolt
    >>> settings = thermovolt.Settings(standards=["neta"], ambient_c=18, context="assets.csv")
    >>> thermovolt.inspect_survey("card", "may", settings).settings
    {'standard': '...NETA...', 'context': 'assets.csv', 'ambient': '18 °C'}
    >>> print(*thermovolt.inspect_survey("card", "may", thermovolt.Settings(clear=["ambient"])).changes)
    ambient from 18 °C to its default
    """

    standards: tuple[str, ...] = ()
    """Such as "neta". These and `rules` together replace those that were kept."""
    rules: tuple[Path, ...] = ()
    """Your own rules files. Each run reads them again, and grades by the survey's copy if they are gone."""
    context: Path | None = None
    """A sheet of assets, loads and weather, which is copied into the survey."""
    ambient_c: float | None = Field(default=None, ge=-90)
    load_pct: float | None = Field(default=None, ge=0)
    wind_m_s: float | None = Field(default=None, ge=0)
    previous: tuple[Path, ...] = ()
    """The folders of earlier surveys, whose history is copied into this one."""
    site: Path | None = None
    """The folder of a site, whose views are recognised and which is told what the survey finds."""
    reading: ReadOptions = ReadOptions()
    """Its humidity is the survey's too."""
    segmenter: Literal["network", "otsu"] | None = None
    min_score: float | None = Field(default=None, ge=0, le=1)
    models: tuple[Path, ...] = ()
    """The folders of your own segmenter, heating model or both."""
    every: int | None = Field(default=None, ge=1)
    """Take every so many frames of a sequence."""
    device: Device = "cpu"
    """For this run alone."""
    clear: tuple[str, ...] = ()
    """Settings to put back to their defaults first, by the names in `Survey.settings`; or "all"."""

    def earlier_surveys(self) -> tuple[Path, ...] | None:
        """None if the history stays as it is."""
        return self.previous if self.previous or self._clears("previous") else None

    def _clears(self, *names: str) -> bool:
        return not {"all", *names}.isdisjoint(map(option_name, self.clear))

    def applied_to(self, kept: SurveyPlan) -> SurveyPlan:
        """Raises InputError for a setting that cannot be used."""
        if unknown := [name for name in self.clear if option_name(name) not in _CLEARABLE]:
            raise InputError(f"there is no setting {unknown[0]!r} to clear; choose from {', '.join(_CLEARABLE)}")
        origins, book, sheet = kept.origins, kept.context, kept.origins.sheet
        if self.standards or self.rules or self._clears("standard", "rules"):
            origins = Origins(standards=self.standards, rules=tuple(map(_absolute, self.rules)))
        rulebook = load_rulebook(self.standards, self.rules) if self.rules else origins.rulebook_now() or kept.rulebook
        if self.context:
            book, sheet = read_context_sheet(self.context), _absolute(self.context)
        elif self._clears("context"):
            book, sheet = ContextBook(), None
        book = book.model_copy(update={"defaults": self._conditions(kept.context.defaults)})
        return SurveyPlan(self._measuring(kept.measuring), rulebook, book, origins.model_copy(update={"sheet": sheet}))

    def _measuring(self, kept: MeasureSettings) -> MeasureSettings:
        fields = self._uncleared({name: getattr(kept, name) for name in _MEASURING})
        fields |= self.model_dump(include=set(_MEASURING), exclude_none=True)
        given = _by_task(self.models)
        if "segmenter_model" in given and fields.get("segmenter") == "otsu":
            raise InputError(f"{given['segmenter_model']} holds a segmenter, which --segmenter otsu would not use")
        models = {} if self._clears("model") else kept.model_dump(include={"segmenter_model", "heating_model"})
        for folder in (models | given).values():
            if folder and not folder.is_dir():
                why = message("the survey's model {folder} is not there", folder=str(folder))
                raise InputError(why.at_terminal(f"{why}; give --model DIR or --clear model"))
        if home := self.site or (None if self._clears("site") or not kept.site else kept.site.folder):
            with SiteStore(home) as site:
                fields["site"] = SiteSetting(folder=home.resolve(), revision=site.views.revision)
        reading = ReadOptions().updated(**self._uncleared(kept.reading.given()) | self.reading.given())
        return MeasureSettings.model_validate({"reading": reading, "device": self.device} | fields | models | given)

    def _conditions(self, kept: Context) -> Context:
        given = Context().model_copy(
            update=self.model_dump(include=set(_CONDITIONS)) | {"humidity_pct": self.reading.scene.humidity_pct}
        )
        given.check()
        return Context(**self._uncleared(kept.model_dump())).overridden_by(given)

    def _uncleared(self, fields: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in fields.items() if not self._clears(option_name(name))}


def _absolute(path: Path) -> str:
    return printable(os.path.abspath(path))  # noqa: PTH100


def _by_task(models: tuple[Path, ...]) -> dict[str, Path]:
    """Each folder under the name of the setting that its task calls for."""
    settings = {}
    for folder in models:
        task = describe(folder).task
        if f"{task}_model" not in MeasureSettings.model_fields:
            raise InputError(f"{folder} holds a {task}; --model takes a segmenter or a heating model")
        if f"{task}_model" in settings:
            raise InputError(f"--model names two {task} models; give one")
        settings[f"{task}_model"] = folder.resolve()
    return settings
