"""From a model and its prior to the distribution of its parameters."""
