"""What lies under the answer."""
