"""The survey's results as JSON, CSV, HTML, PDF, a spreadsheet and an editable document."""
