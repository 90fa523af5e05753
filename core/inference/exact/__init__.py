"""Closed forms: quicker routes to the same kind of posterior."""

from .conjugate import BinomialBeta, ExponentialGamma, PoissonGamma
from .linear import NormalLinear
from .zero_inflation import ZeroInflation

__all__ = ["BinomialBeta", "ExponentialGamma", "NormalLinear", "PoissonGamma", "ZeroInflation"]
