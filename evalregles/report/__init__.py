"""Reports as plain data, built from tallies and rows."""
