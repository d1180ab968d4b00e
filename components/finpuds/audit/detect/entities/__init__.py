"""Finding wrong, missed and spurious entities."""
