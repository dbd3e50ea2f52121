"""Outlining and naming the equipment in a thermogram."""
