"""How a table hangs together: groups, time, derived columns and skipped questions."""
