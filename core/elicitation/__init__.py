"""Priors in the user's words: two dials for each parameter, to and from its textbook form."""

from .dials import assemble, at_fitted_noise, elicitations, from_range, is_linear, take_apart
from .elicitation import Dial, Elicitation, Pair

__all__ = [
    "Dial",
    "Elicitation",
    "Pair",
    "assemble",
    "at_fitted_noise",
    "elicitations",
    "from_range",
    "is_linear",
    "take_apart",
]
