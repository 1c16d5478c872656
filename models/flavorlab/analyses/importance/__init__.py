"""Which compounds drive a rating."""
