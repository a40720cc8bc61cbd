"""Start a project: find a source's tables, suggest a suite for each, and write the files."""
