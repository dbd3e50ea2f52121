"""The review log: making, undoing and listing corrections. Rows are only ever added to it."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from thermovolt.pipeline import MeasureSettings, instruments_for
from thermovolt.records.corrections import (
    AssignContext,
    Correction,
    PixelCorrection,
    SetScene,
    Step,
)
from thermovolt.records.errors import InputError
from thermovolt.records.thermogram import Thermogram
from thermovolt.store.store import CORRECTION, Store
from thermovolt.survey.anchoring import anchored
from thermovolt.survey.correcting import apply_corrections, read_corrected
from thermovolt.survey.intake import keep_measurement
from thermovolt.survey.measuring import FrameResult, Renderer, content_digest
from thermovolt.survey.regrading import Regrader

_ALL = -1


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
        if isinstance(correction, SetScene) and not correction.scene.model_dump(exclude_none=True):
            raise InputError("give an emissivity or another parameter to change")
        with database.transaction():
            for image in images:
                if not database.value("SELECT 1 FROM shown WHERE id = ?", image):
                    raise InputError(f"the survey has no image {image}")
            if not is_bulk:
                correction = anchored(correction, self.store.inspection(images[0]))
            if isinstance(correction, SetScene):
                images = self._measure_again(self._recomputed(correction, images), correction)
            elif isinstance(correction, PixelCorrection):
                self._measure_again(self._at_hand(images), correction)
            database.run("INSERT INTO steps VALUES (NULL, ?, ?, ?)", _now(), self.author, correction.model_dump_json())
            step = database.value("SELECT last_insert_rowid()")
            for image in images:
                database.run("INSERT INTO step_images VALUES (?, ?)", image, step)
            return self._regrade(self._step(step))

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

    def thermogram(self, image: int, *new: Correction) -> Thermogram:
        """The image's temperatures from its file, under its corrections and any `new` ones."""
        path = self.store.source_path(image)
        ((frame, digest),) = self.store.database.run(
            "SELECT frame, digest FROM images JOIN files ON files.id = file_id WHERE images.id = ?", image
        )
        if digest is None or content_digest(path) != digest:
            raise InputError(f"{path} is missing, unreadable or has changed; run `thermovolt inspect` on it again")
        return read_corrected(path, frame, self._settings().reading, [*self.store.corrections(image), *new])

    def _settings(self) -> MeasureSettings:
        return self.store.setting("measuring", MeasureSettings)

    def _reverse(self, query: str, step: int | None, verb: str) -> Step:
        database = self.store.database
        with database.transaction():
            found = database.value(query, step)
            if found is None:
                raise InputError(f"there is {'nothing' if step is None else f'no step {step}'} to {verb}")
            database.run("INSERT INTO reversals VALUES (NULL, ?, ?)", _now(), found)
            reversed_step = self._step(found)
            if isinstance(reversed_step.correction, PixelCorrection):
                self._measure_again(self._at_hand(reversed_step.images))
            return self._regrade(reversed_step)

    def _regrade(self, step: Step) -> Step:
        for image in step.images:
            self.store.database.run("UPDATE images SET stale = 1 WHERE id = ?", image)
        Regrader(self.store).catch_up()
        return step

    def _recomputed(self, correction: SetScene, images: Sequence[int]) -> Iterator[tuple[int, Thermogram]]:
        """Of a mixed selection, the images whose files allow the change, each as read under it."""
        wanted, is_allowed = correction.scene.model_dump(exclude_none=True), False
        for image in images:
            measured = self.store.measured(image)
            if measured is None or measured.original.source != "radiometric":
                continue
            # A reader records the parameters that it could use, but only those of the whole image.
            whole = self.thermogram(image, SetScene(scene=correction.scene))
            if all(getattr(whole.capture.scene, name) == value for name, value in wanted.items()):
                is_allowed = True
                yield image, self.thermogram(image, correction) if correction.region else whole
        if not is_allowed:
            raise InputError(
                f"these files hold finished temperatures, which cannot be recomputed for {', '.join(wanted)}"
            )

    def _at_hand(self, images: Sequence[int]) -> Iterator[tuple[int, Thermogram]]:
        """Read the images that the survey now shows. The others are left to the next run that sees their files."""
        database = self.store.database
        for image in images:
            if self.store.measured(image) and database.value("SELECT 1 FROM shown WHERE id = ?", image):
                yield image, self.thermogram(image)
            else:
                database.run(
                    "UPDATE files SET measured_with = NULL WHERE id = (SELECT file_id FROM images WHERE id = ?)", image
                )

    def _measure_again(self, thermograms: Iterable[tuple[int, Thermogram]], *new: Correction) -> list[int]:
        """Under the logged corrections and any `new` ones. Returns the images."""
        instruments = instruments_for(self._settings())
        # Results wait on disk, because writing them as they come would lock readers out for the whole time.
        with tempfile.TemporaryFile() as spool:
            done = []
            for image, thermogram in thermograms:
                before = self.store.measured(image)
                assert before
                corrections = [*self.store.corrections(image), *new]
                after = apply_corrections(thermogram, before.original, corrections, instruments)
                pickle.dump(FrameResult(thermogram.frame, after, self.render(thermogram, after.current)), spool)
                done.append(image)
            spool.seek(0)
            for image in done:
                keep_measurement(self.store, image, pickle.load(spool))
        return done

    def _step(self, step: int) -> Step:
        (row,) = self.store.database.run("SELECT * FROM log WHERE id = ?", step)
        images = self.store.database.column("SELECT image_id FROM step_images WHERE step_id = ? ORDER BY 1", step)
        return Step.model_validate({**row, "correction": CORRECTION.validate_json(row["correction"]), "images": images})


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
