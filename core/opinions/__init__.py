"""Priors in the user's words: two dials for each parameter, to and from its textbook form."""

from .dials import assemble, at_fitted_noise, from_range, is_linear, opinions, take_apart
from .opinion import Dial, Opinion, Pair

__all__ = [
    "Dial",
    "Opinion",
    "Pair",
    "assemble",
    "at_fitted_noise",
    "from_range",
    "is_linear",
    "opinions",
    "take_apart",
]
