"""Data that is not a local file: S3 objects and database tables."""
