"""Open Data Contract Standard v3 files, translated to checks."""
