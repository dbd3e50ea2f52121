"""Following the findings of one view from frame to frame, and deciding when they are an alarm."""

import math
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from thermovolt.records.base import Point, Record
from thermovolt.records.inspection import SEVERITY_RANK, Finding, Inspection, Severity
from thermovolt.records.measurement import Heating

AlarmChange = Literal["raised", "worsened", "cleared"]

_REACH = 0.05
"""In widths and heights of the frame: how far a fault's hottest point may wander, once the drift is allowed for."""


class Track(Record):
    id: str
    heating: Heating
    place: Point
    """In widths and heights of the frame."""
    seen: tuple[bool, ...]
    """In each of the latest frames that could tell."""
    severity: Severity
    """The worst announced; until then, the latest."""
    is_raised: bool = False


class View(Record):
    tracks: tuple[Track, ...] = ()


@dataclass(frozen=True)
class Announcement:
    change: AlarmChange
    track: Track
    finding: Finding | None = None


def follow(
    view: View, drift: Point, inspection: Inspection, *, is_clear: bool, persistence: int
) -> tuple[View, list[Announcement]]:
    """The view after one more frame. A finding counts in any frame, but its absence only in one that `is_clear`."""
    tracks = [
        track.model_copy(update={"place": (track.place[0] + drift[0], track.place[1] + drift[1])})
        for track in view.tracks
    ]
    findings = inspection.findings
    places = [(found.x / (inspection.width or 1), found.y / (inspection.height or 1)) for found in findings]
    track_of = _paired(tracks, findings, places)
    window = 2 * persistence - 1
    kept, announcements = [], []
    for index, (finding, place) in enumerate(zip(findings, places, strict=True)):
        new = Track(id=secrets.token_hex(6), heating=finding.heating, place=place, seen=(), severity=finding.severity)
        track = track_of.get(index, new)
        track = track.model_copy(update={"place": place, "seen": (*track.seen, True)[-window:]})
        change = _change(track, finding.severity, persistence)
        if change or not track.is_raised:
            track = track.model_copy(update={"severity": finding.severity, "is_raised": change is not None})
        if change:
            announcements.append(Announcement(change, track, finding))
        kept.append(track)
    for track in (track for track in tracks if track not in track_of.values()):
        if is_clear and all(0 <= share < 1 for share in track.place):
            track = track.model_copy(update={"seen": (*track.seen, False)[-window:]})
        if any(track.seen):
            kept.append(track)
        elif track.is_raised:
            announcements.append(Announcement("cleared", track))
    return View(tracks=tuple(kept)), announcements


def _change(track: Track, severity: Severity, persistence: int) -> AlarmChange | None:
    is_worse = severity in ("serious", "critical") and SEVERITY_RANK[severity] > SEVERITY_RANK[track.severity]
    if track.is_raised:
        return "worsened" if is_worse else None
    return "raised" if is_worse or sum(track.seen) >= persistence else None


def _paired(tracks: Sequence[Track], findings: Sequence[Finding], places: Sequence[Point]) -> dict[int, Track]:
    """The track of each finding that has one, by the finding's index. The nearest pairs are made first."""
    distances = sorted(
        (math.dist(track.place, places[index]), index, number)
        for index, finding in enumerate(findings)
        for number, track in enumerate(tracks)
        if track.heating == finding.heating
    )
    pairs: dict[int, Track] = {}
    for distance, index, number in distances:
        if distance <= _REACH and index not in pairs and tracks[number] not in pairs.values():
            pairs[index] = tracks[number]
    return pairs
