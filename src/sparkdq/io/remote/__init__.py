"""Data that is not a local file: S3 objects, database tables, and what a cluster reads."""
