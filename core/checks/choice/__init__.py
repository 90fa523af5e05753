"""Which family, columns and transforms suit a table."""
