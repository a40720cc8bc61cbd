"""Read a quarantine, and move rows from it to their target exactly once."""
