"""What a reviewer can change in an image.

A correction names a finding or a piece of equipment by its id. Ids do not outlive measuring again, so the review log
fills in `anchor`, by which the same thing is found from its place in the image.
"""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from thermovolt.records.base import Point, Record
from thermovolt.records.context import Context
from thermovolt.records.display import Display
from thermovolt.records.inspection import MarkReading, Severity
from thermovolt.records.measurement import Heating, Measurement, Part, Reference, Suspect
from thermovolt.records.thermogram import Mark, SceneParameters
from thermovolt.records.views import Name

MAX_OUTLINE_POINTS = 10_000
Outline = Annotated[tuple[Point, ...], Field(min_length=3, max_length=MAX_OUTLINE_POINTS)]
Note = Annotated[str, Field(max_length=10_000)]
Kind = Annotated[str, Field(min_length=1, max_length=100)]
Pixel = tuple[int, int]


class Decide(Record):
    """Accept, dismiss or regrade a finding. The latest decision on it holds."""

    type: Literal["decide"] = "decide"
    finding: str
    decision: Literal["accepted", "dismissed", "regraded"]
    severity: Severity | None = None
    note: Note | None = None
    """None leaves the finding's note as it is."""
    anchor: Suspect | None = None

    @model_validator(mode="after")
    def _severity_goes_with_regrading(self) -> Self:
        if (self.decision == "regraded") != (self.severity is not None):
            raise ValueError("give a severity when regrading, and only then")
        return self


class WriteNote(Record):
    """Replace a finding's note, whether or not it has been decided."""

    type: Literal["write_note"] = "write_note"
    finding: str
    note: Note
    anchor: Suspect | None = None


class AssignContext(Record):
    """Set an image's asset, bay, phase, load or weather; fields left out stay as they are."""

    type: Literal["assign_context"] = "assign_context"
    context: Context = Context()
    cleared: tuple[str, ...] = ()
    """Fields of the context. A name is emptied; a figure goes back to that of the sheet or the survey."""

    @model_validator(mode="after")
    def _clears_what_there_is(self) -> Self:
        if not set(self.cleared) <= set(Context.model_fields):
            raise ValueError(f"only these can be cleared: {', '.join(Context.model_fields)}")
        return self


class ConfirmOutlines(Record):
    """The outlines are right and complete, so the image can teach the segmenter."""

    type: Literal["confirm_outlines"] = "confirm_outlines"


class ChooseView(Record):
    """Say which of the site's views an image shows, by its name; or that it shows none."""

    type: Literal["choose_view"] = "choose_view"
    view: Name | None


class AddEquipment(Record):
    type: Literal["add_equipment"] = "add_equipment"
    kind: Kind
    outline: Outline


class EditEquipment(Record):
    """Change a kind, an outline or both."""

    type: Literal["edit_equipment"] = "edit_equipment"
    equipment: int
    kind: Kind | None = None
    outline: Outline | None = None
    anchor: Outline | None = None


class RemoveEquipment(Record):
    type: Literal["remove_equipment"] = "remove_equipment"
    equipment: int
    anchor: Outline | None = None


class MoveReference(Record):
    """Compare a finding with the warmest point near `to`. It stays a finding, at least minor, until it is dismissed."""

    type: Literal["move_reference"] = "move_reference"
    finding: str
    to: Pixel
    image: int | None = None
    """Where `to` lies, if not in the finding's own image."""
    anchor: Suspect | None = None
    reading: Reference | None = None
    """Filled in for each grading, from the image as it then reads."""


class LendReference(Record):
    """What a `MoveReference` leaves in the other image, so that the point is read whenever that is measured."""

    type: Literal["lend_reference"] = "lend_reference"
    to: Pixel


class AddFinding(Record):
    """A fault that the software missed. The rules grade it, and it is at least minor."""

    type: Literal["add_finding"] = "add_finding"
    at: Pixel
    reference: Pixel
    heating: Heating = "current"
    part: Part | None = None
    """By default, a joint for current heating and insulation for voltage heating."""
    note: Note = ""

    @property
    def finding(self) -> str:
        """The id that it gets."""
        return f"{self.heating}-{self.at[0]}-{self.at[1]}"


class AddMark(Record):
    type: Literal["add_mark"] = "add_mark"
    mark: Mark


class MoveMark(Record):
    type: Literal["move_mark"] = "move_mark"
    mark: Mark
    to: tuple[Point, ...]

    @property
    def moved(self) -> Mark:
        return self.mark.model_copy(update={"points": self.to})


class RemoveMark(Record):
    type: Literal["remove_mark"] = "remove_mark"
    mark: Mark


class SetScene(Record):
    """Recompute temperatures with another emissivity or the like, inside `region` or everywhere."""

    type: Literal["set_scene"] = "set_scene"
    scene: SceneParameters
    region: Outline | None = None


class RemoveRegion(Record):
    """Take back what was set for a region, which then follows the rest of its image."""

    type: Literal["remove_region"] = "remove_region"
    region: Outline


class SetDisplay(Record):
    """Choose how reports show the image; None leaves it to the software."""

    type: Literal["set_display"] = "set_display"
    display: Display | None


FindingCorrection = Decide | WriteNote | MoveReference
MarkCorrection = AddMark | MoveMark | RemoveMark
EquipmentCorrection = AddEquipment | EditEquipment | RemoveEquipment
PixelCorrection = (
    EquipmentCorrection
    | MarkCorrection
    | MoveReference
    | LendReference
    | AddFinding
    | SetScene
    | RemoveRegion
    | SetDisplay
    | ChooseView
)
"""Those that need the image's pixels, and so its file."""
Correction = Annotated[
    PixelCorrection | Decide | WriteNote | AssignContext | ConfirmOutlines, Field(discriminator="type")
]
Change = tuple[int, Correction]
"""An image, and a correction to it."""


class Step(Record):
    """One entry of the review log: a correction to one image or many."""

    id: int
    made: datetime
    author: str
    correction: Correction
    images: tuple[int, ...]
    undone: bool
    changes: tuple[Change, ...] = ()
    """All that it did, where that is not the same for each image. `correction` is then the first."""

    def each_change(self) -> tuple[Change, ...]:
        return self.changes or tuple((image, self.correction) for image in self.images)


class Measured(Record):
    """What is kept of an image so that it can be graded without its file."""

    original: Measurement
    """As the software measured it."""
    corrected: Measurement | None = None
    marks: tuple[MarkReading, ...] = ()
    references: tuple[Reference, ...] = ()
    """The points that a reviewer chose, for findings here or elsewhere."""
    upheld: tuple[Suspect, ...] = ()
    """What a reviewer has dealt with, read again at its place, for when the software no longer finds it."""
    display: Display | None = None
    """Set for an image that a reviewer tuned or marked, which reports then show large."""

    @property
    def current(self) -> Measurement:
        return self.corrected or self.original
