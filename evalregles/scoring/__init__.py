"""A batch to rows and tallies."""
