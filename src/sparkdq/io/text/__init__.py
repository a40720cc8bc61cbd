"""Text files: from bytes to records, and from each column's text to its working type."""
