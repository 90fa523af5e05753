"""The one kind of answer: the distribution of unseen values."""

from .mixture import Mixture, Sample
from .predictive import Predictive

__all__ = ["Mixture", "Predictive", "Sample"]
