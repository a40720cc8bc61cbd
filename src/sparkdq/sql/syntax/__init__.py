"""Spark SQL text in, an untyped tree out."""
