"""From each watched frame to its events. All state is in the store, and changes with the frame or not at all."""

import json
import re
import secrets
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import PurePosixPath

from thermovolt.heating.doubts import BLURRED, FEATURELESS, NO_EQUIPMENT
from thermovolt.messages import message
from thermovolt.names import folded
from thermovolt.records.context import Context
from thermovolt.records.corrections import Measured
from thermovolt.records.inspection import Inspection
from thermovolt.records.measurement import Doubt, Measurement
from thermovolt.site.choosing import contradicts, phrases
from thermovolt.site.following import Look
from thermovolt.site.galleries import taught_gallery
from thermovolt.site.matching.sketch import Sketch
from thermovolt.store.site import SiteStore
from thermovolt.store.store import Store
from thermovolt.survey.measuring import Outcome, Renderer
from thermovolt.survey.recognition import open_site
from thermovolt.survey.regrading import Regrader
from thermovolt.survey.review import Reviewer
from thermovolt.watch.events import Event, FrameState, part_messages
from thermovolt.watch.presets import Presets, Sighting
from thermovolt.watch.tracks import Announcement

FROZEN = Doubt(
    reason=message("The image repeats an earlier one pixel for pixel, so the camera may be frozen."),
    retake=message("Restart the camera or its link."),
    blocking=True,
)
SLIPPED = Doubt(
    reason=message("The image does not show what this camera or preset is meant to show."),
    retake=message("Aim it again; or, if this is what it should show, teach the view or restart.").at_terminal(
        "restart with --relearn", instead_of="restart"
    ),
    blocking=True,
)
MOST_VERSIONS_PER_FILE = 1000
"""Of a name that a camera overwrites. Past this, the pixels of the earlier ones are forgotten."""
_DATED = re.compile(r"20\d\d[-_./]?[01]\d[-_./]?[0-3]\d([-_.T ]?[0-2]\d([-_.:]?[0-5]\d){0,2}(?!\d))?")
_STATE_OF_DOUBT: dict[Doubt, FrameState] = {
    FROZEN: "frozen",
    FEATURELESS: "target_missing",
    BLURRED: "blurred",
    SLIPPED: "target_missing",
    NO_EQUIPMENT: "target_missing",
}
"""The first that applies, since each of these brings on those after it."""


@dataclass(frozen=True)
class _Frame:
    image: int
    file_id: int
    source: str
    measured: Measured
    is_frozen: bool


@dataclass(frozen=True)
class Alarms:
    store: Store
    render: Renderer
    persistence: int
    to_post: bool
    """Whether events are queued for a webhook."""
    to_publish: bool
    """And for an MQTT broker."""

    def take(self, outcome: Outcome, images: list[int]) -> None:
        """Grade the images that the intake has just kept, and store what they give rise to."""
        regrader, is_sequence = Regrader(self.store), len(images) > 1 or outcome.job.start > 0
        with open_site(self.store) as site:
            for image, result in zip(images, outcome.frames, strict=True):
                regrader.grade_arrival(image, result.measured)
                inspection, position = self.store.inspection(image), (outcome.job.file_id, result.frame)
                if not (result.measured and result.pixels):
                    self._announce(image, inspection, "unreadable")
                    continue
                source = _source(inspection.file, regrader.given_context(image))
                measured = self._with_view(image, source, result.measured, regrader) if site else result.measured
                earlier = self.store.sightings.note_pixels(source, result.pixels, position, MOST_VERSIONS_PER_FILE)
                is_telling = False
                if not (is_sequence and position == earlier):  # The file has grown, or the last run ended within it.
                    frame = _Frame(image, outcome.job.file_id, source, measured, is_frozen=earlier is not None)
                    is_telling = self._judge(frame, site, regrader)
                if site:
                    regrader.recall.share(site, [image] * is_telling)

    def _with_view(self, image: int, source: str, measured: Measured, regrader: Regrader) -> Measured:
        last = Presets(self.store).last_taught(source)
        if not Reviewer(self.store, self.render).reconsider_views([image], is_watched=True, after_view=last):
            return measured
        measured = self.store.measured(image) or measured
        regrader.grade_arrival(image, measured)
        return measured

    def _judge(self, frame: _Frame, site: SiteStore | None, regrader: Regrader) -> bool:
        """Whether the frame bears on defects: it changes an alarm, or shows a view that has none coming."""
        image, measurement = frame.image, frame.measured.current
        sketch = Sketch.from_jpeg(self.store.sketch(image) or b"", (measurement.width, measurement.height))
        inspection = self.store.inspection(image)
        sighting = None if frame.is_frozen else self._sight(frame, inspection, sketch, site)
        has_slipped = (sighting and sighting.has_slipped) or (site and _misses_target(inspection, measurement, site))
        doubts = measurement.doubts
        if doubt := FROZEN if frame.is_frozen else SLIPPED if has_slipped else None:
            doubts, inspection = (doubt, *doubts), self._doubted(frame, doubt, regrader)
        if self._enter(frame.source, state := _state(doubts, inspection), frame.file_id):
            self._announce(image, inspection, state)
        for topic, reading in part_messages(inspection) if self.to_publish and not doubt else ():
            self.store.outbox.add(topic, reading, is_retained=True)
        if frame.is_frozen:
            self.store.recalling.withhold(image)
        if sighting is None:
            return False
        look = Look(inspection, sighting.placement, measurement, sketch)
        tracks, announcements = Presets(self.store).follow(sighting, look, self.persistence)
        for announcement in announcements:
            self._announce(image, inspection, announcement)
        return bool(announcements) or not tracks

    def _sight(self, frame: _Frame, inspection: Inspection, sketch: Sketch, site: SiteStore | None) -> Sighting | None:
        presets, measurement = Presets(self.store), frame.measured.current
        if site and inspection.view and measurement.recognition and (chosen := measurement.recognition.chosen):
            return presets.sight_taught(frame.source, site.id, chosen.view, chosen.placement)
        is_fair = bool(inspection.findings) or {BLURRED, FEATURELESS}.isdisjoint(measurement.doubts)
        return presets.sight(frame.source, sketch, is_fair=is_fair, is_own_shot=not inspection.frame)

    def _doubted(self, frame: _Frame, doubt: Doubt, regrader: Regrader) -> Inspection:
        original = frame.measured.original
        doubted = original.model_copy(update={"doubts": (doubt, *original.doubts)})
        measured = frame.measured.model_copy(update={"original": doubted})
        self.store.files.keep_measurement(frame.image, measured, self.store.pictures(frame.image))
        regrader.grade_arrival(frame.image, measured)
        return self.store.inspection(frame.image)

    def _enter(self, source: str, state: FrameState, file_id: int) -> bool:
        """Whether the state is news."""
        before = self.store.sightings.state(source) or "restored"
        self.store.sightings.set_state(source, state, file_id)
        return state != before

    def _announce(self, image: int, inspection: Inspection, what: Announcement | FrameState) -> None:
        alarm = what if isinstance(what, Announcement) else None
        event = Event(
            id=secrets.token_hex(12),
            event=what.change if isinstance(what, Announcement) else what,
            time=datetime.now(UTC),
            file=inspection.file,
            frame=inspection.frame,
            image=image,
            taken=inspection.capture.taken if inspection.capture else None,
            context=inspection.context,
            view=inspection.view,
            part=next(
                (
                    item.name
                    for item in inspection.equipment
                    if alarm and item.taught_part == alarm.track.spot.taught_part
                ),
                None,
            ),
            reasons=(inspection.error,) if inspection.error else inspection.doubts,
            alarm=alarm.track.id if alarm else None,
            severity=alarm.track.severity if alarm else None,
            finding=alarm.finding if alarm else None,
        )
        # In ASCII, which every console and pipe can carry.
        line = json.dumps(event.model_dump(mode="json"), separators=(",", ":"))
        self.store.events.add(line, to_post=self.to_post)
        if self.to_publish:
            self.store.outbox.add("events", line)


def _source(file: str, context: Context) -> str:
    """What a frame is of: its asset if one is named, or else its folder, less any date that starts a new one daily."""
    folder = _DATED.sub("", f"/{PurePosixPath(file).parent}")
    names = (context.bay, context.asset, context.phase, None if context.asset else folder)
    return json.dumps([folded(name or "") for name in names])


def _state(doubts: tuple[Doubt, ...], inspection: Inspection) -> FrameState:
    is_blocked = inspection.verdict == "not_judged" or any(doubt.blocking for doubt in doubts)
    states = (state for doubt, state in _STATE_OF_DOUBT.items() if doubt in doubts)
    return next(states, "not_judged" if is_blocked else "restored")


def _misses_target(inspection: Inspection, measurement: Measurement, site: SiteStore) -> bool:
    """Its view's parts are out of sight, or its names are those of a view that it does not show."""
    if inspection.view and measurement.recognition and measurement.recognition.view:
        parts = site.views.get(measurement.recognition.view).parts
        targets = {part.id for part in parts if part.name} or {part.id for part in parts}
        return bool(targets) and targets.isdisjoint(item.taught_part for item in inspection.equipment)
    context, names = inspection.context, taught_gallery(site)[1]
    of_asset = site.views.of_asset(context.asset, context.phase) if context.asset else []
    is_expected = any(view.taught and not contradicts(view, context) for view in of_asset)
    return is_expected or any(words in names for words in phrases(inspection.file))
