"""Which part is heating, which picks the rule, and how that depends on the kinds of equipment."""

from collections.abc import Sequence

from thermovolt.equipment.segmenter import trusted
from thermovolt.heating.shapes import Unit, main_subject
from thermovolt.records.equipment import FAMILY_OF_KIND, Equipment
from thermovolt.records.measurement import Part

_PART_OF_KIND: dict[str | None, Part] = {
    "disconnector": "disconnector",
    "fuse": "fuse",
    "transformer_tank": "tank",
    "conservator": "tank",
    "reactor": "tank",
}
_HEAD_OF_COLUMN: dict[str | None, Part] = {
    "bushing": "bushing_head",
    "current_transformer": "ct_connection",
    "breaker": "breaker_contact",
    "insulator_string": "line_connector",
}
_JOINT_ON: dict[str | None, Part] = {"bushing": "bushing_head", "insulator_string": "line_connector"}


def current_part(kind: str | None, holder_kind: str | None) -> Part:
    """The part that current heats on a kind of equipment; on a column, at its head."""
    if kind == "joint":
        return _JOINT_ON.get(holder_kind, "joint")
    if FAMILY_OF_KIND.get(kind or "") == "column":
        return _HEAD_OF_COLUMN.get(kind, "joint")
    return _PART_OF_KIND.get(kind, "unknown")


def with_stated_kind(equipment: Sequence[Equipment], kind: str | None) -> tuple[Equipment, ...]:
    """The user's kind overrules the network, for the main subject of that family and for its like units.

    An outline that a reviewer named, which has a score of 1, keeps its name.
    """
    if kind is None:
        return tuple(equipment)
    family = FAMILY_OF_KIND.get(kind)
    units = [Unit(item) for item in trusted(equipment) if item.family in (family, None)]
    subject = main_subject(units)
    named = {unit.equipment.id for unit in units if subject and (unit is subject or unit.is_like(subject))}
    update = {"kind": kind, "kind_sure": True, "candidates": ()}
    return tuple(item.model_copy(update=update) if item.id in named and item.score < 1 else item for item in equipment)
