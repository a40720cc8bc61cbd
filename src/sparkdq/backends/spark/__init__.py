"""The distributed engine. It uses only API that Spark Connect has, and touches no session setting."""

from sparkdq.backends.spark import functions  # noqa: F401  (Fills the table of writers.)
