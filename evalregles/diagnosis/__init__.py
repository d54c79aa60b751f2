"""What to do about errors: patterns, hints, and drafted rules."""
