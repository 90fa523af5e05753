"""Fills a whole table, with no outcome, by chained equations."""
