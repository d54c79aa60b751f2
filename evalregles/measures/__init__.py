"""Statistics over tallies, and what errors have in common."""
