"""Setting a report as a PDF with Typst, in parts where it is long."""
