"""What a visitor has chosen, and where it is kept."""
