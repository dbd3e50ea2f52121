"""Bytes to Thermogram: one small module per maker, chosen by content."""

PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".webp")
SUFFIXES = frozenset(
    {
        *PICTURE_SUFFIXES,
        *(".fff", ".seq", ".csq", ".is2", ".is3", ".bmt", ".irg", ".irb", ".ravi"),
        *(".tif", ".tiff", ".npy", ".csv", ".tsv", ".txt", ".xlsx"),
    }
)
"""The lower-case file endings worth trying in a folder. A file's format is decided by its content."""
