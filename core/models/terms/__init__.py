"""The blocks of coefficients that a linear predictor is the sum of."""
