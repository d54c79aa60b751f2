"""What plugins provide, and the registry of those that are installed."""
