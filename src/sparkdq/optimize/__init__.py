"""Rewrites: pure functions from a plan to a quicker one with the same result."""
