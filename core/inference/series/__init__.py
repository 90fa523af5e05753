"""A series: its states are integrated out by the Kalman filter, and its few scales are sampled."""
