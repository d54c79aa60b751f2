"""From a rules file to resolved rules."""
