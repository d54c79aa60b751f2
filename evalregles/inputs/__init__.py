"""From files and records to batches of documents: `reading`, `finding`, then `joining`."""
