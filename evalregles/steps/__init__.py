"""The built-in steps, and chains of steps."""
