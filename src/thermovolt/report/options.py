"""What the user chooses about a survey's reports, and remembering it for the next ones."""

import base64
import io
from pathlib import Path
from typing import Annotated, Literal

from PIL import Image, ImageOps
from pydantic import AfterValidator, Field

from thermovolt.formats.pictures import open_image
from thermovolt.languages import LanguageCode, language_named
from thermovolt.messages import message, words_of
from thermovolt.records.base import Record
from thermovolt.records.errors import InputError
from thermovolt.store.folder import STORE_FILE
from thermovolt.store.store import Store

Line = Annotated[str, Field(max_length=300)]
Paper = Literal["a4", "letter"]
TypedLanguage = Annotated[str, AfterValidator(language_named)]

_LOGO_BOUNDS_PX = (900, 300)
_MAX_LOGO_PIXELS = 50_000_000
_MOST_TEMPLATE_MIB = 32


class SurveyDetails(Record):
    """What no image says. None leaves the remembered text as it is, and an empty text removes it."""

    title: Line | None = None
    client: Line | None = None
    site: Line | None = None
    job: Line | None = None
    company: Line | None = None
    thermographer: Line | None = None
    qualification: Line | None = None
    assistants: Line | None = None
    calibration: Line | None = None
    weather: Line | None = None
    remarks: Annotated[str, Field(max_length=10_000)] | None = None


TEMPLATE_FIELDS = (*SurveyDetails.model_fields, "date")


class ReportOptions(Record):
    """Which documents to add to the JSON, CSV and HTML. Every other choice is remembered; None leaves it as it is."""

    pdf: bool = False
    xlsx: bool = False
    docx: bool = False
    language: TypedLanguage | None = None
    """One of en, zh, es and pt. `results.json` and `findings.csv` stay in English."""
    fahrenheit: bool | None = None
    paper: Paper | None = None
    details: SurveyDetails = SurveyDetails()
    logo: Path | bytes | None = None
    """A picture file or its content; empty bytes remove the logo."""
    template: Path | bytes | None = None
    """A Word file or its content, to write `report.docx` into; giving one implies `docx`. Empty bytes remove it."""

    def check(self) -> None:
        """Raise InputError now, before any work, if the logo or the template cannot be used."""
        if self.logo:
            _logo_png(self.logo)
        if self.template:
            _checked_template(self.template)


class Presentation(Record):
    """The remembered choices, as kept in the survey's store."""

    language: LanguageCode = "en"
    is_language_chosen: bool = False
    """Until then the review page follows the browser."""
    fahrenheit: bool = False
    paper: Paper = "a4"
    details: SurveyDetails = SurveyDetails()
    logo_base64: str = ""
    """A PNG."""


class _KeptTemplate(Record):
    """Apart from the other choices, which are read often."""

    file_base64: str = ""


def remembered_template(store: Store) -> bytes:
    """Empty if there is none."""
    return base64.b64decode((store.settings.find("template", _KeptTemplate) or _KeptTemplate()).file_base64)


def remembered(store: Store) -> Presentation:
    return store.settings.find("report", Presentation) or Presentation()


def shows_fahrenheit(folder: Path) -> bool:
    """False if there is no survey there yet."""
    if not (folder / STORE_FILE).is_file():
        return False
    with Store(folder, create=True) as store:
        return remembered(store).fahrenheit


def remember(store: Store, options: ReportOptions) -> Presentation:
    """Lay the options over the remembered choices, and keep the result."""
    before = remembered(store)
    changes = options.model_dump(include={"language", "fahrenheit", "paper"}, exclude_none=True)
    changes["is_language_chosen"] = before.is_language_chosen or options.language is not None
    changes["details"] = before.details.model_copy(update=options.details.model_dump(exclude_none=True))
    if options.logo is not None:
        changes["logo_base64"] = base64.b64encode(_logo_png(options.logo)).decode() if options.logo else ""
    if options.template is not None:
        template = _checked_template(options.template) if options.template else b""
        store.settings.put("template", _KeptTemplate(file_base64=base64.b64encode(template).decode()))
    presentation = before.model_copy(update=changes)
    if presentation != before:
        store.settings.put("report", presentation)
    return presentation


def _unusable(what: str, cause: str) -> InputError:
    return InputError(message("cannot use {what}: {cause}", what=what, cause=cause))


def _checked_template(source: Path | bytes) -> bytes:
    from thermovolt.report.documents.wordml.template import Template

    name = message("the template") if isinstance(source, bytes) else message("the template {file}", file=str(source))
    try:
        with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as file:
            content = file.read(_MOST_TEMPLATE_MIB * 2**20 + 1)
        if len(content) > _MOST_TEMPLATE_MIB * 2**20:
            raise InputError(message("it is over {size} MiB; compress its pictures", size=_MOST_TEMPLATE_MIB))
        Template.unzipped(content, TEMPLATE_FIELDS)
    except (OSError, InputError) as error:
        raise _unusable(name, getattr(error, "strerror", None) or words_of(error)) from error
    return content


def _logo_png(source: Path | bytes) -> bytes:
    name = message("the logo") if isinstance(source, bytes) else message("the logo {file}", file=str(source))
    try:
        with open_image(source, codecs=None) as picture:
            if picture.width * picture.height > _MAX_LOGO_PIXELS:
                raise Image.DecompressionBombError
            logo = ImageOps.exif_transpose(picture).convert("RGBA")
    except Image.DecompressionBombError as error:
        why = message("{what} has over {pixels:,} pixels; use a smaller copy", what=name, pixels=_MAX_LOGO_PIXELS)
        raise InputError(why) from error
    except (OSError, SyntaxError, ValueError) as error:  # Pillow raises all three for damaged files.
        cause = getattr(error, "strerror", None) or message("it is not a whole PNG or JPEG picture")
        raise _unusable(name, cause) from error
    logo.thumbnail(_LOGO_BOUNDS_PX)
    png = io.BytesIO()
    logo.save(png, "PNG")
    return png.getvalue()
