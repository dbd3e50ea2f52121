"""Grading one image: its findings, the reviewer's decisions on them, the survey conditions and the verdict."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from thermovolt.grading.finding import Grader, finding_id
from thermovolt.grading.limits import Limits
from thermovolt.grading.reviewing import Reviewing
from thermovolt.grading.rules import Rulebook, default_rulebook, in_words, passes
from thermovolt.heating.doubts import NO_EQUIPMENT, NO_TEMPERATURES
from thermovolt.heating.like_parts import Shot
from thermovolt.heating.suspects import find_suspects
from thermovolt.messages import message
from thermovolt.records.base import Point
from thermovolt.records.context import Context
from thermovolt.records.corrections import AddFinding, Correction, FindingCorrection
from thermovolt.records.inspection import Finding, Inspection, Verdict
from thermovolt.records.measurement import Doubt, Measurement, Suspect

_SAME_PLACE_SHARE = 0.015
"""Of the image's diagonal: how far a point may shift on measuring again and still be the same finding."""


def grade_image(
    measurement: Measurement,
    context: Context | None = None,
    rulebook: Rulebook | None = None,
    corrections: Sequence[Correction] = (),
) -> Inspection:
    """Grade a measurement by itself."""
    return grade_shot(Shot(measurement, context or Context()), (), rulebook, corrections)


def grade_shot(
    shot: Shot, beside: Sequence[Shot] = (), rulebook: Rulebook | None = None, corrections: Sequence[Correction] = ()
) -> Inspection:
    """Grade an image beside others of its bay. Of the corrections, only those to findings matter here."""
    measurement, context, rulebook = shot.measurement, shot.context, rulebook or default_rulebook()
    ambient = shot.ambient
    grader = Grader({item.id: item for item in shot.equipment}, ambient, measurement.daylight, context, rulebook)
    # Of suspects at one point, the best scored comes last and so stays.
    suspects = {
        finding_id(found): found for found in sorted(suspects_of(shot, beside, rulebook), key=lambda found: found.score)
    }
    reviews = _reviews(corrections, suspects, measurement)
    lost = {name: done.lost for name, done in reviews.items() if done.lost and done.is_upheld}

    findings, within_limits = [], []
    for name, suspect in (suspects | lost).items():
        if finding := reviews.get(name, Reviewing()).finding(suspect, grader):
            findings.append(finding)
        else:
            within_limits.append(suspect)

    findings.sort(key=lambda finding: finding.urgency, reverse=True)
    standing = tuple(found for found in findings if not _is_dismissed(found))
    of_file = (Doubt(reason=reason, blocking=True) for reason in measurement.capture.doubts)
    doubts = [
        *of_file,
        *measurement.doubts,
        *_own_doubts(measurement),
        *Limits(rulebook.absolute_limits()).doubts(shot),
        *_invalid_conditions(measurement, context, rulebook),
    ]
    if not findings:
        doubts += _near_misses(shot, grader)
    return Inspection(
        file=measurement.file,
        frame=measurement.frame,
        source=measurement.source,
        verdict=_verdict(standing, doubts),
        conclusive=not any(doubt.blocking for doubt in doubts),
        checked=measurement.checked,
        doubts=_distinct(doubt.reason for doubt in doubts),
        retake=_distinct([*(doubt.retake for doubt in doubts), *(found.retake for found in standing)]),
        width=measurement.width,
        height=measurement.height,
        scale_c=measurement.scale_c,
        capture=measurement.capture,
        context=context,
        ambient=ambient,
        equipment=shot.equipment,
        findings=standing,
        dismissed=tuple(filter(_is_dismissed, findings)),
        within_limits=tuple(within_limits),
    )


def suspects_of(shot: Shot, beside: Sequence[Shot] = (), rulebook: Rulebook | None = None) -> list[Suspect]:
    """Those that the readings give, less any in whose place the reviewer has put one."""
    limits, settled = Limits((rulebook or default_rulebook()).absolute_limits()), shot.measurement.suspects
    found = find_suspects(shot, beside, cache(limits.is_passed))
    replaced = [same_suspect(suspect, found, shot.measurement) for suspect in settled]
    return [*(suspect for suspect in found if suspect not in replaced), *settled]


def same_suspect(anchor: Suspect, suspects: Iterable[Suspect], measurement: Measurement) -> Suspect | None:
    """The suspect that stands where `anchor` stood."""

    def distance(suspect: Suspect) -> float:
        return math.dist((suspect.x, suspect.y), (anchor.x, anchor.y))

    near = [
        suspect
        for suspect in suspects
        if suspect.heating == anchor.heating and distance(suspect) <= _reach(measurement)
    ]
    return min(near, key=distance, default=None)


def is_same_place(one: Point, other: Point, measurement: Measurement) -> bool:
    return math.dist(one, other) <= _reach(measurement)


def _reach(measurement: Measurement) -> float:
    return _SAME_PLACE_SHARE * math.hypot(measurement.width, measurement.height)


def _reviews(
    corrections: Sequence[Correction], suspects: dict[str, Suspect], measurement: Measurement
) -> dict[str, Reviewing]:
    """What the reviewer has done to each suspect, by its id."""
    reviews: dict[str, Reviewing] = {}
    for correction in corrections:
        if isinstance(correction, AddFinding):
            reviews[correction.finding] = Reviewing(is_added=True, note=correction.note)
        elif isinstance(correction, FindingCorrection) and (anchor := correction.anchor):
            lost = (done.lost for done in reviews.values() if done.lost)
            suspect = same_suspect(anchor, suspects.values(), measurement)
            name = finding_id(suspect or same_suspect(anchor, lost, measurement) or anchor)
            done = reviews.setdefault(name, Reviewing())
            done.take(correction)
            if suspect is None:
                done.lost = done.lost or anchor.model_copy(update={"equipment": None, "holder": None, "twins": ()})
    return reviews


def _is_dismissed(finding: Finding) -> bool:
    return finding.review is not None and finding.review.decision == "dismissed"


def _near_misses(shot: Shot, grader: Grader) -> Iterator[Doubt]:
    """What would be a finding if it were believed, and is too likely a fault to be passed over."""
    model = shot.model
    if any(model.doubted_from <= place.score < model.reported_from for place in shot.places):
        lenient = replace(shot, model=model.model_copy(update={"reported_from": model.doubted_from}))
        for suspect in filter(grader.grade, suspects_of(lenient, (), grader.rulebook)):
            yield Doubt(
                reason=message("The pattern at {x}, {y} may be a small fault.", x=suspect.x, y=suspect.y),
                retake=message("Take that point closer, out of the sun, with the other phases in view."),
                blocking=True,
                equipment=suspect.equipment,
            )


def _own_doubts(measurement: Measurement) -> list[Doubt]:
    """Two states in which no image is healthy, for when no earlier stage has said so."""
    if any(doubt.blocking for doubt in measurement.doubts):
        return []
    if measurement.source == "relative":
        return [NO_TEMPERATURES]
    return [] if measurement.equipment else [NO_EQUIPMENT]


def _invalid_conditions(measurement: Measurement, context: Context, rulebook: Rulebook) -> list[Doubt]:
    """Only what the user stated counts: a camera's air temperature and humidity are often untouched defaults."""
    figures = {
        "wind_m_s": context.wind_m_s,
        "load_pct": context.load_of_rating_pct,
        "humidity_pct": context.humidity_pct,
        "air_c": context.ambient_c,
    }
    has_columns = any(item.family == "column" for item in measurement.equipment)
    rows = next((standard.conditions for standard in rulebook.standards if standard.conditions), ())
    return [
        Doubt(
            reason=message(
                "Survey conditions not met, with {condition}: {effect} ({source}; {trust}).",
                condition=in_words(row.when),
                effect=row.effect,
                source=row.source,
                trust=row.trust,
            ),
            retake=row.retake,
            blocking=row.blocking,
        )
        for row in rows
        if passes(row.when, figures) and (has_columns or not row.columns_only)
    ]


def _verdict(findings: Sequence[Finding], doubts: Sequence[Doubt]) -> Verdict:
    if findings:
        return "findings"
    return "not_judged" if any(doubt.blocking for doubt in doubts) else "healthy"


def _distinct(texts: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, texts)))
