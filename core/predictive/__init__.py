"""The one kind of answer: the distribution of unseen values."""

from .forecast import Forecast
from .mixture import Choices, Mixture, Sample
from .predictive import Predictive

__all__ = ["Choices", "Forecast", "Mixture", "Predictive", "Sample"]
