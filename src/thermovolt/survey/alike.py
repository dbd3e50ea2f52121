"""Giving one outline's kind to those that look like it."""

from collections.abc import Iterable, Iterator

from thermovolt.heating.shapes import Unit
from thermovolt.records.corrections import EditEquipment
from thermovolt.records.errors import InputError
from thermovolt.store.store import Store


def naming_alike(
    store: Store, image: int, equipment: int, kind: str, others: Iterable[int]
) -> Iterator[tuple[int, EditEquipment]]:
    """The corrections that name an outline, its twins, and the like outlines of `others`."""
    named = next((item for item in store.inspection(image).equipment if item.id == equipment), None)
    if named is None:
        raise InputError(f"the image has no equipment {equipment}")
    model = Unit(named)
    yield image, EditEquipment(equipment=equipment, kind=kind)
    for each in dict.fromkeys([image, *others]):
        for item in store.inspection(each).equipment:
            is_settled = (each, item.id) == (image, equipment) or (item.kind == kind and item.kind_sure)
            if not is_settled and model.is_like(Unit(item), same_view=each == image):
                yield each, EditEquipment(equipment=item.id, kind=kind)
