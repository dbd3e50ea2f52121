"""From each watched frame to its events. All state is in the store, and changes with the frame or not at all."""

import json
import re
import secrets
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import PurePosixPath

from thermovolt.heating.doubts import BLURRED, FEATURELESS, NO_EQUIPMENT
from thermovolt.names import folded
from thermovolt.records.base import Point
from thermovolt.records.inspection import Inspection
from thermovolt.records.measurement import Doubt
from thermovolt.store.store import Store
from thermovolt.store.watching import StoredView
from thermovolt.survey.glance import compare
from thermovolt.survey.measuring import FrameResult, Outcome
from thermovolt.survey.regrading import Regrader
from thermovolt.watch.events import Event, FrameState
from thermovolt.watch.tracks import Announcement, View, follow

FROZEN = Doubt(
    reason="The image repeats an earlier one pixel for pixel, so the camera may be frozen.",
    retake="Restart the camera or its link.",
    blocking=True,
)
MOST_VIEWS_PER_SOURCE = 500
"""Of those with findings. Past this, the view that was seen longest ago is forgotten."""
MOST_VERSIONS_PER_FILE = 1000
"""Of a name that a camera overwrites. Past this, the pixels of the earlier ones are forgotten."""
_DATED = re.compile(r"20\d\d[-_./]?[01]\d[-_./]?[0-3]\d([-_.T ]?[0-2]\d([-_.:]?[0-5]\d){0,2}(?!\d))?")
_STATE_OF_DOUBT: dict[Doubt, FrameState] = {
    FROZEN: "frozen",
    FEATURELESS: "target_missing",
    BLURRED: "blurred",
    NO_EQUIPMENT: "target_missing",
}
"""The first that applies, since each of these brings on those after it."""


@dataclass(frozen=True)
class Alarms:
    store: Store
    persistence: int
    to_post: bool
    """Whether events are queued for a webhook."""
    to_publish: bool
    """And for an MQTT broker."""

    def take(self, outcome: Outcome, images: list[int]) -> None:
        """Grade the images that the intake has just kept, and store what they give rise to."""
        regrader = Regrader(self.store)
        is_sequence = len(images) > 1 or outcome.job.start > 0
        for image, result in zip(images, outcome.frames, strict=True):
            regrader.grade_arrival(image, result.measured)
            inspection = self.store.inspection(image)
            if not (result.measured and result.glance):
                self._announce(image, inspection, "unreadable")
                continue
            source, position = _source(inspection), (outcome.job.file_id, result.frame)
            earlier = self.store.sightings.note_pixels(source, result.glance.digest, position, MOST_VERSIONS_PER_FILE)
            if is_sequence and position == earlier:  # The file has grown, or the last run ended within it.
                continue
            doubts = result.measured.current.doubts
            if earlier:
                doubts, inspection = (FROZEN, *doubts), self._mark_frozen(image, result, regrader)
            state = _state(doubts, inspection)
            if self._enter(source, state, outcome.job.file_id):
                self._announce(image, inspection, state)
            if not earlier:
                for announcement in self._follow(source, result.glance.sketch, inspection, state == "restored"):
                    self._announce(image, inspection, announcement)

    def _mark_frozen(self, image: int, result: FrameResult, regrader: Regrader) -> Inspection:
        assert result.measured
        original = result.measured.original
        doubted = original.model_copy(update={"doubts": (FROZEN, *original.doubts)})
        measured = result.measured.model_copy(update={"original": doubted})
        self.store.files.keep_measurement(image, measured, result.pictures)
        regrader.grade_arrival(image, measured)
        return self.store.inspection(image)

    def _enter(self, source: str, state: FrameState, file_id: int) -> bool:
        """Whether the state is news."""
        before = self.store.sightings.state(source) or "restored"
        self.store.sightings.set_state(source, state, file_id)
        return state != before

    def _follow(self, source: str, sketch: bytes, inspection: Inspection, is_clear: bool) -> list[Announcement]:
        rows = self.store.sightings.views(source)
        row, drift = _recognise(rows, sketch)
        view = View.model_validate_json(row.json) if row else View()
        view, announcements = follow(view, drift, inspection, is_clear=is_clear, persistence=self.persistence)
        if row and not (is_clear or inspection.findings):
            return announcements  # A poor frame must not become what later ones are compared with.
        if replaced := row or (rows[-1] if view.tracks and len(rows) >= MOST_VIEWS_PER_SOURCE else None):
            self.store.sightings.forget_view(replaced.id)
        if view.tracks:
            self.store.sightings.add_view(source, sketch, view.model_dump_json())
        return announcements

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


def _source(inspection: Inspection) -> str:
    """What a frame is of: its asset if one is named, or else its folder, less any date that starts a new one daily."""
    context = inspection.context
    folder = _DATED.sub("", f"/{PurePosixPath(inspection.file).parent}")
    names = (context.bay, context.asset, context.phase, None if context.asset else folder)
    return json.dumps([folded(name or "") for name in names])


def _state(doubts: tuple[Doubt, ...], inspection: Inspection) -> FrameState:
    is_blocked = inspection.verdict == "not_judged" or any(doubt.blocking for doubt in doubts)
    states = (state for doubt, state in _STATE_OF_DOUBT.items() if doubt in doubts)
    return next(states, "not_judged" if is_blocked else "restored")


def _recognise(views: list[StoredView], sketch: bytes) -> tuple[StoredView | None, Point]:
    """The view that a frame shows, and how far it has drifted."""
    matches = [(match, view) for view in views if (match := compare(view.sketch, sketch))]
    if not matches:
        return None, (0, 0)
    (_, drift), view = max(matches, key=lambda pair: pair[0])
    return view, drift
