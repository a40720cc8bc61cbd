"""The distributed engine. It uses only API that Spark Connect has, and touches no session setting."""
