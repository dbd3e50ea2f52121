"""Testo's BMT: a JPEG preview, an XML schema, then the values that the schema lists."""

import re
import struct
from collections.abc import Iterator
from xml.etree import ElementTree

from thermovolt.formats.binary import number, text
from thermovolt.formats.content import Content, starts_with
from thermovolt.formats.damage import stored_pixels
from thermovolt.formats.emissivity import with_surface
from thermovolt.formats.metadata import stated_range, time_since_1970
from thermovolt.formats.pictures import lazy_photo
from thermovolt.formats.settings import with_settings
from thermovolt.formats.temperatures import ZERO_C_IN_K, clipping_outside, measured, scaled
from thermovolt.messages import message
from thermovolt.records.read_options import ReadOptions
from thermovolt.records.thermogram import Capture, Mark, Thermogram

NAME = "Testo BMT"
_HEADER = re.compile(rb"<ToFo.{0,1000}?</ToFo>", re.DOTALL)
_MAX_SCHEMA_BYTES = 2**20
_KELVIN_PER_COUNT = 1102 / 65535
_COUNT_ZERO_C = -101
_PIXELS_AT = 24


class _Values:
    """The items of a file by their path, such as `Environment/Humidity`."""

    def __init__(self, trailer: memoryview) -> None:
        found = _HEADER.match(trailer)
        if found is None:
            raise ValueError(message("its header is incomplete"))
        header = {child.tag: child.attrib for child in ElementTree.fromstring(found[0])}
        schema_end = found.end() + min(int(header["xml"]["size"]), _MAX_SCHEMA_BYTES)
        self.order = ">" if header["data"].get("endianness") == "big" else "<"
        self.items: dict[str, memoryview] = {}
        at = schema_end + len(b"\n")
        for path, size in _items(ElementTree.fromstring(bytes(trailer[found.end() : schema_end]).strip())):
            self.items[path] = trailer[at : at + size]
            at += size
        if at > len(trailer):
            raise ValueError(message("it ends before its last value"))

    def unpack(self, path: str, layout: str) -> tuple[int, ...]:
        return struct.unpack_from(self.order + layout, self.items[path]) if path in self.items else ()

    def number(self, path: str, layout: str = "f") -> float:
        return number(self.order + layout, self.items[path]) if path in self.items else float("nan")

    def celsius(self, path: str) -> float:
        return self.number(path) - ZERO_C_IN_K

    def after_length(self, path: str) -> memoryview:
        return self.items.get(path, memoryview(b""))[4:]


def _items(group: ElementTree.Element, prefix: str = "") -> Iterator[tuple[str, int]]:
    for child in group:
        path = prefix + child.attrib["name"]
        if child.tag == "group":
            yield from _items(child, path + "/")
        else:
            yield path, int(child.attrib["size"])


def recognises(content: Content) -> bool:
    return starts_with(content.trailer, b"<ToFo")


def read(content: Content, options: ReadOptions) -> Thermogram:
    values = _Values(content.trailer)
    rows, columns = values.unpack("Images/Ir", "4xII")
    celsius = scaled(
        stored_pixels(values.items["Images/Ir"], _PIXELS_AT, values.order + "u2", rows, columns),
        _KELVIN_PER_COUNT,
        _COUNT_ZERO_C,
    )
    capture, photo = _describe(values), values.after_length("Images/Vis")
    thermogram = measured(
        celsius,
        capture,
        scale_c=stated_range(values.celsius("Scaling/TempMin"), values.celsius("Scaling/TempMax")),
        clipping=clipping_outside(celsius, *capture.calibrated_range_c) if capture.calibrated_range_c else None,
        photo=lazy_photo(photo) if photo else None,
    )
    return with_surface(thermogram, options.scene)


def _describe(values: _Values) -> Capture:
    capture = Capture(
        format=NAME,
        maker="Testo",
        model=text(values.after_length("DeviceInfo/DeviceName")),
        serial=str(values.number("Serial", "Q")) if "Serial" in values.items else None,
        taken=time_since_1970(values.number("FileInfo/DateTime", "Q")),
        calibrated_range_c=stated_range(
            values.celsius("ActiveMeasRange/Bottom"), values.celsius("ActiveMeasRange/Top")
        ),
        marks=tuple(_marks(values)),
    )
    return with_settings(
        capture,
        emissivity=values.number("Environment/EmissivityValue"),
        reflected_c=values.celsius("Environment/ReflectedTemperature"),
        air_c=values.celsius("Environment/Temperature"),
        humidity_pct=values.number("Environment/Humidity"),
    )


def _marks(values: _Values) -> Iterator[Mark]:
    for path, item in values.items.items():
        group, _, name = path.rpartition("/")
        if name != "Visible" or not any(item):
            continue
        label = group.rpartition("/")[2]
        if point := values.unpack(group + "/Position", "ii"):
            yield Mark(shape="spot", points=((point[0], point[1]),), label=label)
        elif rectangle := values.unpack(group + "/Rect", "4i"):
            x, y, width, height = rectangle
            yield Mark(shape="box", points=((x, y), (x + width - 1, y + height - 1)), label=label)
