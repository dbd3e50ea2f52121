"""Emissivities of the surfaces found on high-voltage equipment."""

from thermovolt.records.base import Record


class Material(Record):
    name: str
    emissivity: float
    remark: str = ""


MATERIALS = (
    Material(name="Porcelain", emissivity=0.92, remark="0.90 to 0.95"),
    Material(name="Rubber", emissivity=0.95, remark="light grey, 0.89"),
    Material(name="Glass", emissivity=0.92, remark="0.90 to 0.95"),
    Material(name="Transformer paint", emissivity=0.94),
    Material(name="Gloss paint", emissivity=0.90, remark="0.80 to 0.95"),
    Material(name="Black gloss paint on rough iron", emissivity=0.88),
    Material(name="Oxidised steel", emissivity=0.79, remark="0.7 to 0.9"),
    Material(name="Oxidised copper", emissivity=0.60, remark="0.4 to 0.8"),
    Material(name="Oxidised brass", emissivity=0.60, remark="0.5 to 0.6"),
    Material(name="Oxidised aluminium", emissivity=0.30, remark="0.2 to 0.4; tables disagree widely"),
    Material(name="Oxidised zinc", emissivity=0.10, remark="mostly reflection"),
)
"""Bright aluminium and copper, at about 0.04, are left out: they cannot be measured."""
