"""Teaching views to a site, and changing them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

import numpy as np

from thermovolt.equipment.overlap import outline_overlap
from thermovolt.messages import message
from thermovolt.names import folded
from thermovolt.records.equipment import FAMILY_OF_KIND, UNKNOWN_KIND, kind_named
from thermovolt.records.errors import InputError
from thermovolt.records.problems import plainly
from thermovolt.records.views import TaughtPart, View
from thermovolt.site.choosing import context_of, contradicts, is_elsewhere
from thermovolt.site.galleries import noted_gallery, pattern_of
from thermovolt.site.matching.edges import Matrix, as_affine, as_matrix, moved, regridding
from thermovolt.site.matching.fitting import Pattern
from thermovolt.site.matching.search import Gallery, features_of
from thermovolt.site.matching.sketch import Sketch
from thermovolt.store.site import SiteStore

MAX_PARTS = 500
_SAME_PART = 0.4


@dataclass(frozen=True)
class Lesson:
    view: View
    """Its parts' ids need only differ from each other."""
    sketch: Sketch = field(repr=False)


def teach(site: SiteStore, lessons: Sequence[Lesson]) -> list[View]:
    """All of them or none. A view of a known name is taught anew, and its parts keep their history."""
    with site.transaction():
        return [_teach(site, lesson) for lesson in lessons]


def view_named(site: SiteStore, name: str) -> View:
    if (view := site.views.named(name)) is None:
        why = message("the site has no view {name}", name=repr(name))
        raise InputError(why.at_terminal(f"{why}; `thermovolt site list` names them"))
    return view


def part_named(view: View, name: str) -> TaughtPart:
    """By its name, its label or its number."""
    for part in view.parts:
        if folded(name) in (folded(part.label), str(part.id)):
            return part
    raise InputError(f"{view.name} has no part {name!r}; its parts are {', '.join(part.label for part in view.parts)}")


def change_view(site: SiteStore, name: str, changes: Mapping[str, str | None]) -> View:
    """Set its `name`, `asset`, `bay` or `phase`."""
    with site.transaction():
        before = view_named(site, name)
        with plainly():
            view = View.model_validate(dict(before) | dict(changes))
        if (other := site.views.named(view.name)) and other.id != view.id:
            raise InputError(message("the site already has a view {name}", name=repr(other.name)))
        site.views.update(view)
        site.visits.rename(view.id, context_of(before), context_of(view))
    return view


def change_part(site: SiteStore, view_name: str, name: str, changes: Mapping[str, object]) -> TaughtPart:
    """Set its `name`, `kind`, `phase` or `limits`, or its `twins` by their names."""
    with site.transaction():
        view, fields = view_named(site, view_name), dict(changes)
        before = part_named(view, name)
        if isinstance(kind := fields.get("kind"), str):
            if kind_named(kind) not in (*FAMILY_OF_KIND, UNKNOWN_KIND):
                raise InputError(message("the kinds are {kinds}", kinds=", ".join(FAMILY_OF_KIND).replace("_", " ")))
            fields |= {"kind": kind_named(kind), "kind_sure": True, "candidates": (), "score": 1.0}
        if isinstance(twins := fields.get("twins"), list):
            fields["twins"] = [part_named(view, twin).id for twin in twins]
        with plainly():
            part = TaughtPart.model_validate(dict(before) | fields)
        parts = [part if each is before else each for each in view.parts]
        if "twins" in fields:
            parts = [_without_twin(each, part.id) for each in parts]
        site.views.update(view.model_copy(update={"parts": _checked(view.name, parts)}))
    return part


def remove_view(site: SiteStore, name: str) -> None:
    """Its defects stay, and are followed as in any image of no view."""
    with site.transaction():
        site.views.update(view_named(site, name).model_copy(update={"taught": None}))


def _teach(site: SiteStore, lesson: Lesson) -> View:
    view, jpeg = lesson.view, lesson.sketch.jpeg()
    parts = _checked(view.name, view.parts)
    pattern = Pattern(Sketch.from_jpeg(jpeg, view.size), [part.outline for part in parts])
    before, to_new = _predecessor(site, view, Pattern(pattern.sketch))
    if before:
        kept = {name: getattr(view, name) or getattr(before, name) for name in ("asset", "bay", "phase")}
        from_origin = as_affine(to_new @ as_matrix(before.from_origin))
        view = view.model_copy(update=kept | {"id": before.id, "from_origin": from_origin})
    update = {"parts": _numbered(site, view, parts, before, to_new), "taught": datetime.now(UTC)}
    return site.views.put(view.model_copy(update=update), jpeg, features_of(pattern))


def _predecessor(site: SiteStore, view: View, image: Pattern) -> tuple[View | None, Matrix]:
    """The view whose history this one takes over, and the way from its grid to the new one."""
    if before := site.views.named(view.name):
        old = pattern_of(site, before.id)
        fit = Gallery.of({before.id: old}).search(image).get(before.id)
        return before, fit.matrix if fit else regridding(before.size, view.size)
    gallery = noted_gallery(site)
    for number, fit in gallery.search(image).items():
        noted = site.views.get(number)
        given = context_of(view).model_copy(update={"asset": view.asset})
        if gallery.is_plain(fit) and not (contradicts(noted, given) or is_elsewhere(noted, view.position)):
            return noted, fit.matrix
    return None, np.eye(3)


def _numbered(
    site: SiteStore, view: View, parts: Sequence[TaughtPart], before: View | None, to_new: Matrix
) -> tuple[TaughtPart, ...]:
    """A part that the site knows keeps its id, and whatever the lesson leaves unsaid."""
    siblings = [
        other
        for other in site.views.of_asset(view.asset or view.name, view.phase)
        if folded(other.bay or "") == folded(view.bay or "")
    ]
    old_parts = before.parts if before else ()
    by_name = {
        folded(part.name): part
        for part in (*(part for other in siblings for part in other.parts), *old_parts)
        if part.name
    }
    known = {part.id: old for part in parts if part.name and (old := by_name.get(folded(part.name)))}
    for old in old_parts:
        outline = moved(old.outline, to_new)
        overlaps = {
            part.id: outline_overlap(outline, np.array(part.outline, np.float32))
            for part in parts
            if part.id not in known
        }
        if old not in known.values() and max(overlaps.values(), default=0) >= _SAME_PART:
            known[max(overlaps, key=overlaps.__getitem__)] = old
    ids = {part.id: known[part.id].id if part.id in known else site.views.new_part() for part in parts}
    numbered = []
    for part in parts:
        old = known.get(part.id, part)
        twins = old.twins if old in old_parts else None
        update = {name: getattr(part, name) or getattr(old, name) for name in ("name", "phase", "limits")}
        update |= {
            "id": ids[part.id],
            "twins": twins if part.twins is None else tuple(ids[twin] for twin in part.twins),
        }
        numbered.append(part.model_copy(update=update))
    return tuple(numbered)


def _without_twin(part: TaughtPart, twin: int) -> TaughtPart:
    return part.model_copy(update={"twins": tuple(each for each in part.twins if each != twin)}) if part.twins else part


def _checked(view: str, parts: Sequence[TaughtPart]) -> tuple[TaughtPart, ...]:
    """With each the twin of its twins."""
    if len(parts) > MAX_PARTS:
        raise InputError(
            message("{view} has {parts} parts, and a view may have {most}", view=view, parts=len(parts), most=MAX_PARTS)
        )
    for name, count in Counter(folded(part.name) for part in parts if part.name).items():
        if count > 1:
            raise InputError(
                message(
                    "{view} has {parts} parts named {name}; give each its own name",
                    view=view,
                    parts=count,
                    name=repr(name),
                )
            )
    mutual = []
    for part in parts:
        groups = [(other.id, *other.twins) for other in parts if other.twins is not None]
        twins = sorted({twin for group in groups if part.id in group for twin in group})
        mutual.append(
            part.model_copy(update={"twins": tuple(twin for twin in twins if twin != part.id) if twins else None})
        )
    return tuple(mutual)
