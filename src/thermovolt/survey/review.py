"""Making, undoing and listing corrections."""

import pickle
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from thermovolt.context.book import ContextBook
from thermovolt.formats.settings import SETTINGS
from thermovolt.messages import listed_words, message
from thermovolt.pipeline import MeasureSettings, instruments_for
from thermovolt.records.corrections import (
    AddFinding,
    AssignContext,
    Change,
    ChooseView,
    ConfirmOutlines,
    Correction,
    Decide,
    EditEquipment,
    FindingCorrection,
    LendReference,
    Measured,
    MoveReference,
    Pixel,
    PixelCorrection,
    RemoveRegion,
    SetScene,
    Step,
)
from thermovolt.records.errors import InputError
from thermovolt.records.measurement import Measurement
from thermovolt.records.read_options import ReadOptions
from thermovolt.records.thermogram import Thermogram
from thermovolt.site.choosing import Clues, choose, rivals_among
from thermovolt.site.matching.sketch import Sketch
from thermovolt.site.teaching import view_named
from thermovolt.store.store import Store
from thermovolt.survey.anchoring import anchored, check_is_free, check_points
from thermovolt.survey.correcting import apply_corrections, read_corrected, scenes_of
from thermovolt.survey.measuring import Renderer, content_digest, pictures_of
from thermovolt.survey.recognition import by_order, chosen_view, measure, open_site
from thermovolt.survey.references import reference_near
from thermovolt.survey.regrading import Regrader, given_context


@dataclass(frozen=True)
class Reviewer:
    """Corrects a survey. A call changes the log and the grades together, or raises and changes nothing."""

    store: Store
    render: Renderer
    author: str = ""

    def apply(self, correction: Correction, images: Sequence[int]) -> Step:
        """Make one correction to some images. Context and scene parameters can go to many; all else to one."""
        images = list(dict.fromkeys(images))
        is_bulk = isinstance(correction, AssignContext) or (isinstance(correction, SetScene) and not correction.region)
        if not images or (len(images) > 1 and not is_bulk):
            raise InputError(f"this correction is for one image{' or more' * is_bulk}, not {len(images)}")
        if isinstance(correction, AssignContext):
            if not (correction.cleared or correction.context.model_dump(exclude_none=True)):
                raise InputError(message("give an asset, a load or something else to assign"))
            correction.context.check()
        if isinstance(correction, SetScene) and not correction.scene.model_dump(exclude_none=True):
            raise InputError(message("give an emissivity or another parameter to change"))
        with self.store.transaction():
            self._check_shown(images)
            if not is_bulk:
                correction = anchored(correction, self.store.inspection(images[0]))
            if isinstance(correction, SetScene):
                images = self._measure_again(self._recomputed(correction, images), lambda _: [correction])
            elif not is_bulk:
                return self._make(self._settled(correction, images[0]))
            return self._log([(image, correction) for image in images])

    def apply_together(self, changes: Sequence[tuple[int, Decide | EditEquipment]]) -> Step:
        """Decide on many findings, or correct many outlines, as one step."""
        if not changes:
            raise InputError(message("there is nothing to correct"))
        with self.store.transaction():
            self._check_shown(image for image, _ in changes)
            return self._make([(image, anchored(each, self.store.inspection(image))) for image, each in changes])

    def undo(self, step: int | None = None) -> Step:
        """Undo a step; by default the latest that holds."""
        return self._reverse(self.store.log.undo, step, message("undo"))

    def redo(self, step: int | None = None) -> Step:
        """Bring back a step; by default the one that was undone last."""
        return self._reverse(self.store.log.redo, step, message("redo"))

    def steps(self, image: int | None = None) -> list[Step]:
        """The log, of one image or of all, newest first."""
        return self.store.log.steps(image)

    def thermogram(self, image: int, *new: Correction) -> Thermogram:
        """The image's temperatures from its file, under its corrections and any `new` ones."""
        file = self.store.files.of_image(image)
        path, frame = Path(file.path), self.store.grades.image(image).frame
        if file.digest is None or content_digest(path) != file.digest:
            raise InputError(
                message(
                    "the file {name} is missing, unreadable or has changed; put it back, or add it again",
                    name=file.name,
                )
            )
        return read_corrected(path, frame, self._reading(image), [*self.store.corrections(image), *new])

    def reconsider_views(
        self, images: Sequence[int], *, is_watched: bool = False, after_view: int | None = None
    ) -> bool:
        """Settle which views some images show by what their workers did not know: their context, and their order.

        `images` are in the order taken; a watched one goes by the view before it. Returns whether any has changed.
        """
        if self._settings().site is None:
            return False
        known = {}
        for image in images:
            measured = self.store.measured(image)
            if measured and measured.original.recognition and not chosen_view(self.store.corrections(image)):
                known[image] = measured.original.recognition, self._clues(image, measured)
        rivals = {image: rivals_among(recognition.possible, clues) for image, (recognition, clues) in known.items()}
        ordered = dict.fromkeys(images, after_view and after_view + 1) if is_watched else dict(by_order(rivals))
        changed = []
        for image, (recognition, clues) in known.items():
            view = choose(recognition.possible, replace(clues, next_in_round=ordered.get(image, recognition.view)))
            if view != recognition.view:
                with suppress(InputError), self.store.transaction():  # Without its file it stays as it is.
                    changed += self._measure_again(self._at_hand([image]), anew=True, next_in_round=view)
        return bool(changed)

    def _clues(self, image: int, measured: Measured, next_in_round: int | None = None) -> Clues:
        row = self.store.grades.image(image)
        context = given_context(self.store.settings.get("context", ContextBook), row, self.store.corrections(image))
        return Clues(row.path, measured.original.capture.position, context, next_in_round)

    def _checked(self, choice: ChooseView) -> ChooseView:
        with open_site(self.store) as site:
            if site is None:
                raise InputError(message("the survey has no site; give it one first"))
            return ChooseView(view=choice.view and view_named(site, choice.view).name)

    def _settings(self) -> MeasureSettings:
        return self.store.settings.get("measuring", MeasureSettings)

    def _reading(self, image: int) -> ReadOptions:
        return self._settings().reading.updated(**self.store.files.of_image(image).own_options.given())

    def _check_shown(self, images: Iterable[int]) -> None:
        for image in images:
            if not self.store.shows(image):
                raise InputError(message("the survey has no image {image}", image=image))

    def _settled(self, correction: Correction, image: int) -> list[Change]:
        """What a correction comes to, once the points that it names have been checked against the pixels."""
        if isinstance(correction, AddFinding):
            check_is_free(correction, self.store.inspection(image), self._measurement(image))
            reference = self._reference(image, correction.reference, correction.at)
            return [(image, correction.model_copy(update={"reference": reference}))]
        if isinstance(correction, ChooseView):
            return [(image, self._checked(correction))]
        if isinstance(correction, RemoveRegion):
            if correction.region not in (scene.region for scene in scenes_of(self.store.corrections(image))):
                raise InputError(message("the image has no such region"))
        elif isinstance(correction, MoveReference):
            lender = image if correction.image is None else correction.image
            self._check_shown([lender])
            to = self._reference(lender, correction.to)
            if lender == image:
                return [(image, correction.model_copy(update={"to": to, "image": None}))]
            if "relative" in (self._measurement(each).source for each in (image, lender)):
                raise InputError(message("two images can be compared only if both have temperatures"))
            return [(image, correction.model_copy(update={"to": to})), (lender, LendReference(to=to))]
        return [(image, correction)]

    def _reference(self, image: int, point: Pixel, *new_faults: Pixel) -> Pixel:
        inspection = self.store.inspection(image)
        check_points([point], inspection)
        faults = [*new_faults, *((finding.x, finding.y) for finding in inspection.findings)]
        return reference_near(point, self.thermogram(image), self._measurement(image), faults)

    def _measurement(self, image: int) -> Measurement:
        measured = self.store.measured(image)
        assert measured
        return measured.current

    def _make(self, changes: Sequence[Change]) -> Step:
        new = defaultdict(list)
        for image, correction in changes:
            if isinstance(correction, PixelCorrection):
                new[image].append(correction)
        thermograms = ((image, self.thermogram(image, *new[image])) for image in new)
        self._measure_again(thermograms, new.__getitem__, anew=isinstance(changes[0][1], ChooseView))
        return self._log(changes)

    def _log(self, changes: Sequence[Change]) -> Step:
        step = self.store.log.add(changes, self.author)
        if isinstance(step.correction, AssignContext):
            self.reconsider_views([image for image, _ in changes])
        Regrader(self.store).catch_up()
        return step

    def _reverse(self, reverse: Callable[[int | None], Step | None], step: int | None, verb: str) -> Step:
        with self.store.transaction():
            done = reverse(step)
            if done is None:
                raise InputError(
                    message("there is nothing to {verb}", verb=verb)
                    if step is None
                    else message("there is no step {step} to {verb}", step=step, verb=verb)
                )
            later = self.store.log.after(done)
            before = self._outcome(done) if later else None
            changed = [image for image in done.images if self._needs_pixels(done, image)]
            self._measure_again(self._at_hand(changed), anew=isinstance(done.correction, ChooseView))
            if isinstance(done.correction, AssignContext):
                self.reconsider_views(done.images)
            Regrader(self.store).catch_up()
            if later and (before == self._outcome(done) or _is_built_on(done, later)):
                raise InputError(
                    message(
                        "a later step builds on this one or has replaced it; to {verb} it, undo that first", verb=verb
                    )
                )
        return done

    def _needs_pixels(self, step: Step, image: int) -> bool:
        """A decision that comes back holds the temperatures of its day."""
        is_outdated = (
            isinstance(step.correction, Decide) and not step.undone and scenes_of(self.store.corrections(image))
        )
        return isinstance(step.correction, PixelCorrection) or bool(is_outdated)

    def _outcome(self, step: Step) -> list[object]:
        """All that a step can show in."""
        return [
            (
                self.store.inspection(image).model_copy(update={"corrections": ()}),
                (measured := self.store.measured(image)) and measured.display,
                ConfirmOutlines() in self.store.corrections(image),
            )
            for image in step.images
        ]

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
                message(
                    "these files hold finished temperatures, which cannot be recomputed for {settings}",
                    settings=listed_words(SETTINGS[name].name for name in wanted),
                )
            )

    def _at_hand(self, images: Sequence[int]) -> Iterator[tuple[int, Thermogram]]:
        """Read the images that the survey now shows. The others are left to the next run that sees their files."""
        for image in images:
            if self.store.measured(image) and self.store.shows(image):
                yield image, self.thermogram(image)
            else:
                self.store.files.put(replace(self.store.files.of_image(image), measured_with=None))

    def _measure_again(
        self,
        thermograms: Iterable[tuple[int, Thermogram]],
        new: Callable[[int], Sequence[Correction]] = lambda _: (),
        *,
        anew: bool = False,
        next_in_round: int | None = None,
    ) -> list[int]:
        """Under the logged corrections and each image's `new` ones; `anew` for another view. Returns the images."""
        instruments = instruments_for(self._settings())
        # Results wait on disk, because writing them as they come would lock readers out for the whole time.
        with tempfile.TemporaryFile() as spool:
            done = []
            for image, thermogram in thermograms:
                before = self.store.measured(image)
                assert before
                corrections = [*self.store.corrections(image), *new(image)]
                original = before.original
                if anew:
                    clues = self._clues(image, before, next_in_round)
                    as_shot = read_corrected(Path(clues.path), thermogram.frame, self._reading(image), ())
                    original = measure(as_shot, instruments, clues, corrections)
                after = apply_corrections(thermogram, original, corrections, instruments)
                pickle.dump((after, pictures_of(thermogram, after, self.render, Sketch.of(thermogram))), spool)
                done.append(image)
            spool.seek(0)
            for image in done:
                self.store.files.keep_measurement(image, *pickle.load(spool))
        return done


def _is_built_on(step: Step, later: Sequence[Change]) -> bool:
    """Whether the step added a finding that later corrections are about."""
    added = step.correction
    anchors = (correction.anchor for _, correction in later if isinstance(correction, FindingCorrection))
    return (
        isinstance(added, AddFinding) and step.undone and any(each and (each.x, each.y) == added.at for each in anchors)
    )
