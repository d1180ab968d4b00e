"""Finding wrong text categories."""
