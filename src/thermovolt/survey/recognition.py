"""Measuring an image as a view of the survey's site."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import groupby

from thermovolt.grading.image import grade_image
from thermovolt.grading.rules import Rulebook
from thermovolt.heating.like_parts import Shot
from thermovolt.pipeline import Instruments, MeasureSettings
from thermovolt.records.context import Context
from thermovolt.records.corrections import ChooseView, Correction
from thermovolt.records.inspection import Inspection
from thermovolt.records.measurement import Measurement
from thermovolt.records.thermogram import Thermogram
from thermovolt.site.carrying import Recogniser
from thermovolt.site.choosing import Clues, named_by
from thermovolt.site.grading import grade_as_view, view_of
from thermovolt.site.matching.sketch import Sketch
from thermovolt.site.trends import MOST_PAST
from thermovolt.store.site import SiteStore
from thermovolt.store.store import Store


def open_site(store: Store) -> AbstractContextManager[SiteStore | None]:
    settings = store.settings.find("measuring", MeasureSettings)
    return SiteStore(settings.site.folder) if settings and settings.site else nullcontext()


def measure(
    thermogram: Thermogram,
    instruments: Instruments,
    clues: Clues,
    corrections: Sequence[Correction] = (),
    sketch: Sketch | None = None,
) -> Measurement:
    """With the parts of its view, if the settings have a site and the image shows one."""
    if instruments.settings.site is None:
        return instruments.measure(thermogram)
    found = instruments.outline(thermogram)
    with SiteStore(instruments.settings.site.folder) as site:
        recogniser = Recogniser(site, thermogram, sketch or Sketch.of(thermogram))
        recognition = recogniser.recognise(clues)
        if choice := chosen_view(corrections):
            view = site.views.named(choice.view) if choice.view else None
            if view or choice.view is None:
                recognition = recogniser.as_view(recognition, view.id if view else None)
        equipment = instruments.with_insulation(thermogram, recogniser.carried(recognition, found))
    if recognition.view:
        recognition = recognition.model_copy(update={"backdrop_c": recogniser.backdrop_c(equipment)})
    return instruments.measure(thermogram, equipment).model_copy(update={"recognition": recognition})


def judge(thermogram: Thermogram, instruments: Instruments, context: Context, rulebook: Rulebook | None) -> Inspection:
    """One image outside any survey. It is judged by its site, if it has one, and tells the site nothing."""
    measurement = measure(thermogram, instruments, Clues(context=context))
    if instruments.settings.site is None:
        return grade_image(measurement, context, rulebook)
    with SiteStore(instruments.settings.site.folder) as site:
        view = view_of(site, measurement, context)
        shot = Shot(measurement, context.overridden_by(named_by(view, context)) if view else context)
        return grade_as_view(shot, view, lambda part: site.readings.earliest(part, MOST_PAST), rulebook=rulebook)


def chosen_view(corrections: Sequence[Correction]) -> ChooseView | None:
    return next((each for each in reversed(corrections) if isinstance(each, ChooseView)), None)


def by_order(rivals: Mapping[int, Sequence[int]]) -> Iterator[tuple[int, int]]:
    """Images and their views, where images that could each be several follow the order of teaching.

    `rivals` are the views that each image could be, in the order taken. A run of doubtful images is settled only if it
    leaves none of its look-alikes out, since one skipped or repeated would shift the names of all the rest.
    """
    images = [image for image, views in rivals.items() if views]
    runs = [list(run) for _, run in groupby(images, lambda image: len(rivals[image]) > 1)]
    for index, run in enumerate(runs):
        first, last = rivals[run[0]], rivals[run[-1]]
        if len(first) == 1:
            continue
        before = rivals[runs[index - 1][-1]][0] if index else None
        after = rivals[runs[index + 1][0]][0] if index + 1 < len(runs) else None
        start = before + 1 if before is not None and before + 1 in first else min(first)
        end = start + len(run)
        if all(view in rivals[image] for view, image in enumerate(run, start)) and (end == after or end not in last):
            yield from zip(run, range(start, end), strict=True)
