"""Whether a prediction can be trusted. Each check returns a verdict and what to draw."""
