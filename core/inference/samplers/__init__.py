"""Importance resampling, and Markov chains where that cannot be trusted."""
