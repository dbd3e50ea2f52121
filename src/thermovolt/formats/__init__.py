"""Bytes to Thermogram: one small module per maker, chosen by content."""

PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".webp")
TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
EXPORT_SUFFIXES = (*TEXT_SUFFIXES, ".tif", ".tiff", ".npy", ".xlsx")
_CAMERA_SUFFIXES = (".fff", ".seq", ".csq", ".is2", ".is3", ".bmt", ".irg", ".irb", ".ravi")
SUFFIXES = frozenset((*PICTURE_SUFFIXES, *EXPORT_SUFFIXES, *_CAMERA_SUFFIXES))
"""The lower-case file endings worth trying in a folder. A file's format is decided by its content."""
