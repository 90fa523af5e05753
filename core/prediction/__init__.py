"""From a distribution over θ to new rows, comparisons and unseen cells."""
