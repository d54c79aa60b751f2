"""The plugin API, the registry, the built-in steps, and chains of steps."""
