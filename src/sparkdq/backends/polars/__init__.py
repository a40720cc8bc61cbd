"""The embedded engine. It gives Spark's answers with no JVM, and refuses what it cannot."""
