"""The figures of a report, as SVG. They hold no text of the user's."""
