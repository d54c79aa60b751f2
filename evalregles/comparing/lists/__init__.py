"""Which items of two lists face each other."""
