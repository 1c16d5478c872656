"""`flavorwatch serve`: the review queue, corrections, sign-off, search and trends."""
