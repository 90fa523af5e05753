"""Closed forms: quicker routes to the same kind of posterior."""
