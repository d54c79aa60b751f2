"""What every stage needs: problems, limits, JSON, schemas and wording."""
