"""A finding's figures as they are printed, so that no estimate or bound can pass for a measurement."""

from dataclasses import dataclass

from thermovolt.records.inspection import Finding, Inspection
from thermovolt.report import wording
from thermovolt.report.units import UNKNOWN, Units, number


@dataclass(frozen=True)
class Readings:
    suspect: str
    reference: str
    ambient: str
    difference: str
    rise: str
    delta: str

    @classmethod
    def of(cls, finding: Finding, image: Inspection, units: Units) -> "Readings":
        of_suspect, of_image = wording.qualifier(finding, image), wording.image_qualifier(image)
        of_ambient = wording.ABOUT if image.ambient and image.ambient.origin == "scene" else ""
        delta = UNKNOWN if finding.delta_pct is None else f"{number(finding.delta_pct, 0)} %"
        return cls(
            suspect=_qualified(of_suspect, units.temperature(finding.max_c)),
            reference=_qualified(of_image, units.temperature(finding.reference_c)),
            ambient=_qualified(of_ambient, units.temperature(image.ambient.celsius if image.ambient else None)),
            difference=_qualified(of_suspect, units.difference(finding.difference_k)),
            rise=_qualified(of_suspect or of_ambient, units.difference(finding.rise_k)),
            delta=_qualified(wording.ABOUT if of_suspect else of_ambient, delta),
        )


def _qualified(qualifier: str, figure: str) -> str:
    return figure if figure == UNKNOWN else qualifier + figure
