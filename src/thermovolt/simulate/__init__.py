"""Rendered substation scenes with exact truth, for the demo, tests and training."""
