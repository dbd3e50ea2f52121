"""The review log: making, undoing and listing corrections. Rows are only ever added to it."""

import pickle
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TypeVar

from thermovolt.pipeline import MeasureSettings, instruments_for
from thermovolt.records.corrections import (
    AddEquipment,
    AddFinding,
    AddMark,
    AssignContext,
    Correction,
    Decide,
    EditEquipment,
    MoveReference,
    PixelCorrection,
    RemoveEquipment,
    RemoveMark,
    SetScene,
    Step,
)
from thermovolt.records.equipment import Equipment
from thermovolt.records.errors import InputError
from thermovolt.records.inspection import Finding, Inspection
from thermovolt.records.measurement import Suspect
from thermovolt.records.thermogram import SceneParameters, Thermogram
from thermovolt.survey.correcting import apply_corrections, read_corrected
from thermovolt.survey.jobs import FrameResult, Renderer, content_digest
from thermovolt.survey.ledger import keep_measurement
from thermovolt.survey.regrading import Regrader
from thermovolt.survey.store import CORRECTION, Store

_ALL = -1
T = TypeVar("T", Finding, Equipment)


@dataclass(frozen=True)
class Reviewer:
    """Corrects a survey. A call changes the log and the grades together, or raises and changes nothing."""

    store: Store
    render: Renderer
    author: str = ""

    def apply(self, correction: Correction, images: Sequence[int]) -> Step:
        """Make one correction to some images. Context and scene parameters can go to many; all else to one."""
        database, images = self.store.database, list(dict.fromkeys(images))
        is_bulk = isinstance(correction, AssignContext) or (isinstance(correction, SetScene) and not correction.region)
        if not images or (len(images) > 1 and not is_bulk):
            raise InputError(f"this correction is for one image{' or more' * is_bulk}, not {len(images)}")
        if isinstance(correction, AssignContext) and not correction.context.model_dump(exclude_none=True):
            raise InputError("give an asset, a load or something else to assign")
        with database.transaction():
            for image in images:
                if not database.value("SELECT 1 FROM shown WHERE id = ?", image):
                    raise InputError(f"the survey has no image {image}")
            if isinstance(correction, SetScene):
                images = self._recomputable(images, correction.scene)
            if not is_bulk:
                correction = _anchored(correction, self.store.inspection(images[0]))
            database.run("INSERT INTO steps VALUES (NULL, ?, ?, ?)", _now(), self.author, correction.model_dump_json())
            step = database.value("SELECT last_insert_rowid()")
            for image in images:
                database.run("INSERT INTO step_images VALUES (?, ?)", image, step)
            return self._take_effect(step)

    def undo(self, step: int | None = None) -> Step:
        """Undo a step; by default the latest that holds."""
        latest = "SELECT id FROM log WHERE NOT undone AND id = coalesce(?, id) ORDER BY id DESC LIMIT 1"
        return self._reverse(latest, step, "undo")

    def redo(self, step: int | None = None) -> Step:
        """Bring back a step; by default the one that was undone last."""
        latest = (
            "SELECT log.id FROM reversals JOIN log ON log.id = step_id"
            " WHERE undone AND log.id = coalesce(?, log.id) ORDER BY reversals.id DESC LIMIT 1"
        )
        return self._reverse(latest, step, "redo")

    def steps(self, image: int | None = None, *, offset: int = 0, limit: int = _ALL) -> list[Step]:
        """A page of the log, of one image or of all, newest first."""
        ids = self.store.database.column(
            "SELECT id FROM steps WHERE ? IS NULL OR id IN (SELECT step_id FROM step_images WHERE image_id = ?)"
            " ORDER BY id DESC LIMIT ? OFFSET ?",
            *(image, image, limit, offset),
        )
        return list(map(self._step, ids))

    def thermogram(self, image: int) -> Thermogram:
        """The image's temperatures as corrected, from its file."""
        path = self.store.source_path(image)
        ((frame, digest),) = self.store.database.run(
            "SELECT frame, digest FROM images JOIN files ON files.id = file_id WHERE images.id = ?", image
        )
        if digest is None or content_digest(path) != digest:
            raise InputError(f"{path} is missing, unreadable or has changed; run `thermovolt inspect` on it again")
        return read_corrected(path, frame, self._settings().reading, self.store.corrections(image))

    def _settings(self) -> MeasureSettings:
        return self.store.setting("measuring", MeasureSettings)

    def _recomputable(self, images: list[int], scene: SceneParameters) -> list[int]:
        """Of a mixed selection, the images whose files allow these parameters to be changed."""
        wanted = scene.model_dump(exclude_none=True)
        if not wanted:
            raise InputError("give an emissivity or another parameter to change")

        def allows(image: int) -> bool:
            measured = self.store.measured(image)
            if measured is None or measured.original.source != "radiometric":
                return False
            change = [SetScene(scene=scene)]
            used = read_corrected(self.store.source_path(image), measured.original.frame, reading, change).capture.scene
            return all(getattr(used, name) == value for name, value in wanted.items())

        reading = self._settings().reading
        if allowed := list(filter(allows, images)):
            return allowed
        raise InputError(f"these files hold finished temperatures, which cannot be recomputed for {', '.join(wanted)}")

    def _reverse(self, query: str, step: int | None, verb: str) -> Step:
        database = self.store.database
        with database.transaction():
            found = database.value(query, step)
            if found is None:
                raise InputError(f"there is {'nothing' if step is None else f'no step {step}'} to {verb}")
            database.run("INSERT INTO reversals VALUES (NULL, ?, ?)", _now(), found)
            return self._take_effect(found)

    def _take_effect(self, step_id: int) -> Step:
        database, step = self.store.database, self._step(step_id)
        if isinstance(step.correction, PixelCorrection):
            self._measure_again(step.images)
        for image in step.images:
            database.run("UPDATE images SET stale = 1 WHERE id = ?", image)
        Regrader(self.store).catch_up()
        return step

    def _measure_again(self, images: Sequence[int]) -> None:
        database, instruments = self.store.database, instruments_for(self._settings())
        # Results wait on disk, because writing them as they come would lock readers out for the whole time.
        with tempfile.TemporaryFile() as spool:
            done = []
            for image in images:
                before = self.store.measured(image)
                if before is None or not database.value("SELECT 1 FROM shown WHERE id = ?", image):
                    # Its file is not at hand, so the next run that sees it applies the change.
                    database.run(
                        "UPDATE files SET measured_with = NULL WHERE id = (SELECT file_id FROM images WHERE id = ?)",
                        image,
                    )
                    continue
                thermogram = self.thermogram(image)
                after = apply_corrections(thermogram, before.original, self.store.corrections(image), instruments)
                pickle.dump(FrameResult(thermogram.frame, after, self.render(thermogram, after.current)), spool)
                done.append(image)
            spool.seek(0)
            for image in done:
                keep_measurement(self.store, image, pickle.load(spool))

    def _step(self, step: int) -> Step:
        (row,) = self.store.database.run("SELECT * FROM log WHERE id = ?", step)
        images = self.store.database.column("SELECT image_id FROM step_images WHERE step_id = ? ORDER BY 1", step)
        return Step.model_validate({**row, "correction": CORRECTION.validate_json(row["correction"]), "images": images})


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _anchored(correction: Correction, inspection: Inspection) -> Correction:
    """Check a correction against its image, and record where its target lies."""
    if inspection.width is None or inspection.height is None:
        raise InputError(f"{inspection.file} could not be read, so there is nothing to correct")
    # Outlines run round the outer edge of the border pixels.
    for x, y in _points(correction):
        if not (-0.5 <= x <= inspection.width - 0.5 and -0.5 <= y <= inspection.height - 0.5):
            raise InputError(f"the point {x:g}, {y:g} is outside the {inspection.width} x {inspection.height} image")
    if isinstance(correction, Decide | MoveReference):
        finding = _one_of((*inspection.findings, *inspection.dismissed), correction.finding, "finding")
        anchor = Suspect(**{name: getattr(finding, name) for name in Suspect.model_fields})
        return correction.model_copy(update={"anchor": anchor})
    if isinstance(correction, EditEquipment | RemoveEquipment):
        item = _one_of(inspection.equipment, correction.equipment, "equipment")
        update: dict[str, object] = {"anchor": item.outline}
        if isinstance(correction, EditEquipment):
            update |= {"kind": correction.kind or item.kind, "outline": correction.outline or item.outline}
        return correction.model_copy(update=update)
    if isinstance(correction, AddMark) and len(correction.mark.points) != (1 if correction.mark.shape == "spot" else 2):
        raise InputError("a spot has one point, and a box, ellipse or line has two")
    if isinstance(correction, RemoveMark):
        own = [(mark.shape, mark.points, mark.label) for mark in inspection.marks if mark.origin == "reviewer"]
        if (correction.mark.shape, correction.mark.points, correction.mark.label) not in own:
            raise InputError("the reviewer has made no such mark in this image")
    return correction


def _one_of(items: Sequence[T], wanted: object, noun: str) -> T:
    for item in items:
        if item.id == wanted:
            return item
    raise InputError(f"the image has no {noun} {wanted}")


def _points(correction: Correction) -> Sequence[tuple[float, float]]:
    match correction:
        case AddFinding():
            return correction.at, correction.reference
        case MoveReference():
            return (correction.to,)
        case AddMark():
            return correction.mark.points
        case AddEquipment() | EditEquipment():
            return correction.outline or ()
        case SetScene():
            return correction.region or ()
    return ()
