"""Teaching a site from the images of a reviewed survey."""

from collections.abc import Iterator
from itertools import chain, count
from pathlib import PurePath

from thermovolt.equipment.segmenter import trusted
from thermovolt.messages import message
from thermovolt.names import folded, printable
from thermovolt.records.corrections import ChooseView, ConfirmOutlines
from thermovolt.records.equipment import Equipment
from thermovolt.records.errors import InputError
from thermovolt.records.inspection import Inspection
from thermovolt.records.problems import plainly
from thermovolt.records.views import TaughtPart, View
from thermovolt.site.matching.sketch import Sketch
from thermovolt.site.teaching import Lesson, teach
from thermovolt.store.site import SiteStore
from thermovolt.store.store import Store
from thermovolt.survey.recognition import open_site
from thermovolt.survey.review import Reviewer


def teach_image(reviewer: Reviewer, image: int, name: str | None = None) -> View:
    """Teach the survey's site one image, which then counts as a visit. One that shows a view teaches that anew."""
    store = reviewer.store
    with open_site(store) as site:
        if site is None:
            raise InputError(
                message("the survey has no site; give it one").at_terminal(
                    "give it one with --site", instead_of="give it one"
                )
            )
        inspection = store.inspection(image)
        if name and (other := site.views.named(name)) and other.name != inspection.view:
            raise InputError(
                message(
                    "the site already has a view {name}; choose it as this image's view first", name=repr(other.name)
                )
            )
        reviewer.thermogram(image)  # Without the file the view could be taught, but not carried.
        (view,) = teach(site, [_lesson(store, image, name or inspection.view or _free_name(site, inspection, set()))])
    reviewer.apply(ChooseView(view=view.name), [image])
    return view


def lessons_of(store: Store, site: SiteStore) -> Iterator[tuple[int, Lesson]]:
    """For each image that has outlines and shows no view yet, in the order taken; of a sequence, its first frame."""
    taken: set[str] = set()
    for row in sorted(store.grades.shown(), key=lambda row: (row.taken is None, row.taken or 0)):
        inspection = store.inspection(row.id)
        measured = store.measured(row.id)
        possible = measured.current.recognition.possible if measured and measured.current.recognition else ()
        is_known = inspection.view or any(each.is_sure and each.name in inspection.possible_views for each in possible)
        if not (row.frame or is_known) and trusted(inspection.equipment):
            taken.add(folded(name := _free_name(site, inspection, taken)))
            yield row.id, _lesson(store, row.id, name)


def _lesson(store: Store, image: int, name: str) -> Lesson:
    inspection, jpeg = store.inspection(image), store.sketch(image)
    if not (jpeg and inspection.width and inspection.height):
        raise InputError(message("{file} could not be read, so it cannot be taught", file=inspection.file))
    size, items, context = (inspection.width, inspection.height), trusted(inspection.equipment), inspection.context
    fields, ids = set(TaughtPart.model_fields) - {"twins"}, {item.id for item in items}
    if ConfirmOutlines() in store.corrections(image):
        fields.remove("score")

    def as_part(item: Equipment) -> TaughtPart:
        twins = item.twins and tuple(twin for twin in item.twins if twin in ids)
        return TaughtPart(**item.model_dump(include=fields), twins=twins)

    with plainly():
        view = View(
            name=name,
            # A view with no asset lends its own name as one.
            asset=None if context.asset == inspection.view else context.asset,
            bay=context.bay,
            phase=context.phase,
            position=inspection.capture.position if inspection.capture else None,
            folder=printable(PurePath(store.source_path(image)).parent.name),
            size=size,
            parts=tuple(map(as_part, items)),
        )
    return Lesson(view, Sketch.from_jpeg(jpeg, size))


def _free_name(site: SiteStore, inspection: Inspection, taken: set[str]) -> str:
    context = inspection.context
    wanted = " ".join(filter(None, (context.asset, context.phase))) if context.asset else PurePath(inspection.file).stem
    names = chain([wanted], (f"{wanted} ({number})" for number in count(2)))
    return next(name for name in names if folded(name) not in taken and not site.views.named(name))
