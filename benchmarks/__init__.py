"""Times sparkdq beside its peers and hand-written queries: `uv run python -m benchmarks --help`."""
