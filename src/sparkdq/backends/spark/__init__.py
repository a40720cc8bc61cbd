"""Spark, through API that Spark Connect has too. No session setting is changed."""
