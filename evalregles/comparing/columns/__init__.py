"""Many values at once, a column for each path. It is quicker, and gives the same figures as one by one."""
