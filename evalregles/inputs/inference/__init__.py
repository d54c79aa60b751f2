"""What the rules leave unsaid about an input, worked out from its records."""
