"""Effects with unknown scales: integrate out the many, and sample the few."""
