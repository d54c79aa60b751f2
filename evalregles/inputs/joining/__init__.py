"""The third stage: each gold document with its predictions, in batches."""
