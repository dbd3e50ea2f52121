"""Views to teach, from a COCO file."""

from collections.abc import Callable, Iterator
from pathlib import Path

from pydantic import field_validator

from thermovolt.learn.labels.coco import read_coco
from thermovolt.learn.labels.images import LabelledImage
from thermovolt.learn.labels.parsing import Fields, blaming
from thermovolt.names import folded, printable
from thermovolt.records.errors import InputError
from thermovolt.records.views import Limits, TaughtPart, View
from thermovolt.site.matching.sketch import Sketch
from thermovolt.site.teaching import Lesson


class _Named(Fields):
    """The keys that an image or an annotation may have beside COCO's."""

    view: str | None = None
    asset: str | None = None
    bay: str | None = None
    phase: str | None = None
    name: str | None = None
    twins: list[str] | None = None
    limits: Limits | None = None

    @field_validator("view", "asset", "bay", "phase", "name")
    @classmethod
    def _empty_is_none(cls, text: str | None) -> str | None:
        return text or None


def read_lessons(path: Path, passed_over: Callable[[str], None]) -> Iterator[Lesson]:
    """Of several images of one view, the first."""
    seen = set()
    with blaming(path, "COCO"):
        for image in read_coco(path, None):
            name = _Named.model_validate(image.more).view or printable(image.path.stem)
            if folded(name) in seen or not image.outlines:
                passed_over(image.path.name)
            else:
                seen.add(folded(name))
                yield _lesson(image, name)
    if not seen:
        raise InputError(f"{path} holds no outlines")


def _lesson(image: LabelledImage, name: str) -> Lesson:
    about, thermogram = _Named.model_validate(image.more), image.thermogram()
    named = [_Named.model_validate(outline.more) for outline in image.outlines]
    ids = {folded(each.name): number for number, each in enumerate(named) if each.name}
    if unknown := [twin for each in named for twin in each.twins or () if folded(twin) not in ids]:
        raise ValueError(f"{name} has no part {unknown[0]!r}, which is given as a twin")
    parts = [
        TaughtPart(
            **each.model_dump(include={"name", "phase", "limits"}),
            id=number,
            kind=outline.kind,
            outline=outline.points.astype(float).round(1).tolist(),
            insulation=None if outline.insulation is None else outline.insulation.astype(float).round(1).tolist(),
            twins=None if each.twins is None else tuple(ids[folded(twin)] for twin in each.twins),
        )
        for number, (outline, each) in enumerate(zip(image.outlines, named, strict=True))
    ]
    view = View(
        **about.model_dump(include={"asset", "bay", "phase"}),
        name=name,
        size=image.size,
        parts=tuple(parts),
        position=thermogram.capture.position,
        folder=printable(image.path.resolve().parent.name),
    )
    return Lesson(view, Sketch.of(thermogram))
