"""`report.pdf`, set by Typst from the report's blocks as JSON."""

import json
from collections.abc import Iterable
from dataclasses import fields, is_dataclass
from importlib.resources import files
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import typst

from thermovolt.report.content.blocks import Callout
from thermovolt.report.content.sections import build_report
from thermovolt.report.content.survey import Survey
from thermovolt.report.documents import fonts
from thermovolt.report.theme import COLOURS
from thermovolt.report.wording import plain

_FILE_SUFFIX_OF_FIELD = {"svg": ".svg", "jpeg": ".jpg", "logo_png": ".png"}


def write_pdf(survey: Survey, path: Path) -> str | None:
    """Returns a notice if a font is missing."""
    installed = typst.Fonts()
    with TemporaryDirectory(prefix="thermovolt-") as scratch:
        project = _Project(Path(scratch))
        report = project.as_json(build_report(survey))
        missing = fonts.missing_characters(json.dumps(report, ensure_ascii=False), installed)
        notice = fonts.missing_font_notice(missing) if missing else None
        if notice:
            assert isinstance(report, dict)
            report["sections"][0]["blocks"].insert(0, project.as_json(Callout("Font", [notice], "neutral")))
        data = {"report": report, "colours": COLOURS, "fonts": fonts.preferred_families(installed)}
        codes = {ord(character): fonts.code_point(character) for character in missing}
        (project.folder / "report.json").write_text(json.dumps(data, ensure_ascii=False).translate(codes), "utf-8")
        main = project.folder / "report.typ"
        main.write_bytes((files(__package__) / "templates" / main.name).read_bytes())
        path.write_bytes(typst.compile(main, root=project.folder, font_paths=installed))
    return notice


class _Project:
    """The folder that Typst reads, in which each picture is a file."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._numbers = count()

    def as_json(self, value: object, field_name: str = "") -> object:
        if is_dataclass(value):
            members = {field.name: self.as_json(getattr(value, field.name), field.name) for field in fields(value)}
            return {"block": type(value).__name__} | members
        if field_name in _FILE_SUFFIX_OF_FIELD and isinstance(value, str | bytes):
            name = f"{next(self._numbers)}{_FILE_SUFFIX_OF_FIELD[field_name]}"
            (self.folder / name).write_bytes(value.encode() if isinstance(value, str) else value)
            return name
        if isinstance(value, str):
            return plain(value)
        return [self.as_json(item) for item in value] if isinstance(value, Iterable) else value
