"""Suspects to findings. The standards are data files."""
