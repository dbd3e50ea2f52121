"""Emissivities of the surfaces found on high-voltage equipment."""

from dataclasses import dataclass, replace
from typing import Self

from thermovolt.languages import Language
from thermovolt.messages import message


@dataclass(frozen=True)
class Material:
    name: str
    emissivity: float
    remark: str = ""

    def said_in(self, language: Language) -> Self:
        return replace(self, name=language.say(self.name), remark=language.say(self.remark))


def _between(low: float, high: float) -> str:
    return message("{low:.2f} to {high:.2f}", low=low, high=high)


MATERIALS = (
    Material(message("Porcelain"), 0.92, _between(0.9, 0.95)),
    Material(message("Rubber"), 0.95, message("light grey, 0.89")),
    Material(message("Glass"), 0.92, _between(0.9, 0.95)),
    Material(message("Transformer paint"), 0.94),
    Material(message("Gloss paint"), 0.90, _between(0.8, 0.95)),
    Material(message("Black gloss paint on rough iron"), 0.88),
    Material(message("Oxidised steel"), 0.79, _between(0.7, 0.9)),
    Material(message("Oxidised copper"), 0.60, _between(0.4, 0.8)),
    Material(message("Oxidised brass"), 0.60, _between(0.5, 0.6)),
    Material(message("Oxidised aluminium"), 0.30, message("0.20 to 0.40; tables disagree widely")),
    Material(message("Oxidised zinc"), 0.10, message("mostly reflection")),
)
"""Bright aluminium and copper, at about 0.04, are left out: they cannot be measured."""
