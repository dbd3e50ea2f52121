"""Following the findings of one view from frame to frame, and deciding when they are an alarm."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from thermovolt.records.base import Record
from thermovolt.records.inspection import SEVERITY_RANK, Finding, Severity
from thermovolt.records.visits import Peak, Spot
from thermovolt.site.following import Look

AlarmChange = Literal["raised", "worsened", "cleared"]

_STEP_K = {"current": 5.0, "voltage": 1.0}
_STEP_SHARE = 0.2
"""A fault has climbed a step when it has gained this share of its heat, and at least `_STEP_K`."""
_PATIENCE = 5
"""Times the persistence, in a row: for a finding no warmer than when it was none, as a close call comes and goes."""


class Track(Record):
    id: str
    spot: Spot
    """The latest."""
    coolest: Spot
    """That with the coolest reference. It says what sound is, even after the twins have grown hot too."""
    announced: Spot
    """The last that was announced; until then, the first."""
    severity: Severity
    """The worst announced."""
    seen: tuple[bool, ...] = ()
    """In each of the latest frames that could tell."""
    in_a_row: int = 0
    plain: int = 0
    """How many of its sightings were no close calls."""
    is_raised: bool = False

    @classmethod
    def new(cls, spot: Spot) -> "Track":
        return cls(id=secrets.token_hex(6), spot=spot, coolest=spot, announced=spot, severity=spot.severity)


@dataclass(frozen=True)
class Announcement:
    change: AlarmChange
    track: Track
    finding: Finding | None = None


def follow(
    tracks: Sequence[Track], look: Look, sound: Sequence[Peak], persistence: int
) -> tuple[list[Track], list[Announcement]]:
    """The tracks after one more frame. A finding counts in any frame; its absence only where it is seen to be cool.

    `sound` are the warm points that were no findings in the view's first frame.
    """
    spots, window = look.spots("", 0), 2 * persistence - 1
    pairs = look.pair([track.spot for track in tracks], spots)
    kept, announcements = [], []
    for index, (finding, spot) in enumerate(zip(look.inspection.findings, spots, strict=True)):
        track = tracks[pairs[index]] if index in pairs else Track.new(spot)
        is_close_call = any(_is_as_warm(peak, spot) for peak in look.near(spot, sound))
        counts = {"in_a_row": track.in_a_row + 1, "plain": track.plain + (not is_close_call)}
        track = track.model_copy(update={"seen": (*track.seen, True)[-window:]} | counts)
        has_lasted = min(sum(track.seen), track.plain) >= persistence or track.in_a_row >= _PATIENCE * persistence
        change = _change(track, spot, has_lasted or spot.severity == "critical")
        track = track.model_copy(update={"spot": spot, "coolest": min(track.coolest, spot, key=_reference_c)})
        if change:
            worst = max(spot.severity, track.severity if track.is_raised else "minor", key=SEVERITY_RANK.__getitem__)
            track = track.model_copy(update={"announced": spot, "severity": worst, "is_raised": True})
            announcements.append(Announcement(change, track, finding))
        kept.append(track)
    for track in (track for index, track in enumerate(tracks) if index not in pairs.values()):
        fate = look.fate(track.coolest.model_copy(update={"at": track.spot.at}))
        if fate == "repaired" or (fate == "still_warm" and not track.is_raised):
            track = track.model_copy(update={"seen": (*track.seen, False)[-window:], "in_a_row": 0})
        elif fate == "still_warm":
            track = track.model_copy(update={"seen": (*track.seen, True)[-window:]})
        if any(track.seen):
            kept.append(track)
        elif track.is_raised:
            announcements.append(Announcement("cleared", track))
    return kept, announcements


def _change(track: Track, spot: Spot, is_due: bool) -> AlarmChange | None:
    is_graver = (
        spot.severity in ("serious", "critical") and SEVERITY_RANK[spot.severity] > SEVERITY_RANK[track.severity]
    )
    steps, steps_before = (_steps_climbed(track.announced, each) for each in (spot, track.spot))
    if not track.is_raised:
        return "raised" if is_due or (is_graver and steps >= 1) else None
    # One frame may read high by a step, as the hottest point falls on or between pixels.
    return "worsened" if is_graver or steps >= 2 or min(steps, steps_before) >= 1 else None


def _steps_climbed(before: Spot, now: Spot) -> float:
    """By its temperature and by its rise, so that a warmer day is no climb."""
    if before.max_c is None or now.max_c is None:
        return 0
    is_by_rise = now.heating == "current" and None not in (before.rise_k, now.rise_k)
    old_k, new_k = (abs((spot.rise_k if is_by_rise else spot.difference_k) or 0) for spot in (before, now))
    gain_k = min(new_k - old_k, now.max_c - before.max_c) if now.heating == "current" else new_k - old_k
    return gain_k / max(_STEP_K[now.heating], _STEP_SHARE * old_k)


def _is_as_warm(before: Peak, now: Spot) -> bool:
    """By its temperature or by its rise: the day may have warmed, or the ambient be misjudged."""
    pairs = (before.max_c, now.max_c), (before.rise_k, now.rise_k)
    return any(abs(new - old) < _STEP_K[now.heating] / 2 for old, new in pairs if old is not None and new is not None)


def _reference_c(spot: Spot) -> float:
    """Over the ambient, if that is known."""
    return (spot.rise_k if spot.rise_k is not None else spot.max_c or 0) - (spot.difference_k or 0)
