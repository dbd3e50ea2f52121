"""Thermal inspection of high-voltage equipment.

The public names load on first use, so that `thermovolt --help` does not pay for NumPy and OpenCV.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from thermovolt.pipeline import inspect as inspect
    from thermovolt.reading import read as read
    from thermovolt.reading import read_frames as read_frames
    from thermovolt.records.context import Context as Context
    from thermovolt.records.errors import ReadError as ReadError
    from thermovolt.records.inspection import Inspection as Inspection
    from thermovolt.records.thermogram import Thermogram as Thermogram

_HOMES = {
    "Context": "records.context",
    "Inspection": "records.inspection",
    "ReadError": "records.errors",
    "Thermogram": "records.thermogram",
    "inspect": "pipeline",
    "read": "reading",
    "read_frames": "reading",
}
__all__ = ["Context", "Inspection", "ReadError", "Thermogram", "inspect", "read", "read_frames"]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'thermovolt' has no attribute {name!r}")
    return getattr(import_module(f"thermovolt.{_HOMES[name]}"), name)
