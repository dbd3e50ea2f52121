"""A finding's figures as they are printed, so that no estimate or bound can pass for a measurement."""

from dataclasses import dataclass

from thermovolt.languages import UNKNOWN, Language
from thermovolt.records.inspection import Finding, Inspection
from thermovolt.report import wording
from thermovolt.report.wording import qualified


@dataclass(frozen=True)
class Readings:
    suspect: str
    reference: str
    ambient: str
    difference: str
    rise: str
    delta: str

    @classmethod
    def of(cls, finding: Finding, image: Inspection, language: Language) -> "Readings":
        of_suspect, of_image = wording.qualifier(finding, image), wording.image_qualifier(image)
        of_ambient = wording.ambient_qualifier(image)
        delta = UNKNOWN if finding.delta_pct is None else f"{language.number(finding.delta_pct, 'z.0f')} %"
        return cls(
            suspect=qualified(of_suspect, language.temperature(finding.max_c)),
            reference=qualified(of_image, language.temperature(finding.reference_c)),
            ambient=qualified(of_ambient, language.temperature(image.ambient.celsius if image.ambient else None)),
            difference=qualified(of_suspect, language.difference(finding.difference_k)),
            rise=qualified(of_suspect or of_ambient, language.difference(finding.rise_k)),
            delta=qualified(wording.ABOUT if of_suspect else of_ambient, delta),
        )
