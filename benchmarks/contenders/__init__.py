"""The programs that are timed. Each takes a `Case` and returns the `Counts` that it found."""
