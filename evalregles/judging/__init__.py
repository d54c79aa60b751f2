"""Test a judge, ask it about the pairs that the rules reject, and keep its rulings."""
