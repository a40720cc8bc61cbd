"""What `format-check` knows of each format: its pattern, or its list of codes."""
