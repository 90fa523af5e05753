"""Redraws unseen cells, given the parameters and the rest of their rows."""
