"""The context sheet, as people save it."""
