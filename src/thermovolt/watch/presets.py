"""The views that each source shows, and noticing when one has slipped on to something else."""

import json
import math
from dataclasses import dataclass

import numpy as np

from thermovolt.records.base import Record
from thermovolt.records.inspection import Finding
from thermovolt.records.views import UNMOVED, Affine, Placement
from thermovolt.records.visits import Peak
from thermovolt.site.following import Look
from thermovolt.site.matching.edges import as_affine, as_matrix
from thermovolt.site.matching.fitting import Fit, Pattern
from thermovolt.site.matching.search import Gallery, Signatures, features_of, stored_pattern
from thermovolt.site.matching.sketch import Sketch
from thermovolt.store.store import Store
from thermovolt.store.watching import Reference
from thermovolt.watch.tracks import Announcement, Track, follow

MOST_VIEWS_PER_SOURCE = 500
"""Past this, the view that was seen longest ago is forgotten."""
_NEAR = 0.15
"""Of the frame: a fainter likeness counts only if no corner has moved further, since a preset comes back to its aim."""
_STALE, _STEADY = 0.6, 0.05
"""A view's reference is renewed when its likeness has faded to this, by a frame whose aim is within this."""
_FEWEST_REPEATS = 2
_MOST_STRAYS = 2
"""A source that shows more new views in a row, before it has repeated its round twice, is still on its first round."""


class Preset(Record):
    tracks: tuple[Track, ...] = ()
    sound: tuple[Peak, ...] | None = None
    """Of its first frame."""
    from_origin: Affine = UNMOVED
    """From the grid that the tracks are on to that of the present reference."""


class _Round(Record):
    """How far a source has shown that it only comes back to views that it has shown before."""

    repeats: int = 0
    most_repeats: int = 0
    strays: tuple[int, ...] = ()
    """The views that came after it had."""
    strays_in_a_row: int = 0
    last_taught: int | None = None


@dataclass(frozen=True)
class Sighting:
    """A frame, placed among the views of its source."""

    row: int
    preset: Preset
    placement: Placement
    has_slipped: bool = False


@dataclass(frozen=True)
class Presets:
    store: Store

    def last_taught(self, source: str) -> int | None:
        """The site's view that the source's last frame showed."""
        return self._round(source).last_taught

    def sight_taught(self, source: str, site: str, view: int, placement: Placement) -> Sighting:
        """A taught view has its alarms whatever folder its frames come in."""
        row = self.store.presets.of_taught(site, view) or self.store.presets.add(site, view)
        self._repeat(source, view, weight=_FEWEST_REPEATS)
        return Sighting(row, Preset.model_validate_json(self.store.presets.json(row)), placement)

    def sight(self, source: str, sketch: Sketch, *, is_fair: bool, is_own_shot: bool) -> Sighting | None:
        """Only a frame that `is_fair` can become a reference. The later frames of a sequence are no `own_shot`."""
        presets, image = self.store.presets, Pattern(sketch)
        signatures = presets.signatures(source)
        gallery = Gallery(Signatures(signatures), self._rough, self._pattern)
        fits = {row: fit for row, fit in gallery.search(image).items() if gallery.is_sure(fit)}
        row = next((row for row, fit in fits.items() if gallery.is_plain(fit) or _drift(fit) <= _NEAR), None)
        if row is None:
            return self._learn(source, image, len(signatures)) if is_fair else None
        fit, preset = fits[row], Preset.model_validate_json(presets.json(row))
        placement = fit.placement(preset.from_origin)
        if is_fair and fit.likeness < _STALE and _drift(fit) <= _STEADY:
            presets.set_reference(row, _reference(image))
            from_origin = as_affine(fit.matrix @ as_matrix(preset.from_origin))
            preset = preset.model_copy(update={"from_origin": from_origin})
        is_stray = row in self._round(source).strays
        if not is_stray:
            self._repeat(source, None, weight=is_own_shot)
        is_off_aim = not fit.placement().frames((fit.view.sketch.size[0] / 2, fit.view.sketch.size[1] / 2))
        return Sighting(row, preset, placement, has_slipped=is_stray or is_off_aim)

    def follow(self, sighting: Sighting, look: Look, persistence: int) -> tuple[list[Track], list[Announcement]]:
        preset = sighting.preset
        sound = look.sound_peaks() if preset.sound is None else preset.sound
        tracks, announcements = follow(preset.tracks, look, sound, persistence)
        self._keep(sighting.row, preset.model_copy(update={"tracks": tuple(tracks), "sound": sound}))
        return tracks, announcements

    def _keep(self, row: int, preset: Preset) -> None:
        self.store.presets.put(row, preset.model_dump_json())

    def adopt_old_alarms(self) -> None:
        """Those of format 1, whose views cannot be matched, go on from the picture of the frame that they name."""
        with self.store.transaction():
            for source, text in self.store.presets.take_old_views():
                for old in (track for track in json.loads(text)["tracks"] if track["is_raised"]):
                    event, image = self.store.presets.last_of_alarm(source, old["id"])
                    if event and image and (jpeg := self.store.sketch(image)):
                        self._adopt(source, old, json.loads(event), image, jpeg)

    def _adopt(
        self, source: str, old: dict[str, list[float]], event: dict[str, object], image: int, jpeg: bytes
    ) -> None:
        inspection, finding = self.store.inspection(image), Finding.model_validate(event["finding"])
        size = inspection.width or 1, inspection.height or 1
        if image != event["image"]:
            finding = finding.model_copy(update={"x": old["place"][0] * size[0], "y": old["place"][1] * size[1]})
        sighting = self.sight(source, Sketch.from_jpeg(jpeg, size), is_fair=True, is_own_shot=False)
        assert sighting
        (spot,) = Look(inspection.model_copy(update={"findings": (finding,)}), sighting.placement).spots("", 0)
        kept = {name: old[name] for name in ("id", "severity", "seen", "is_raised")}
        tracks = *sighting.preset.tracks, Track.model_validate(dict(Track.new(spot)) | kept)
        self._keep(sighting.row, sighting.preset.model_copy(update={"tracks": tracks}))

    def _learn(self, source: str, image: Pattern, known: int) -> Sighting:
        presets, before, size = self.store.presets, self._round(source), image.sketch.size
        if known >= MOST_VIEWS_PER_SOURCE:
            presets.forget_oldest(source)
        row = presets.add(source, None)
        presets.set_reference(row, _reference(image))
        length = max(known - len(before.strays), _FEWEST_REPEATS)
        is_stray = before.most_repeats >= length * (1 if before.strays_in_a_row < _MOST_STRAYS else 2)
        strays = (*before.strays, row)[-MOST_VIEWS_PER_SOURCE:]
        after = _Round(most_repeats=before.most_repeats, strays=strays, strays_in_a_row=before.strays_in_a_row + 1)
        presets.set_round(source, (after if is_stray else _Round()).model_dump_json())
        return Sighting(row, Preset(), Placement.of_itself(size), has_slipped=is_stray)

    def _repeat(self, source: str, taught: int | None, weight: int) -> None:
        before = self._round(source)
        repeats = min(before.repeats + weight, 2 * MOST_VIEWS_PER_SOURCE)
        after = _Round(
            repeats=repeats, most_repeats=max(repeats, before.most_repeats), strays=before.strays, last_taught=taught
        )
        self.store.presets.set_round(source, after.model_dump_json())

    def _round(self, source: str) -> _Round:
        return _Round.model_validate_json(self.store.presets.round(source) or "{}")

    def _rough(self, row: int) -> tuple[bytes, tuple[int, int]]:
        reference = self.store.presets.reference(row)
        return reference.features.rough, reference.size

    def _pattern(self, row: int) -> Pattern:
        reference = self.store.presets.reference(row)
        return stored_pattern(reference.sketch, reference.size)


def _reference(image: Pattern) -> Reference:
    return Reference(features_of(image), image.sketch.jpeg(), image.sketch.size)


def _drift(fit: Fit) -> float:
    """How far the furthest corner has moved, as a share of the diagonal."""
    corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    placed = corners * fit.view.sketch.size @ fit.matrix[:2, :2].T + fit.matrix[:2, 2]
    return float(np.linalg.norm(placed - corners * fit.image.sketch.size, axis=1).max()) / math.hypot(
        *fit.image.sketch.size
    )
