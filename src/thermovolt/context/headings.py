"""What a column's heading means, in English, Spanish, Portuguese or Chinese."""

import re
import unicodedata
from dataclasses import dataclass

from thermovolt.names import folded

_HEADINGS = {
    "file": "file, file name, image, image name, image file, ir file, thermogram, path, archivo, imagen, arquivo,"
    " imagem, 文件, 文件名, 图片, 图像",
    "folder": "folder, folder name, directory, carpeta, pasta, 文件夹, 目录",
    "date": "date, survey date, fecha, data, 日期",
    "start": "from, start, start time, time, time stamp, date time, date and time, taken, desde, inicio, hora,"
    " fecha y hora, 时间, 开始时间",
    "end": "to, end, end time, until, hasta, fin, fim, 结束时间",
    "asset": "asset, asset id, asset name, asset no, asset number, asset tag, tag, equipment, equipment id,"
    " equipment name, device, equipo, activo, equipamento, ativo, 设备, 设备名称, 设备编号",
    "bay": "bay, bay name, feeder, circuit, bahia, celda, vao, 间隔, 间隔名称",
    "phase": "phase, fase, 相, 相别, 相位",
    "kind": "kind, equipment kind, kind of equipment",
    "voltage_kv": "voltage, rated voltage, voltage level, kv, tension, voltaje, tensao, 电压, 电压等级",
    "load_a": "load, load current, current, amps, carga, corriente, corrente, 负荷, 负荷电流, 电流",
    "load_pct": "loading, load share, load factor, percent load, 负荷率, 负载率",
    "rating_a": "rating, rated, rated current, rated load, current rating, nominal current, corriente nominal,"
    " corrente nominal, 额定电流",
    "ambient_c": "ambient, ambient temp, ambient temperature, air, air temp, air temperature, ambiente,"
    " temperatura ambiente, 环境温度, 气温",
    "wind_m_s": "wind, wind speed, viento, vento, 风速",
    "humidity_pct": "humidity, relative humidity, rh, humedad, umidade, 湿度, 相对湿度",
}
_BRACKETED = re.compile(r"[(\[](.*?)[)\]]")
_WORD = re.compile(r"[^\W_]+|%")
_MAX_UNIT_WORDS = 2

UNITS: dict[str, dict[str, tuple[float, float]]] = {
    "voltage_kv": {"kv": (1, 0), "v": (1e-3, 0)},
    "load_a": {"a": (1, 0), "amp": (1, 0), "amps": (1, 0), "ka": (1e3, 0)},
    "load_pct": {"%": (1, 0), "pct": (1, 0), "percent": (1, 0)},
    "ambient_c": {"c": (1, 0), "degc": (1, 0), "f": (5 / 9, -160 / 9), "degf": (5 / 9, -160 / 9), "k": (1, -273.15)},
    "wind_m_s": {"ms": (1, 0), "kmh": (1 / 3.6, 0), "mph": (0.44704, 0), "kn": (0.51444, 0), "knots": (0.51444, 0)},
    "distance_m": {"m": (1, 0), "cm": (0.01, 0), "ft": (0.3048, 0), "yd": (0.9144, 0)},
}
"""The factor and offset that turn each unit into its field's own."""
UNITS |= {"rating_a": UNITS["load_a"], "humidity_pct": UNITS["load_pct"]}


@dataclass(frozen=True)
class Heading:
    text: str
    field: str
    unit: str


def _words(text: str) -> list[str]:
    unaccented = (letter for letter in unicodedata.normalize("NFD", folded(text)) if not unicodedata.combining(letter))
    return _WORD.findall("".join(unaccented))


def squeezed(text: str) -> str:
    """Letters, digits and % only: "km/h" is "kmh" and "°C" is "c"."""
    return "".join(_words(text.replace("º", "")))


_FIELDS = {squeezed(name): field for field, names in _HEADINGS.items() for name in names.split(",")}


def read_heading(text: str, meaning: str | None = None) -> Heading | None:
    """A unit may follow in brackets or without them, as in "Load (%)" or "wind_m_s".

    `meaning` is a known heading that this one stands for. Its unit gives way to one in the text's own brackets.
    """
    bracketed = _BRACKETED.search(folded(text.replace("º", "")))
    if meaning and (meant := read_heading(meaning)):
        unit = squeezed(bracketed[1]) if bracketed else ""
        return Heading(text, meant.field, unit if unit in UNITS.get(field_for(meant.field, unit), ()) else meant.unit)
    words = _words(_BRACKETED.sub(" ", folded(text.replace("º", ""))))
    if field := _FIELDS.get("".join(words)):
        return Heading(text, field, squeezed(bracketed[1]) if bracketed else "")
    splits = [(words[:-count], words[-count:]) for count in range(1, _MAX_UNIT_WORDS + 1)] + [(words[1:], words[:1])]
    for name, unit_words in splits:
        field, unit = _FIELDS.get("".join(name)), "".join(unit_words)
        if field and unit in UNITS.get(field_for(field, unit), ()):
            return Heading(text, field, unit)
    return None


def field_for(field: str, unit: str) -> str:
    """A load is a current or a share of the rating, as its unit says."""
    if field in ("load_a", "load_pct"):
        return next((load for load in ("load_a", "load_pct") if unit in UNITS[load]), field)
    return field
