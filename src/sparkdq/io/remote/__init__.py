"""Data that is not a local file: objects in stores and on the web, and what a cluster reads."""
