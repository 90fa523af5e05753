"""Integrates unseen cells out, so that all the equations can be resampled at once."""
