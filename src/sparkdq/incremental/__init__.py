"""Incremental runs: read only the files that no earlier run has read, and merge the state that those runs stored."""
