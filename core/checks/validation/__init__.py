"""Checks that predict rows which the model has not seen."""
