"""`report.pdf`, set by Typst from the report's blocks as JSON."""

from pathlib import Path
from tempfile import TemporaryDirectory

import typst

from thermovolt.report.content.blocks import Callout
from thermovolt.report.content.sections import build_report
from thermovolt.report.content.survey import Survey
from thermovolt.report.documents import fonts
from thermovolt.report.documents.typesetting.pieces import Flattener, Piece
from thermovolt.report.documents.typesetting.project import Project
from thermovolt.report.theme import CHINESE_FONTS, COLOURS

WHOLE_MB = 260
"""A report that Typst needs more memory for is set in parts, and then has no tags for screen readers."""
_AFTER_BANNER_AND_HEADING = 2


def write_pdf(survey: Survey, path: Path) -> str | None:
    """Returns a notice if a font is missing."""
    installed, report = typst.Fonts(), build_report(survey)
    with TemporaryDirectory(prefix="thermovolt-") as scratch:
        flattener = Flattener(report, Path(scratch))
        pieces = list(flattener.pieces())
        common = {name: flattener.as_json(getattr(report, name)) for name in ("title", "footer", "words")}
        common |= {"paper": report.paper, "language": report.language, "colours": COLOURS}
        common |= {"fonts": fonts.preferred_families(installed), "chinese_fonts": CHINESE_FONTS}
        missing = fonts.missing_characters("".join(flattener.characters), installed)
        notice = fonts.missing_font_notice(missing) if missing else None
        if notice:
            callout = Callout(report.words.font, [survey.language.say(notice)], "neutral")
            pieces.insert(_AFTER_BANNER_AND_HEADING, Piece(flattener.as_json(callout) | {"keep": False}))
        project = Project(Path(scratch), installed, common, {ord(each): fonts.code_point(each) for each in missing})
        if sum(piece.memory_mb for piece in pieces) <= WHOLE_MB:
            path.write_bytes(project.whole(pieces))
        else:
            from thermovolt.report.documents.typesetting.joining import write_joined

            write_joined(project, pieces, path)
    return notice
