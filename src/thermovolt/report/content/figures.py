"""The figures of a finding's page."""

from collections.abc import Iterator
from dataclasses import dataclass

from thermovolt.languages import UNKNOWN, Language
from thermovolt.messages import Message, message
from thermovolt.records import terms
from thermovolt.records.equipment import Equipment, Profile
from thermovolt.records.inspection import Inspection
from thermovolt.report import wording
from thermovolt.report.content.blocks import Figure, Figures
from thermovolt.report.content.readings import Readings
from thermovolt.report.content.survey import Entry, Survey
from thermovolt.report.drawing import annotated, profiles
from thermovolt.report.drawing.annotated import Annotations, Pin, Role
from thermovolt.report.pictures import PHOTO, THERMAL, display_of


@dataclass(frozen=True)
class _Shot:
    """An image with its pictures."""

    image: Inspection
    pictures: dict[str, bytes]

    @property
    def grid(self) -> tuple[int, int]:
        return self.image.width or 1, self.image.height or 1

    def unit(self, number: int | None) -> Equipment | None:
        return next((unit for unit in self.image.equipment if unit.id == number), None)

    def profile(self, number: int | None) -> Profile | None:
        profile = unit.profile if (unit := self.unit(number)) else None
        return profile if profile and any(value is not None for value in profile.celsius) else None

    def photo(self, language: Language) -> Figure:
        return _unscaled(annotated.draw_photo(self.pictures[PHOTO]), language.say(message("Photo.")))

    def thermogram(self, survey: Survey, pins: list[Pin], outlined: dict[int | None, Role], words: Message) -> Figure:
        outlines = [(unit.outline, role) for number, role in outlined.items() if (unit := self.unit(number))]
        annotations = Annotations(self.grid, pins, outlines, self.image.marks)
        drawn = annotated.draw_thermogram(self.pictures[THERMAL], annotations, survey.language)
        blended = message("It is blended with the photo, so its colours differ from the scale’s.")
        is_blended = display_of(self.pictures[THERMAL]).blend
        caption = wording.sentences(words, blended if is_blended else None, language=survey.language)
        return Figure(drawn, annotated.SCALED_WIDTH, annotated.HEIGHT, caption)


def picture_rows(survey: Survey, entry: Entry) -> Iterator[Figures]:
    """The thermogram beside its photo, or beside a close-up; and the reference's image if that is another."""
    shot, other = _shots(survey, entry)
    if THERMAL not in shot.pictures:
        return
    finding, reference = entry.finding, entry.finding.reference
    say, readings = survey.language.say, Readings.of(finding, entry.image, survey.language)
    suspect_pin = Pin((finding.x, finding.y), _pin_text("T1", readings.suspect), "suspect")
    reference_pin = Pin((reference.x, reference.y), _pin_text("T2", readings.reference), "reference")
    pins = [suspect_pin] if reference.file else [suspect_pin, reference_pin]
    pins += [
        Pin((found.x, found.y), say(message("No. {number}", number=survey.numbers[entry.image_id, found.id])), "other")
        for found in entry.image.findings
        if found.id != finding.id
    ]
    outlined: dict[int | None, Role] = {} if reference.file else {reference.equipment: "reference"}
    outlined[finding.equipment] = "suspect"
    row = [
        shot.thermogram(survey, pins, outlined, message("Thermogram: T1 is the abnormal point and T2 its reference."))
    ]
    if other and THERMAL in other.pictures:
        file = wording.image_name(other.image.file, other.image.frame, survey.language)
        caption = message("The reference, in {file}. Note its own scale.", file=file)
        row.append(other.thermogram(survey, [reference_pin], {reference.equipment: "reference"}, caption))
    if PHOTO in shot.pictures:
        row.append(shot.photo(survey.language))
    if len(row) == 1:
        outline = unit.outline if (unit := shot.unit(finding.equipment)) else ()
        close_up = annotated.draw_close_up(shot.pictures[THERMAL], shot.grid, (finding.x, finding.y), outline)
        row.append(_unscaled(close_up, say(message("Close-up of T1, on the same scale."))))
    yield Figures(row)


def profile_rows(survey: Survey, entry: Entry) -> Iterator[Figures]:
    """For voltage heating: the column's profile over its twins'."""
    finding, reference = entry.finding, entry.finding.reference
    if finding.heating != "voltage":
        return
    shot, other = _shots(survey, entry)
    if (own := shot.profile(finding.equipment)) is None:
        return
    compared = None if reference.file else reference.equipment
    of_reference = other.profile(reference.equipment) if other else shot.profile(compared)
    twins = [(message("Reference unit"), of_reference)] if of_reference and of_reference is not own else []
    others = [profile for twin in finding.twins if twin != compared and (profile := shot.profile(twin))]
    twins += [(message("Like unit {number}", number=index), profile) for index, profile in enumerate(others, 1)]
    drawn = profiles.draw_profiles(own, (finding.x, finding.y), twins[: profiles.MOST_TWINS], survey.language)
    caption = message(
        "Temperature along the unit’s axis, in {unit}. Each value stands for its whole width, so a small spot reads"
        " lower here than T1.",
        unit=survey.language.temperature_symbol,
    )
    yield Figures([Figure(drawn, profiles.WIDTH, profiles.HEIGHT, survey.language.say(caption))])


def whole_image_rows(survey: Survey, image_id: int, image: Inspection) -> Iterator[Figures]:
    """An image without findings, beside its photo."""
    shot = _Shot(image, survey.store.pictures(image_id))
    if THERMAL in shot.pictures:
        place = wording.listed(*wording.where(image, survey.language))
        caption = message("Image {place}: {verdict}.", place=place, verdict=terms.VERDICTS[image.verdict])
        photos = [shot.photo(survey.language)] if PHOTO in shot.pictures else []
        yield Figures([shot.thermogram(survey, [], {}, caption), *photos])


def line_rows(image: Inspection, language: Language) -> Iterator[Figures]:
    """The profile of each line that was drawn on the image."""
    for index, mark in enumerate(image.marks, 1):
        if any(value is not None for value in mark.along_c):
            name = f"M{index}"
            drawn = profiles.draw_line(name, mark.along_c, language)
            unit = wording.image_qualifier(image) + language.temperature_symbol
            caption = language.say(message("Temperature along {mark}, in {unit}.", mark=name, unit=unit))
            yield Figures([Figure(drawn, profiles.WIDTH, profiles.HEIGHT, caption)])


def _shots(survey: Survey, entry: Entry) -> tuple[_Shot, _Shot | None]:
    """The finding's image, and its reference's if that is another."""
    store, reference = survey.store, entry.finding.reference
    other_id = store.image_id(reference.file, reference.frame or 0) if reference.file else None
    other = None if other_id is None else _Shot(store.inspection(other_id), store.pictures(other_id))
    return _Shot(entry.image, store.pictures(entry.image_id)), other


def _unscaled(drawn: str, caption: str) -> Figure:
    return Figure(drawn, annotated.PICTURE_WIDTH, annotated.HEIGHT, caption)


def _pin_text(name: str, reading: str) -> str:
    return name if reading == UNKNOWN else f"{name} {reading}"
