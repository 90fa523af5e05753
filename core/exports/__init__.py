"""What a user takes away: tables, a script, and the analysis itself."""
