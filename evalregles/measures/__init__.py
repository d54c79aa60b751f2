"""Statistics over tallies."""
