"""What the rules allow, what it is worth, and whether it hides errors."""
