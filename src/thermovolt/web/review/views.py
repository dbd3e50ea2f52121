"""An image and its findings as the page shows them, in the report's own blocks and words."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

from thermovolt.languages import Language
from thermovolt.messages import message
from thermovolt.records import terms
from thermovolt.records.base import Record
from thermovolt.records.corrections import Outline, SetDisplay
from thermovolt.records.display import Display
from thermovolt.records.inspection import Finding, Inspection
from thermovolt.report import wording
from thermovolt.report.content import finding as page
from thermovolt.report.content.blocks import Callout, Cell, FactList, Table, Tiles
from thermovolt.report.content.history import observation_table
from thermovolt.report.content.readings import Readings
from thermovolt.report.pictures import THERMAL, display_range_c
from thermovolt.store.store import Store
from thermovolt.survey.correcting import scene_in_words, scenes_of
from thermovolt.survey.history import asset_history

PanelBlock = Tiles | Callout | FactList | Table
BlockJson = dict[str, Any]


class FindingView(Record):
    headline: str
    badges: list[Cell]
    readings: Readings
    reference_image: int | None
    """Set when the reference lies in another image."""
    blocks: list[BlockJson]


class RegionView(Record):
    outline: Outline
    words: str


class ImageView(Record):
    id: int
    version: int | None
    file_id: int
    pixels: str
    """Changes when its temperatures do."""
    regions: list[RegionView]
    mark_labels: list[str]
    display: Display | None
    """The view that a reviewer kept."""
    name: str
    place: str
    inspection: Inspection
    range_c: tuple[float, float] | None
    """The level and span of the report's picture."""
    qualifier: str
    """What stands before each of its temperatures."""
    findings: dict[str, FindingView]
    blocks: list[BlockJson]


def image_view(store: Store, image_id: int, language: Language) -> ImageView:
    version = store.version(image_id)  # Read first, so that it never vouches for more than is shown.
    image, picture = store.inspection(image_id), store.pictures(image_id).get(THERMAL)
    history = _history(store, image, language)
    findings = {
        finding.id: FindingView(
            headline=wording.headline(finding, language),
            badges=page.badges_of(finding, language),
            readings=Readings.of(finding, image, language),
            reference_image=store.image_id(other, finding.reference.frame or 0)
            if (other := finding.reference.file)
            else None,
            blocks=as_json(list(_finding_blocks(finding, image, language, history))),
        )
        for finding in (*image.findings, *image.dismissed)
    }
    file, scenes = store.files.of_image(image_id), scenes_of(corrections := store.corrections(image_id))
    displays = [correction.display for correction in corrections if isinstance(correction, SetDisplay)]
    return ImageView(
        id=image_id,
        version=version,
        file_id=file.id,
        pixels=hashlib.sha256(repr((file.digest, file.measured_with, file.reading, scenes)).encode()).hexdigest(),
        regions=[
            RegionView(outline=each.region, words=language.say(scene_in_words(each.scene)))
            for each in scenes
            if each.region
        ],
        mark_labels=[wording.name(mark.label, language) for mark in image.marks],
        display=displays[-1] if displays else None,
        name=wording.plain(wording.image_name(image.file, image.frame, language)),
        place=wording.plain(wording.place(image.context, language)),
        inspection=image,
        range_c=display_range_c(picture) if picture else None,
        qualifier=wording.image_qualifier(image),
        findings=findings,
        blocks=as_json([*_image_blocks(image, language), *history]),
    )


def as_json(blocks: Sequence[PanelBlock]) -> list[BlockJson]:
    """A table's rows must be a list."""
    return [{"type": type(block).__name__, **asdict(block)} for block in blocks]


def _history(store: Store, image: Inspection, language: Language) -> list[PanelBlock]:
    history = asset_history(store, image.context)
    if history is None:
        return []
    table = observation_table(history, language)
    change = history.change and wording.title(terms.CHANGES[history.change], language)
    return [replace(table, title=wording.listed(table.title, change))]


def _finding_blocks(
    finding: Finding, image: Inspection, language: Language, history: list[PanelBlock]
) -> Iterator[PanelBlock]:
    yield from page.summary_of(finding, image, language)
    yield page.evidence_of(finding, image, language)
    yield from history
    if finding.grades:
        yield page.grades_of(finding, language)
    if finding.projections:
        yield page.projections_of(finding, language)


def _image_blocks(image: Inspection, language: Language) -> Iterator[PanelBlock]:
    say = language.say
    if image.error:
        yield Callout(
            say(message("Failed")), [wording.plain(wording.sentences(image.error, language=language))], "failed"
        )
        return
    callouts = {
        message("Limitations"): image.doubts,
        message("Retake"): image.retake,
        message("Corrections"): image.corrections,
    }
    for title, lines in callouts.items():
        if lines:
            yield Callout(say(title), [wording.sentences(line, language=language) for line in lines], "neutral")
    ambient = None
    if image.ambient:
        about = wording.ambient_qualifier(image)
        ambient = wording.listed(about + language.temperature(image.ambient.celsius), say(image.ambient.why))
    facts = {
        message("Checked"): wording.capitalised(wording.listed(*wording.checks(image, language))),
        message("Taken"): wording.moment(image.capture.taken, language) if image.capture else None,
        message("Size"): f"{image.width} × {image.height}",
        message("Ambient"): ambient,
    }
    yield FactList.known(message("Image"), facts, language)
    yield page.conditions_of(image, language)
