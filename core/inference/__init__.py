"""From a problem and a prior to a distribution about θ: exactly where possible, else by sampling."""
