"""From batches to verdicts and tallies, in one process or many."""
