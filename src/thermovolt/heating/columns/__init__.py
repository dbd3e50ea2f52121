"""Voltage heating: faults of a kelvin or a few inside insulating columns."""
