"""The rulebook's absolute limits, applied to every reading on a part, and to peaks. They need no contrast."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from thermovolt.grading.levels import quantities
from thermovolt.grading.rules import Case, Rule, may_pass, passes
from thermovolt.heating.like_parts import Place, Shot
from thermovolt.messages import message
from thermovolt.records.measurement import Doubt

_RATED_AMBIENT_C = 40.0
"""The limits are for air up to this."""
_HOTTEST_IN_SUN_C = 70.0
"""The sun heats steel and concrete to about this."""
_LEAST_SCORE = 0.15
"""A point on no known part may be a roof or the lens's own glow, so it must look a little like a fault."""


@dataclass(frozen=True)
class Limits:
    rules: list[Rule]
    _within_reach: dict[Shot, list[Rule]] = field(default_factory=dict, init=False)

    def is_passed(self, place: Place) -> bool:
        """What even unpowered steel shows over the rated ambient is the sun's doing or the camera's, and is taken off.

        That is not done where the user states the ambient.
        """
        return self._is_passed(place, _excess_k(place.shot))

    def doubts(self, shot: Shot) -> Iterator[Doubt]:
        """Says so where a part passes a limit only by what was taken off."""
        if _excess_k(shot) and any(self._is_passed(place, 0) and not self.is_passed(place) for place in shot.places):
            yield Doubt(
                reason=message(
                    "A part reads past a limit, but unpowered structure also reads hot: sun, or the camera's range."
                ),
                retake=message("Give the ambient temperature, or retake out of the sun in the camera's lowest range."),
                blocking=(shot.measurement.structure_c or 0) > _HOTTEST_IN_SUN_C,
            )

    def _is_passed(self, place: Place, excess_k: float) -> bool:
        if not (rules := self._rules_within_reach(place.shot)):
            return False
        kind = place.host.equipment.kind if place.host and place.host.kinds else None
        if place.celsius is None or (kind is None and place.score < _LEAST_SCORE):
            return False
        ambient, load_pct = place.shot.ambient, place.shot.context.load_of_rating_pct
        figures = quantities(place.celsius - excess_k, None, ambient.celsius - excess_k if ambient else None, load_pct)
        return any(
            rule.covers(Case(place.heating, part, kind, place.reading.pattern))
            for rule in rules
            if passes(rule.when, figures)
            for part in place.likely_parts
        )

    def _rules_within_reach(self, shot: Shot) -> list[Rule]:
        """Those that an image's warmest reading leaves open, which in most images is none."""
        if shot not in self._within_reach:
            warmest_c, ambient = max(reading.value for reading in shot.measurement.readings), shot.ambient
            highest = quantities(warmest_c, None, ambient.celsius if ambient else None, shot.context.load_of_rating_pct)
            self._within_reach[shot] = [rule for rule in self.rules if may_pass(rule.when, highest)]
        return self._within_reach[shot]


def _excess_k(shot: Shot) -> float:
    structure_c = shot.measurement.structure_c
    return 0 if structure_c is None or shot.context.ambient_c is not None else max(structure_c - _RATED_AMBIENT_C, 0)
