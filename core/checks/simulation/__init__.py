"""Checks that simulate data from the model."""
