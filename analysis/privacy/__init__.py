"""What may appear in output that is meant to be shared."""
