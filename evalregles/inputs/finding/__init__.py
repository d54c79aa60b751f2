"""The second stage: the id, the type and the values of each record, checked."""
