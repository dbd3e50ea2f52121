"""Thermal inspection of high-voltage equipment: `read`, `inspect`, `inspect_survey` and `open_survey`.

The public names load on first use, so that `thermovolt --help` does not pay for NumPy and OpenCV.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from thermovolt.library.image import inspect as inspect
    from thermovolt.library.site import teach_site as teach_site
    from thermovolt.library.survey import Survey as Survey
    from thermovolt.library.survey import SurveyRun as SurveyRun
    from thermovolt.library.survey import inspect_survey as inspect_survey
    from thermovolt.library.survey import open_survey as open_survey
    from thermovolt.reading import read as read
    from thermovolt.reading import read_frames as read_frames
    from thermovolt.records.context import Context as Context
    from thermovolt.records.corrections import AddEquipment as AddEquipment
    from thermovolt.records.corrections import AddFinding as AddFinding
    from thermovolt.records.corrections import AddMark as AddMark
    from thermovolt.records.corrections import AssignContext as AssignContext
    from thermovolt.records.corrections import ChooseView as ChooseView
    from thermovolt.records.corrections import ConfirmOutlines as ConfirmOutlines
    from thermovolt.records.corrections import Correction as Correction
    from thermovolt.records.corrections import Decide as Decide
    from thermovolt.records.corrections import EditEquipment as EditEquipment
    from thermovolt.records.corrections import LendReference as LendReference
    from thermovolt.records.corrections import MoveMark as MoveMark
    from thermovolt.records.corrections import MoveReference as MoveReference
    from thermovolt.records.corrections import RemoveEquipment as RemoveEquipment
    from thermovolt.records.corrections import RemoveMark as RemoveMark
    from thermovolt.records.corrections import RemoveRegion as RemoveRegion
    from thermovolt.records.corrections import SetDisplay as SetDisplay
    from thermovolt.records.corrections import SetScene as SetScene
    from thermovolt.records.corrections import Step as Step
    from thermovolt.records.corrections import WriteNote as WriteNote
    from thermovolt.records.display import Display as Display
    from thermovolt.records.equipment import Equipment as Equipment
    from thermovolt.records.errors import InputError as InputError
    from thermovolt.records.errors import ReadError as ReadError
    from thermovolt.records.errors import ResultsAtRiskError as ResultsAtRiskError
    from thermovolt.records.history import AssetHistory as AssetHistory
    from thermovolt.records.inspection import Finding as Finding
    from thermovolt.records.inspection import Inspection as Inspection
    from thermovolt.records.inspection import Severity as Severity
    from thermovolt.records.read_options import PictureOptions as PictureOptions
    from thermovolt.records.read_options import ReadOptions as ReadOptions
    from thermovolt.records.results import Counts as Counts
    from thermovolt.records.results import Overview as Overview
    from thermovolt.records.thermogram import Mark as Mark
    from thermovolt.records.thermogram import SceneParameters as SceneParameters
    from thermovolt.records.thermogram import Thermogram as Thermogram
    from thermovolt.records.views import View as View
    from thermovolt.report.options import ReportOptions as ReportOptions
    from thermovolt.report.options import SurveyDetails as SurveyDetails
    from thermovolt.report.writing import Written as Written
    from thermovolt.store.store import FindingRow as FindingRow
    from thermovolt.store.store import ImageRow as ImageRow
    from thermovolt.survey.plan import SettingChange as SettingChange
    from thermovolt.survey.settings import Settings as Settings

_NAMES_BY_HOME = {
    "library.image": ("inspect",),
    "library.site": ("teach_site",),
    "library.survey": ("Survey", "SurveyRun", "inspect_survey", "open_survey"),
    "reading": ("read", "read_frames"),
    "records.context": ("Context",),
    "records.corrections": (
        "AddEquipment",
        "AddFinding",
        "AddMark",
        "AssignContext",
        "ChooseView",
        "ConfirmOutlines",
        "Correction",
        "Decide",
        "EditEquipment",
        "LendReference",
        "MoveMark",
        "MoveReference",
        "RemoveEquipment",
        "RemoveMark",
        "RemoveRegion",
        "SetDisplay",
        "SetScene",
        "Step",
        "WriteNote",
    ),
    "records.display": ("Display",),
    "records.equipment": ("Equipment",),
    "records.errors": ("InputError", "ReadError", "ResultsAtRiskError"),
    "records.history": ("AssetHistory",),
    "records.inspection": ("Finding", "Inspection", "Severity"),
    "records.read_options": ("PictureOptions", "ReadOptions"),
    "records.results": ("Counts", "Overview"),
    "records.thermogram": ("Mark", "SceneParameters", "Thermogram"),
    "records.views": ("View",),
    "report.options": ("ReportOptions", "SurveyDetails"),
    "report.writing": ("Written",),
    "store.store": ("FindingRow", "ImageRow"),
    "survey.plan": ("SettingChange",),
    "survey.settings": ("Settings",),
}
_HOMES = {name: home for home, names in _NAMES_BY_HOME.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'thermovolt' has no attribute {name!r}")
    return getattr(import_module(f"thermovolt.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
