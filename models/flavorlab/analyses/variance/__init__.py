"""A rating's variance, split among classes of compounds."""
