"""Formulas, design matrices, families and priors: what a model is, before it is fitted."""
