"""Where in a grid the table lies, and what its columns are called."""
