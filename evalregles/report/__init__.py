"""The report models, built from tallies."""
