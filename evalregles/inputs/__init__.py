"""From files and records to batches of documents, joined by id."""
