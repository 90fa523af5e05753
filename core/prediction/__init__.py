"""From a distribution over θ to new rows, comparisons and unseen cells."""

from .series_parts import cycle_length

__all__ = ["cycle_length"]
