"""Grading one suspect, over everything that its uncertain figures could be."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product

from thermovolt.grading.levels import LEVEL_RANK, Ladder, quantities
from thermovolt.grading.projections import load_warning, project, why_withheld
from thermovolt.grading.rules import Case, Quantities, Rulebook
from thermovolt.heating.doubts import NO_TEMPERATURES, TOO_COARSE, USELESS_UNCERTAINTY_K
from thermovolt.heating.like_parts import HEALTHY_EXCESS_K
from thermovolt.heating.parts import current_part
from thermovolt.messages import either, message, sentences_of
from thermovolt.records.context import Context
from thermovolt.records.equipment import Equipment
from thermovolt.records.inspection import Diagnosis, Finding, Level, Severity
from thermovolt.records.measurement import Ambient, Suspect
from thermovolt.records.terms import SEVERITIES, kind_in_words

SCENE_AMBIENT_UNCERTAINTY_K = 2.0
HEALTHY_RISE_K = 15.0
"""With no ambient, the reference is taken to lie between nothing and this much above it."""
_CLEAR_HEATING_K = 1.0
_SUNLIT_K = 5.0
"""The sun warms one part of a column over another by up to this."""
_BEYOND_ANY_LIMIT_K = 1000.0
_SIGNLESS_PATTERNS = ("cold_disc", "oil_level")

SETTLE = message("Inspect it again or test it, to settle its grade.")
"""The action where there is no grade to give one, and no better image would."""
_BEYOND_SCALE = message("The point is beyond the scale, so the fault may be larger.")
_RETAKE_UNCLIPPED = message("Retake with a scale or range that holds the whole fault.")
_RETAKE_AMBIENT = message("Give the ambient temperature.")
_RETAKE_TWIN = message("Retake with the same part of another phase in view.")
_RETAKE_AT_NIGHT = message("Retake after sunset.")
_RETAKE_FINER = message("Retake closer, as a radiometric file or with a narrower scale.")


@dataclass(frozen=True)
class _Evidence:
    """A suspect's temperatures, each as its best value and the ends of its range."""

    suspect: Suspect
    hot_c: float
    ambient: Ambient | None
    load_pct: float | None
    daylight: bool

    def best(self) -> Quantities:
        return self._figures(self.hot_c, self._ambients()[0])

    def limits(self) -> list[tuple[str, str, list[Quantities]]]:
        """Each source of uncertainty: a note, what would remove it, and the figures at its extremes."""
        ambients, uncertainty_k = self._ambients(), self.suspect.uncertainty_k
        hots = [self.hot_c, self.hot_c - uncertainty_k, self.hot_c + uncertainty_k]
        reference_c = self.suspect.reference.celsius
        is_swamped = reference_c is not None and abs(self.hot_c - reference_c) < uncertainty_k
        if reference_c is not None and is_swamped:
            hots.append(reference_c)  # A signless pattern is mildest here, and not at either end.
        if self.ambient is None:
            about_ambient = message(
                "No usable ambient: it was taken to be up to {rise_k:g} K below the reference.", rise_k=HEALTHY_RISE_K
            )
        else:
            about_ambient = message(
                "The ambient comes from the scene and may be {error_k:g} K off.", error_k=SCENE_AMBIENT_UNCERTAINTY_K
            )
        limits = [
            (about_ambient, _RETAKE_AMBIENT, self._grid([self.hot_c], ambients)),
            (*self._about_reading(is_swamped=is_swamped), self._grid(hots, ambients)),
        ]
        if self.suspect.heating == "current" and self.suspect.reference.basis == "surroundings":
            warmer = self._grid([self.hot_c], ambients, reference_shift_k=HEALTHY_EXCESS_K)
            note = message(
                "No like unit is in view; a healthy one may be {excess_k:g} K warmer than the reference.",
                excess_k=HEALTHY_EXCESS_K,
            )
            limits.append((note, _RETAKE_TWIN, warmer))
        is_small = reference_c is not None and abs(self.hot_c - reference_c) < _SUNLIT_K
        if self.suspect.heating == "voltage" and self.daylight and is_small and reference_c is not None:
            note = message("It was taken by day, and the sun alone can make a difference of this size.")
            limits.append((note, _RETAKE_AT_NIGHT, self._grid([reference_c], ambients)))
        if self.suspect.clipped:
            sign = -1 if self.suspect.pattern == "cold_disc" else 1
            beyond = self._grid([self.hot_c + sign * _BEYOND_ANY_LIMIT_K], ambients)
            limits.append((_BEYOND_SCALE, _RETAKE_UNCLIPPED, beyond))
        return limits

    def _about_reading(self, *, is_swamped: bool) -> tuple[str, str]:
        """What is the matter with the reading, and the remedy. Its error bar is quoted only where it means anything."""
        uncertainty_k = self.suspect.uncertainty_k
        if uncertainty_k >= USELESS_UNCERTAINTY_K:
            return (_BEYOND_SCALE, _RETAKE_UNCLIPPED) if self.suspect.clipped else (TOO_COARSE, _RETAKE_FINER)
        note = message("The temperature is uncertain by {uncertainty_k:.1f} K.", uncertainty_k=uncertainty_k)
        return sentences_of([note, message("That is more than the difference.")]) if is_swamped else note, _RETAKE_FINER

    def _ambients(self) -> list[float | None]:
        reference_c = self.suspect.reference.celsius
        if self.ambient is not None:
            margin_k = SCENE_AMBIENT_UNCERTAINTY_K if self.ambient.origin == "scene" else 0.0
            return [self.ambient.celsius + sign * margin_k for sign in (0, -1, 1)]
        if reference_c is None:
            return [None]
        return [reference_c - share * HEALTHY_RISE_K for share in (0.5, 0, 1)]

    def _grid(self, hots: list[float], ambients: list[float | None], reference_shift_k: float = 0) -> list[Quantities]:
        return [self._figures(hot_c, ambient_c, reference_shift_k) for hot_c, ambient_c in product(hots, ambients)]

    def _figures(self, hot_c: float, ambient_c: float | None, reference_shift_k: float = 0) -> Quantities:
        reference_c = self.suspect.reference.celsius
        figures = quantities(
            hot_c, None if reference_c is None else reference_c + reference_shift_k, ambient_c, self.load_pct
        )
        if self.suspect.pattern in _SIGNLESS_PATTERNS and figures["difference_k"] is not None:
            figures["difference_k"] = abs(figures["difference_k"])
        return figures


def finding_id(suspect: Suspect) -> str:
    return f"{suspect.heating}-{suspect.x}-{suspect.y}"


@dataclass(frozen=True)
class Grader:
    """Grades the suspects of one image."""

    equipment: Mapping[int | None, Equipment]
    ambient: Ambient | None
    daylight: bool
    context: Context
    rulebook: Rulebook

    def grade(self, suspect: Suspect, *, confirmed: bool = False) -> Finding | None:
        """The finding, or None if the standard clears the suspect. One `confirmed` by a reviewer is never cleared.

        Where a kind is not sure, the suspect is graded under each likely one, and the gravest holds.
        """
        graded = [self._graded(suspect, case, confirmed=confirmed) for case in self._cases(suspect)]
        gravest = max(filter(None, graded), key=lambda finding: finding.urgency, default=None)
        if gravest is None or len({finding and finding.severity for finding in graded}) == 1:
            return gravest
        levels = sorted((level for finding in graded for level in _span(finding)), key=LEVEL_RANK.__getitem__)
        doubted = (item for item in self._holding(suspect) if item and len(item.likely_kinds) > 1)
        kinds = (either(map(kind_in_words, item.likely_kinds)) for item in doubted)
        note = message("The kind of equipment is not sure, so this is the gravest grade of the likely kinds.")
        return gravest.model_copy(
            update={
                "severity_range": (levels[0], levels[-1]),
                "notes": (*gravest.notes, note),
                "question": sentences_of(message("Which is it: {kinds}?", kinds=choice) for choice in kinds),
            }
        )

    def action_for(self, severity: Severity, finding: Finding) -> str | None:
        if severity == "undetermined":
            return None
        ladders = self._ladders(finding, Case(finding.heating, finding.part, finding.kind, finding.pattern))
        return next(filter(None, (ladder.action(severity) for ladder in ladders)), None)

    def _holding(self, suspect: Suspect) -> tuple[Equipment | None, Equipment | None]:
        return self.equipment.get(suspect.equipment), self.equipment.get(suspect.holder)

    def _cases(self, suspect: Suspect) -> list[Case]:
        """The likeliest first."""
        kinds, holder_kinds = (item.likely_kinds if item else (None,) for item in self._holding(suspect))
        # A reviewer may have named the part, and then the kinds do not.
        is_by_kind = suspect.part == current_part(kinds[0], holder_kinds[0])
        cases = (
            Case(suspect.heating, current_part(kind, holder) if is_by_kind else suspect.part, kind, suspect.pattern)
            for kind, holder in product(kinds, holder_kinds)
        )
        return list(dict.fromkeys(cases))

    def _ladders(self, suspect: Suspect, case: Case) -> list[Ladder]:
        has_like_part = suspect.reference.basis in ("twin", "reviewer")
        standards = (standard for standard in self.rulebook.standards if has_like_part or not standard.needs_like_part)
        return [ladder for standard in standards if (ladder := Ladder.of(standard, case)).rungs]

    def _graded(self, suspect: Suspect, case: Case, *, confirmed: bool) -> Finding | None:
        ambient, context, host = self.ambient, self.context, self.equipment.get(suspect.equipment)
        causes = (row for standard in self.rulebook.standards for row in standard.causes if row.covers(case))
        cause = next(causes, None)
        finding = Finding(
            **{name: getattr(suspect, name) for name in Suspect.model_fields if name != "part"},
            part=case.part,
            id=finding_id(suspect),
            kind=case.kind,
            likely_kinds=host.likely_kinds if host and not host.kind_sure else (),
            severity="undetermined",
            reference_c=suspect.reference.celsius,
            diagnosis=Diagnosis(**{name: getattr(cause, name) for name in Diagnosis.model_fields}) if cause else None,
        )
        ladders = self._ladders(suspect, case)
        if suspect.max_c is None or not ladders:
            note = NO_TEMPERATURES.reason if ladders else message("No standard has a rule for this heating.")
            retake = NO_TEMPERATURES.retake if ladders else None
            return finding.model_copy(update={"notes": (note,), "retake": retake, "action": retake or SETTLE})

        # An ambient above the hot spot was not the air around this part.
        usable = ambient if ambient and (ambient.celsius < suspect.max_c or suspect.heating == "voltage") else None
        evidence = _Evidence(suspect, suspect.max_c, usable, context.load_of_rating_pct, self.daylight)
        judgement = _judge(evidence, ladders[0], confirmed=confirmed)
        if judgement is None:
            return None
        severity, levels, notes, retake = judgement

        reference_c = suspect.reference.celsius
        measured = quantities(suspect.max_c, reference_c, ambient.celsius if ambient else None, evidence.load_pct)
        beside = evidence.best() if usable else measured
        others = (ladder.grade(beside) for ladder in ladders[1:] if ladder.can_judge(beside))
        deciding = ladders[0].grade(evidence.best())
        action = (
            deciding.action if deciding.level == severity else self.action_for(severity, finding) or retake or SETTLE
        )
        if retake == _RETAKE_UNCLIPPED and severity != "undetermined":
            # The severity is only a floor, so its action alone would leave a grave fault waiting.
            now = message(
                "Retake it now with a wider scale or range, since it may be {level}.", level=SEVERITIES[levels[1]]
            )
            action = sentences_of([now, action])
        update: dict[str, object] = {
            "severity": severity,
            "severity_range": levels if levels[0] != levels[1] else None,
            "retake": retake,
            "difference_k": measured["difference_k"],
            "rise_k": measured["rise_k"],
            "grades": (deciding, *others),
        }
        if suspect.heating == "current":
            update["delta_pct"] = measured["delta_pct"]
            notes += why_withheld(context, has_ambient=usable is not None)
            if usable and reference_c is not None:
                projections = project(ladders[0], suspect.max_c, reference_c, usable.celsius, context)
                update["projections"], action = (
                    projections,
                    sentences_of([action, load_warning(projections, levels[1])]),
                )
        return finding.model_copy(update=update | {"action": action, "notes": tuple(dict.fromkeys(notes))})


def _span(finding: Finding | None) -> tuple[Level, Level]:
    if finding and finding.severity_range:
        return finding.severity_range
    level = finding.severity if finding and finding.severity != "undetermined" else "none"
    return level, level


def _cannot_be_cleared(suspect: Suspect, figures: Quantities) -> bool:
    """Whether a hot spot stays a finding even if the standard passes it, because its δ needs a like part."""
    if suspect.reference.basis in ("own_past", "own_limit"):
        return True
    if suspect.heating != "current" or suspect.reference.basis in ("twin", "reviewer"):
        return False
    hot_c, reference_c = figures["max_c"], suspect.reference.celsius
    return hot_c is None or reference_c is None or hot_c - reference_c >= _CLEAR_HEATING_K


def _judge(
    evidence: _Evidence, ladder: Ladder, *, confirmed: bool
) -> tuple[Severity, tuple[Level, Level], list[str], str | None] | None:
    """The severity, the range of levels, the reasons for that range and the remedy; None for no fault at all."""
    stands_out = _cannot_be_cleared(evidence.suspect, evidence.best())

    def level(figures: Quantities) -> Level:
        stays = confirmed or (stands_out and _cannot_be_cleared(evidence.suspect, figures))
        floor: Level = "minor" if stays else "none"
        return max(ladder.level(figures), floor, key=LEVEL_RANK.__getitem__)

    best = level(evidence.best())
    notes: list[str] = []
    remedies, possible = [], {best}
    if ladder.level(evidence.best()) != best:
        notes.append(
            message(
                "{standard} sees no fault in these figures; it is kept because it stands out.",
                standard=ladder.standard.name,
            )
        )
    for note, remedy, extremes in evidence.limits():
        if widened := set(map(level, extremes)) - possible:
            notes.append(note)
            remedies.append(remedy)
            possible |= widened
    if possible == {"none"}:
        return None
    lowest, *_, highest = sorted([best, *possible], key=LEVEL_RANK.__getitem__)
    if best == "none" or lowest == "none":
        # Each cause must go, or the next image is no more use than this one.
        return "undetermined", (lowest, highest), notes, sentences_of(dict.fromkeys(remedies))
    # A sure fault is worth another visit only if it could be far worse.
    return best, (lowest, highest), notes, _RETAKE_UNCLIPPED if _RETAKE_UNCLIPPED in remedies else None
