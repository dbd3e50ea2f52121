"""Compare like units that lie in different images of one bay, from stored measurements alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta

from thermovolt.records.context import Context
from thermovolt.records.equipment import Equipment
from thermovolt.records.measurement import Measurement, Reference, Suspect

_MAX_GAP = timedelta(hours=2)
_MAX_LOAD_RATIO = 1.25


@dataclass(frozen=True)
class _Image:
    measurement: Measurement
    context: Context


def compare_across_frames(measurements: Sequence[Measurement], contexts: Sequence[Context]) -> list[Measurement]:
    """The images of one bay, with twins in the other images as references."""
    images = [_Image(*pair) for pair in zip(measurements, contexts, strict=True)]
    compared = []
    for image in images:
        others = [other for other in images if other is not image and _comparable(image, other)]
        suspects = tuple(_with_twin(suspect, image, others) for suspect in image.measurement.suspects)
        compared.append(image.measurement.model_copy(update={"suspects": suspects}))
    return compared


def _comparable(first: _Image, second: _Image) -> bool:
    taken = first.measurement.capture.taken, second.measurement.capture.taken
    loads = first.context.load_a, second.context.load_a
    if taken[0] and taken[1] and abs(taken[0] - taken[1]) > _MAX_GAP:
        return False
    if loads[0] and loads[1] and max(loads[0] / loads[1], loads[1] / loads[0]) > _MAX_LOAD_RATIO:
        return False
    return first.context.phase is None or first.context.phase != second.context.phase


def _with_twin(suspect: Suspect, image: _Image, others: Sequence[_Image]) -> Suspect:
    host = next((item for item in image.measurement.equipment if item.id == suspect.equipment), None)
    if host is None or host.family != "connection" or suspect.reference.basis == "twin":
        return suspect
    references = sorted(_healthy_twins(host, others), key=lambda reference: reference.celsius or 0.0)
    return suspect.model_copy(update={"reference": references[len(references) // 2]}) if references else suspect


def _healthy_twins(host: Equipment, others: Sequence[_Image]) -> Iterator[Reference]:
    for other in others:
        found = other.measurement
        faulty = {suspect.equipment for suspect in found.suspects}
        for twin in found.equipment:
            if twin.kind == host.kind and twin.id not in faulty and twin.hottest and twin.max_c is not None:
                x, y = twin.hottest
                why = "a like unit in another image of the bay"
                yield Reference(
                    celsius=twin.max_c,
                    x=x,
                    y=y,
                    basis="twin",
                    why=why,
                    equipment=twin.id,
                    file=found.file,
                    frame=found.frame,
                )
