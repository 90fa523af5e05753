"""The joint model of a table's columns: a regression for each one that has unseen cells."""
