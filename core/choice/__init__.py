"""What `suggest` does: which family, columns, groups and terms suit a table."""
