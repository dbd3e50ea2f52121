"""Grading one suspect, over everything that its uncertain figures could be."""

from dataclasses import dataclass
from itertools import product

from thermovolt.grading.levels import LEVEL_RANK, Ladder, quantities
from thermovolt.grading.projections import project, why_withheld
from thermovolt.grading.rules import Quantities, Rulebook
from thermovolt.heating.doubts import NO_TEMPERATURES
from thermovolt.records.context import Context
from thermovolt.records.inspection import Diagnosis, Finding, Level, Severity
from thermovolt.records.measurement import Ambient, Suspect

SCENE_AMBIENT_UNCERTAINTY_K = 2.0
HEALTHY_RISE_K = 15.0
"""With no ambient, the reference is taken to lie between nothing and this much above it."""
LIKE_UNIT_EXCESS_K = 5.0
"""How much warmer than unpowered surroundings a healthy part is taken to run, at most."""
_CLEAR_HEATING_K = 1.0
_BEYOND_ANY_LIMIT_K = 1000.0
_SIGNLESS_PATTERNS = ("cold_disc", "oil_level")

_RETAKE_UNCLIPPED = "Retake with a scale or range that holds the whole fault."
_RETAKE_AMBIENT = "Give the ambient temperature."
_RETAKE_TWIN = "Retake with the same part of another phase in view."
_RETAKE_FINER = "Retake closer, as a radiometric file or with a narrower scale."


@dataclass(frozen=True)
class _Evidence:
    """A suspect's temperatures, each as its best value and the ends of its range."""

    suspect: Suspect
    hot_c: float
    ambient: Ambient | None

    def best(self) -> Quantities:
        return self._figures(self.hot_c, self._ambients()[0])

    def limits(self) -> list[tuple[str, str, list[Quantities]]]:
        """Each source of uncertainty: a note, what would remove it, and the figures at its extremes."""
        ambients, uncertainty_k = self._ambients(), self.suspect.uncertainty_k
        hots = [self.hot_c, self.hot_c - uncertainty_k, self.hot_c + uncertainty_k]
        reference_c = self.suspect.reference.celsius
        about_reading = f"The temperature is uncertain by {uncertainty_k:.1f} K."
        if reference_c is not None and abs(self.hot_c - reference_c) < uncertainty_k:
            about_reading += " That is more than the difference."
            hots.append(reference_c)  # A signless pattern is mildest here, and not at either end.
        if self.ambient is None:
            about_ambient = f"No usable ambient: it was taken to be up to {HEALTHY_RISE_K:g} K below the reference."
        else:
            about_ambient = f"The ambient comes from the scene and may be {SCENE_AMBIENT_UNCERTAINTY_K:g} K off."
        limits = [
            (about_ambient, _RETAKE_AMBIENT, self._grid([self.hot_c], ambients)),
            (about_reading, _RETAKE_FINER, self._grid(hots, ambients)),
        ]
        if self.suspect.heating == "current" and self.suspect.reference.basis == "surroundings":
            warmer = self._grid([self.hot_c], ambients, reference_shift_k=LIKE_UNIT_EXCESS_K)
            note = f"No like unit is in view; a healthy one may be {LIKE_UNIT_EXCESS_K:g} K warmer than the reference."
            limits.append((note, _RETAKE_TWIN, warmer))
        if self.suspect.clipped:
            sign = -1 if self.suspect.pattern == "cold_disc" else 1
            beyond = self._grid([self.hot_c + sign * _BEYOND_ANY_LIMIT_K], ambients)
            limits.append(("The point is beyond the scale, so the fault may be larger.", _RETAKE_UNCLIPPED, beyond))
        return limits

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
        figures = quantities(hot_c, None if reference_c is None else reference_c + reference_shift_k, ambient_c)
        if self.suspect.pattern in _SIGNLESS_PATTERNS and figures["difference_k"] is not None:
            figures["difference_k"] = abs(figures["difference_k"])
        return figures


def finding_id(suspect: Suspect) -> str:
    return f"{suspect.heating}-{suspect.x}-{suspect.y}"


def grade_suspect(
    suspect: Suspect,
    kind: str | None,
    ambient: Ambient | None,
    context: Context,
    rulebook: Rulebook,
    *,
    confirmed: bool = False,
) -> Finding | None:
    """The finding, or None if the standard clears the suspect. One `confirmed` by a reviewer is never cleared."""
    finding = Finding(
        **{name: getattr(suspect, name) for name in Suspect.model_fields},
        id=finding_id(suspect),
        kind=kind,
        severity="undetermined",
        reference_c=suspect.reference.celsius,
        diagnosis=_diagnose(suspect, kind, rulebook),
    )
    ladders = _ladders(suspect, kind, rulebook)
    if suspect.max_c is None or not ladders:
        note = NO_TEMPERATURES.reason if ladders else "No standard has a rule for this heating."
        retake = NO_TEMPERATURES.retake if ladders else None
        return finding.model_copy(update={"notes": (note,), "retake": retake, "action": retake or ""})

    # An ambient above the hot spot was not the air around this part.
    usable = ambient if ambient and (ambient.celsius < suspect.max_c or suspect.heating == "voltage") else None
    evidence = _Evidence(suspect, suspect.max_c, usable)
    judgement = _judge(evidence, ladders[0], confirmed=confirmed)
    if judgement is None:
        return None
    severity, levels, notes, retake = judgement

    measured = quantities(suspect.max_c, suspect.reference.celsius, ambient.celsius if ambient else None)
    beside = evidence.best() if usable else measured
    others = (ladder.grade(beside) for ladder in ladders[1:] if ladder.can_judge(beside))
    update: dict[str, object] = {
        "severity": severity,
        "severity_range": levels if levels[0] != levels[1] else None,
        "action": action_for(severity, suspect, kind, rulebook) or retake or "",
        "retake": retake,
        "difference_k": measured["difference_k"],
        "rise_k": measured["rise_k"],
        "grades": (ladders[0].grade(evidence.best()), *others),
    }
    if suspect.heating == "current":
        update["delta_pct"] = measured["delta_pct"]
        notes += why_withheld(context, has_ambient=usable is not None)
        if usable and suspect.reference.celsius is not None:
            update["projections"] = project(
                ladders[0], suspect.max_c, suspect.reference.celsius, usable.celsius, context
            )
    return finding.model_copy(update=update | {"notes": tuple(notes)})


def action_for(severity: Severity, suspect: Suspect, kind: str | None, rulebook: Rulebook) -> str | None:
    if severity == "undetermined":
        return None
    return next(filter(None, (ladder.action(severity) for ladder in _ladders(suspect, kind, rulebook))), None)


def _cannot_be_cleared(suspect: Suspect, figures: Quantities) -> bool:
    """Whether clear heating stays a finding even if the standard passes it.

    The standard's δ needs a like unit. Its limits for voltage heating go by kind, and a column can be mistaken for
    another kind with a looser one.
    """
    hot_c, reference = figures["max_c"], suspect.reference
    if suspect.heating == "current" and reference.basis in ("twin", "reviewer"):
        return False
    if hot_c is None or reference.celsius is None:
        return suspect.heating == "current"
    difference_k = quantities(hot_c, reference.celsius, None)["difference_k"] or 0
    return (abs(difference_k) if suspect.pattern in _SIGNLESS_PATTERNS else difference_k) >= _CLEAR_HEATING_K


def _ladders(suspect: Suspect, kind: str | None, rulebook: Rulebook) -> list[Ladder]:
    ladders = (Ladder.of(standard, suspect, kind) for standard in rulebook.standards)
    return [ladder for ladder in ladders if ladder.rungs]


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
    notes, remedies, possible = [], [], {best}
    if ladder.level(evidence.best()) != best:
        notes.append(f"{ladder.standard.name} sees no fault in these figures; it is kept because it stands out.")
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
        return "undetermined", (lowest, highest), notes, " ".join(remedies)
    # A sure fault is worth another visit only if it could be far worse.
    return best, (lowest, highest), notes, _RETAKE_UNCLIPPED if _RETAKE_UNCLIPPED in remedies else None


def _diagnose(suspect: Suspect, kind: str | None, rulebook: Rulebook) -> Diagnosis | None:
    rows = (row for standard in rulebook.standards for row in standard.causes if row.covers(suspect, kind))
    row = next(rows, None)
    return None if row is None else Diagnosis(**row.model_dump(include=set(Diagnosis.model_fields)))
