"""Fitting the diagnosis model to frames whose faults are labelled, and scoring it by folds of survey days."""
