"""What particular questions need of a posterior, beyond `predict`."""
