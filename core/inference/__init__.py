"""From a problem and a prior to a belief about θ: exactly where possible, else by sampling."""
