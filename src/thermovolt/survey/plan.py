"""How a survey measures and grades, which its store keeps from run to run."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Protocol

from thermovolt.context.book import ContextBook
from thermovolt.grading.rules import Rulebook, default_rulebook, load_rulebook
from thermovolt.messages import message, quantity
from thermovolt.names import printable
from thermovolt.pipeline import MeasureSettings
from thermovolt.records.base import Record
from thermovolt.records.problems import name_and_unit
from thermovolt.store.folder import STORE_FILE
from thermovolt.store.store import Store
from thermovolt.survey.history import History

_OPTION_NAMES = {"unit": "input-unit", "window_c": "window-temperature"}
"""Where an option is not named after its field."""


@cache
def _shipped(standards: tuple[str, ...]) -> Rulebook:
    return load_rulebook(standards)


class Origins(Record):
    """What the plan's rules and context were read from."""

    standards: tuple[str, ...] | None = None
    """The shipped ones, which each release may correct. None if it is not known where the rules came from."""
    rules: tuple[str, ...] = ()
    """The paths of the user's own files."""
    sheet: str | None = None
    """Its path, or only its name if it was uploaded."""

    def rulebook_now(self) -> Rulebook | None:
        """None if its files are not all there, as on another computer, so that the survey's copy must do."""
        files = [Path(path) for path in self.rules]
        if self.standards is None or not all(file.is_file() for file in files):
            return None
        return load_rulebook(self.standards, files) if files else _shipped(self.standards)

    def inputs(self) -> list[Path]:
        """Files that may lie among the images, and are none."""
        return [Path(self.sheet)] if self.sheet and Path(self.sheet).is_absolute() else []


@dataclass(frozen=True)
class SurveyPlan:
    measuring: MeasureSettings = field(default_factory=MeasureSettings)
    rulebook: Rulebook = field(default_factory=default_rulebook)
    context: ContextBook = field(default_factory=ContextBook)
    origins: Origins = field(default_factory=Origins)

    @classmethod
    def new(cls) -> "SurveyPlan":
        """That of a survey for which nothing was chosen."""
        return cls(origins=Origins(standards=()))

    @classmethod
    def of(cls, store: Store) -> "SurveyPlan":
        if (measuring := store.settings.find("measuring", MeasureSettings)) is None:
            return cls.new()
        rulebook, context = store.settings.get("rulebook", Rulebook), store.settings.get("context", ContextBook)
        return cls(measuring, rulebook, context, store.settings.find("origins", Origins) or Origins())

    @classmethod
    def kept_in(cls, folder: Path) -> "SurveyPlan":
        if not (folder / STORE_FILE).is_file():
            return cls.new()
        with Store(folder, create=True) as store:
            return cls.of(store)

    def applied_to(self, kept: "SurveyPlan") -> "SurveyPlan":
        """A whole plan keeps nothing of the one before."""
        return self

    def keep(self, store: Store) -> None:
        """The device is not kept, since the survey may be opened on another computer."""
        with store.transaction():
            store.settings.put("measuring", self.measuring.model_copy(update={"device": "cpu"}))
            store.settings.put("rulebook", self.rulebook)
            store.settings.put("context", self.context)
            store.settings.put("origins", self.origins)


class PlanChange(Protocol):
    def applied_to(self, kept: SurveyPlan) -> SurveyPlan: ...


@dataclass(frozen=True)
class SettingChange:
    """A setting that a run changed, in words. None is its default."""

    name: str
    before: str | None
    after: str | None

    @property
    def words(self) -> str:
        if self.before == self.after:
            return message("{setting} {value} has changed", setting=self.name, value=self.after or "")
        before, after = (value or message("its default") for value in (self.before, self.after))
        return message("{setting} from {before} to {after}", setting=self.name, before=before, after=after)

    def __str__(self) -> str:
        return str(self.words)


@dataclass(frozen=True)
class _InForce:
    words: str
    content: object = None
    """Whatever can change while the words stay the same."""


def option_name(field: str) -> str:
    return _OPTION_NAMES.get(field) or name_and_unit(field)[0]


def keep_settings(store: Store, plan: SurveyPlan, earlier: History | None) -> tuple[SettingChange, ...]:
    """Keep the plan, and the history unless it is None. Returns what that changed, which is nothing in a new survey."""
    with store.transaction():
        before = _in_force(store)
        plan.keep(store)
        if earlier is not None:
            earlier.keep(store)
        after = _in_force(store)
    pairs = {name: (before.get(name), after.get(name)) for name in (*before, *after) if before}
    return tuple(
        SettingChange(name, old.words if old else None, new.words if new else None)
        for name, (old, new) in pairs.items()
        if old != new
    )


def settings_in_words(store: Store) -> dict[str, str]:
    """The standard, and all that is not at its default, by the names of the options."""
    return {name: setting.words for name, setting in _in_force(store).items()}


def _in_force(store: Store) -> dict[str, _InForce]:
    if store.settings.find("measuring", MeasureSettings) is None:
        return {}
    plan, earlier = SurveyPlan.of(store), store.settings.earlier()
    measuring, book = plan.measuring, plan.context
    settings: dict[str, _InForce] = {message("standard"): _InForce(plan.rulebook.standards[0].name, plan.rulebook)}
    if book.rows or plan.origins.sheet:
        settings[message("context")] = _InForce(Path(plan.origins.sheet or "a sheet").name, book.rows)
    if earlier:
        settings[message("previous")] = _InForce(" and ".join(dict.fromkeys(seen.survey for seen in earlier)), earlier)
    if measuring.site:
        settings[message("site")] = _InForce(printable(measuring.site.folder.name), measuring.site)
    if models := [folder for folder in (measuring.segmenter_model, measuring.heating_model) if folder]:
        settings[message("model")] = _InForce(printable(" and ".join(folder.name for folder in models)), models)
    values = book.defaults.model_dump(exclude_none=True) | measuring.reading.given()
    values |= measuring.model_dump(include={"segmenter", "min_score", "every"}, exclude_defaults=True)
    return settings | {
        option_name(name): _InForce(_in_words(value, name_and_unit(name)[1])) for name, value in values.items()
    }


def _in_words(value: Any, unit: str = "") -> str:
    if isinstance(value, tuple):
        return " ".join(map(_in_words, value)) + unit
    return quantity(value, unit, digits=5) if isinstance(value, float) else f"{value}{unit}"
