"""Carrying a reviewer's work over to a file that takes another's place.

Another file of the same shot takes all that fits it. A retake takes only what stays true of the asset: a dismissal
carried to new pixels could hide a fault, and yesterday's load would grade it wrongly.
"""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any

from thermovolt.grading.image import is_same_place
from thermovolt.records.context import Context
from thermovolt.records.corrections import (
    AssignContext,
    ChooseView,
    Correction,
    EditEquipment,
    FindingCorrection,
    LendReference,
    RemoveEquipment,
    SetScene,
)
from thermovolt.records.errors import InputError
from thermovolt.records.thermogram import SceneParameters
from thermovolt.store.store import Store
from thermovolt.survey.correcting import same_outline
from thermovolt.survey.plan import SurveyPlan
from thermovolt.survey.review import Reviewer
from thermovolt.survey.shots import follows

_OF_THE_ASSET = {"asset", "bay", "phase", "kind", "voltage_kv", "rating_a"}


def carry_over(reviewer: Reviewer, old: int, new: int | None) -> list[Correction]:
    """Make an image's corrections again on another, each as a step that can be undone. Returns those left behind."""
    store, left = reviewer.store, []
    made = [
        (step.author, correction)
        for step in reversed(store.log.steps(old))
        for image, correction in step.each_change()
        if image == old and not step.undone
    ]
    if new is None:
        return [correction for _, correction in made]
    is_same_shot = _is_same_shot(reviewer, old, new)
    for author, correction in made:
        carried, rest = (correction, None) if is_same_shot else _parted(correction)
        if carried and not _is_made(replace(reviewer, author=author), carried, new):
            rest = correction
        if rest:
            left.append(rest)
    if lacking := _lacking(store, old, new, Context.model_fields if is_same_shot else _OF_THE_ASSET):
        reviewer.apply(AssignContext(context=Context(**lacking)), [new])
    return left


def _lacking(store: Store, old: int, new: int, names: Collection[str]) -> dict[str, Any]:
    """What the context sheet says of the old file by its name, where the new one has only the survey's defaults."""
    before, now = (dict(store.inspection(image).context) for image in (old, new))
    defaults = dict(SurveyPlan.of(store).context.defaults)
    return {
        name: before[name] for name in names if now[name] == defaults[name] and before[name] not in (None, now[name])
    }


def _is_same_shot(reviewer: Reviewer, old: int, new: int) -> bool:
    """On the same grid of pixels; by the camera's clock, or else by the pixels themselves."""
    before, after = (reviewer.store.inspection(image) for image in (old, new))
    if not (before.capture and after.capture) or (before.width, before.height) != (after.width, after.height):
        return False
    if before.capture.taken and after.capture.taken:
        return before.capture.taken == after.capture.taken
    with suppress(InputError):
        return follows(reviewer.thermogram(new).warmth, reviewer.thermogram(old).warmth)
    return False


def _parted(correction: Correction) -> tuple[Correction | None, Correction | None]:
    """What holds for any shot of the asset, and what belongs to this one."""
    if isinstance(correction, AssignContext):
        return _only(correction, _OF_THE_ASSET), _only(correction, set(Context.model_fields) - _OF_THE_ASSET)
    if isinstance(correction, SetScene) and not correction.region and correction.scene.emissivity:
        rest = correction.scene.model_copy(update={"emissivity": None})
        surface = SetScene(scene=SceneParameters(emissivity=correction.scene.emissivity))
        return surface, SetScene(scene=rest) if rest != SceneParameters() else None
    return (correction, None) if isinstance(correction, ChooseView) else (None, correction)


def _only(assigned: AssignContext, names: set[str]) -> AssignContext | None:
    context = Context(**assigned.context.model_dump(include=names))
    part = AssignContext(context=context, cleared=tuple(name for name in assigned.cleared if name in names))
    return None if part == AssignContext() else part


def _is_made(reviewer: Reviewer, correction: Correction, image: int) -> bool:
    if aimed := _aimed(reviewer, correction, image):
        with suppress(InputError):
            return bool(reviewer.apply(aimed, [image]))
    return False


def _aimed(reviewer: Reviewer, correction: Correction, image: int) -> Correction | None:
    """With the id of whatever lies at its place in this image; None if nothing does."""
    inspection, measured = reviewer.store.inspection(image), reviewer.store.measured(image)
    if isinstance(correction, FindingCorrection) and (anchor := correction.anchor) and measured:
        there = (
            correction.model_copy(update={"finding": found.id})
            for found in (*inspection.findings, *inspection.dismissed)
            if found.heating == anchor.heating
            and is_same_place((anchor.x, anchor.y), (found.x, found.y), measured.current)
        )
        return next(there, None)
    if isinstance(correction, EditEquipment | RemoveEquipment):
        item = same_outline(correction.anchor, inspection.equipment)
        return correction.model_copy(update={"equipment": item.id}) if item else None
    # A lent reference is part of a correction to another image.
    return None if isinstance(correction, LendReference) else correction
