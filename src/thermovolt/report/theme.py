"""The colours and type that every document shares."""

from typing import Literal

Tone = Literal["critical", "serious", "undetermined", "minor", "good", "neutral", "failed"]

TONES: dict[Tone, str] = {
    "critical": "#b3151f",
    "serious": "#c2540a",
    "undetermined": "#6b4fbb",
    "minor": "#8a6d00",
    "good": "#1d7a4f",
    "neutral": "#66707f",
    "failed": "#2b323d",
}
"""Each is dark enough for white text. A tone never stands without its word."""
INK, MUTED, RULE, WASH, ACCENT = "#161b24", "#5b6574", "#d9dee6", "#f4f6f9", "#16407a"
COLOURS: dict[str, str] = {"ink": INK, "muted": MUTED, "rule": RULE, "wash": WASH, "accent": ACCENT} | {
    str(tone): colour for tone, colour in TONES.items()
}
FONTS = ("Inter", "Segoe UI", "Helvetica Neue", "Arial", "Liberation Sans", "Noto Sans", "DejaVu Sans")
CHINESE_FONTS = ("Noto Sans CJK SC", "Microsoft YaHei", "PingFang SC")
"""Left to itself, a browser or Typst may pick a serif or Japanese face for Chinese."""
