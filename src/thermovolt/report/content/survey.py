"""What every part of a report needs to know about the survey as a whole."""

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

from thermovolt.grading.rules import Rulebook
from thermovolt.languages import Language
from thermovolt.names import Assets
from thermovolt.records.context import Context
from thermovolt.records.history import AssetHistory
from thermovolt.records.inspection import Finding, Inspection
from thermovolt.records.visits import Deadlines, Defect
from thermovolt.report import wording
from thermovolt.report.content.site import current_among
from thermovolt.report.options import Presentation
from thermovolt.site.defects import list_defects
from thermovolt.store.site import ImageKey, SiteStore
from thermovolt.store.store import Group, Store
from thermovolt.survey.overview import overview_of
from thermovolt.survey.recognition import open_site

_MOST_KEPT_IMAGES = 10_000
"""As JSON, of a few kB each. Later ones are read from the store whenever they are wanted."""
_MOST_KEPT_PARSED = 500
"""Of those with findings, which are wanted several times for each. Parsed, they take ten times the memory."""


@dataclass(frozen=True)
class Entry:
    """A finding with its image."""

    number: int
    """From 1, worst first; the same in every document."""
    image_id: int
    image: Inspection
    finding: Finding

    @property
    def anchor(self) -> str:
        return f"finding-{self.number}"

    @property
    def key(self) -> tuple[int, str]:
        return self.image_id, self.finding.id


@dataclass
class Scope:
    """What one pass over the images gathers."""

    times: set[datetime] = field(default_factory=set)
    cameras: Counter[str] = field(default_factory=Counter)
    ambients_c: set[float] = field(default_factory=set)
    has_estimated_ambient: bool = False
    winds_m_s: set[float] = field(default_factory=set)
    doubts: Counter[str] = field(default_factory=Counter)
    """Of the images that were judged."""
    notes: Counter[str] = field(default_factory=Counter)
    """What was assumed or left out in reading the files that hold temperatures."""
    first_noted: dict[str, str] = field(default_factory=dict)
    """The first file of each note."""
    unnamed: set[str] = field(default_factory=lambda: {"bay", "asset", "phase"})
    """What no image has."""
    to_retake: list[int] = field(default_factory=list)
    with_dismissed: list[int] = field(default_factory=list)

    def add(self, image_id: int, image: Inspection, language: Language) -> None:
        if image.capture and image.capture.taken:
            self.times.add(image.capture.taken.replace(second=0, microsecond=0, tzinfo=None))
        if image.capture and (camera := wording.camera(image.capture, language)):
            self.cameras[camera] += 1
        if image.capture and image.source in ("radiometric", "table"):
            self.notes.update(image.capture.notes)
            self.first_noted = dict.fromkeys(image.capture.notes, image.file) | self.first_noted
        self.unnamed = {name for name in self.unnamed if not getattr(image.context, name)}
        if image.ambient:
            self.ambients_c.add(round(image.ambient.celsius, 1))
            self.has_estimated_ambient |= image.ambient.origin == "scene"
        if image.context.wind_m_s is not None:
            self.winds_m_s.add(image.context.wind_m_s)
        if image.verdict != "not_judged":
            self.doubts.update(dict.fromkeys(image.doubts, 1))
        if image.retake or any(finding.retake for finding in image.findings):
            self.to_retake.append(image_id)
        if image.dismissed:
            self.with_dismissed.append(image_id)


class Survey:
    """A store as reports read it. It keeps an index, and what reports show of a bounded number of images."""

    def __init__(self, store: Store, presentation: Presentation) -> None:
        self.store = store
        self.presentation = presentation
        self.language = Language(presentation.language, presentation.fahrenheit)
        self.overview = overview_of(store)
        self._kept: dict[int, str] = {}
        self._parsed: dict[int, Inspection] = {}
        self._scope: Scope | None = None
        rows = store.findings()
        self.numbers = {(row.image.id, row.finding.id): number for number, row in enumerate(rows, 1)}
        """By image id and finding id."""
        self.maybe_critical = sum(wording.graver_level(row.finding) == "critical" for row in rows)
        self.unreached = store.files.count_pending()
        """Files that an interrupted run has yet to inspect."""
        self._assets = Assets(self.overview.history)
        self._histories = {self._assets.key(history): history for history in self.overview.history}
        standards = store.settings.get("rulebook", Rulebook).standards
        self._timed_grades = [
            (each.name, grade) for each in standards for grade in each.grades if grade.days is not None
        ]
        self.deadlines: Deadlines | None = None
        self.defects: list[Defect] = []
        """The site's current ones."""
        self.defect_of: dict[tuple[int, str], Defect] = {}
        """By image id and finding id."""
        with open_site(store) as site:
            if site:
                self._read_defects(site)
        self.has_deadlines = bool(self.defect_of) or any(self.period_days(row.finding) is not None for row in rows)

    def _read_defects(self, site: SiteStore) -> None:
        every = list_defects(site)
        self.deadlines, self.defects = site.defects.deadlines, current_among(every, site)
        numbered = {defect.number: defect for defect in every}
        for image_id in {image_id for image_id, _ in self.numbers}:
            for shown in site.defects.shown_by(ImageKey(self.store.settings.survey_id, image_id)):
                if shown.spot and shown.defect in numbered:
                    self.defect_of[image_id, shown.spot.finding] = numbered[shown.defect]

    def read_whole(self) -> Iterator[Inspection]:
        """Every image with all its outlines. They are slow to load, so this one pass also serves all that follows."""
        scope = Scope()
        for image_id, image in self.store.inspections():
            scope.add(image_id, image, self.language)
            if image.findings and len(self._parsed) < _MOST_KEPT_PARSED:
                self._parsed[image_id] = _abridged(image)
            elif len(self._kept) < _MOST_KEPT_IMAGES:
                self._kept[image_id] = _abridged(image).coded_json()
            yield image
        self._scope = scope

    @property
    def scope(self) -> Scope:
        if self._scope is None:
            deque(self.read_whole(), maxlen=0)
        assert self._scope
        return self._scope

    def image(self, image_id: int) -> Inspection:
        """It may lack the equipment that none of its findings refers to."""
        if image_id in self._kept:
            return Inspection.model_validate_json(self._kept[image_id])
        return self._parsed.get(image_id) or self.store.inspection(image_id)

    def images(self, group: Group | None = None) -> Iterator[tuple[int, Inspection]]:
        return ((row.id, self.image(row.id)) for row in self.store.images(group))

    def entries(self) -> Iterator[Entry]:
        for (image_id, finding_id), number in self.numbers.items():
            image = self.image(image_id)
            yield Entry(number, image_id, image, next(found for found in image.findings if found.id == finding_id))

    def period_days(self, finding: Finding) -> int | None:
        """What the deciding standard allows for the finding's action."""
        deciding = finding.grades[0].standard if finding.grades else None
        periods = (
            grade.days
            for standard, grade in self._timed_grades
            if (standard, grade.severity) == (deciding, finding.severity) and grade.action in finding.action
        )
        return next(periods, None)

    def due(self, entry: Entry) -> date | None:
        """The site's date, or else the standard's period from the day of the image."""
        if defect := self.defect_of.get(entry.key):
            return defect.due
        days, capture = self.period_days(entry.finding), entry.image.capture
        return capture.taken.date() + timedelta(days) if days is not None and capture and capture.taken else None

    def dismissed(self) -> Iterator[Entry]:
        images = ((image_id, self.image(image_id)) for image_id in self.scope.with_dismissed)
        overruled = ((image_id, image, finding) for image_id, image in images for finding in image.dismissed)
        return (Entry(number, *found) for number, found in enumerate(overruled, len(self.numbers) + 1))

    def singled_out(self) -> list[int]:
        """The images that a reviewer marked or tuned, and that no finding's page shows."""
        with_page = {image_id for image_id, _ in self.numbers}
        return [image_id for image_id in self.store.displayed_by_hand() if image_id not in with_page]

    def history(self, context: Context) -> AssetHistory | None:
        return self._histories.get(self._assets.key(context)) if context.asset else None


def _abridged(image: Inspection) -> Inspection:
    """With the equipment that its findings refer to, and the bare units that give the image's own figures."""
    findings = (*image.findings, *image.dismissed)
    referred = {unit for each in findings for unit in (each.equipment, each.reference.equipment, *each.twins)}
    max_c, smallest_k = image.equipment_max_c, image.smallest_visible_fault_k
    equipment = tuple(
        unit if unit.id in referred else unit.model_copy(update={"outline": (), "profile": None, "insulation": None})
        for unit in image.equipment
        if unit.id in referred or unit.max_c == max_c or (smallest_k and unit.smallest_visible_fault_k == smallest_k)
    )
    return image.model_copy(update={"equipment": equipment})
