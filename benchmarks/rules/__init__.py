"""Times single checks beside hand-written queries: `uv run python -m benchmarks.rules --help`."""
