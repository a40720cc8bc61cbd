"""Spark's meaning of each primitive, in Polars' terms. Polars evaluates every branch, so none may raise."""

from sparkdq.backends.polars.functions import aggregates, arithmetic, basics, casts, text, times

__all__ = ["aggregates", "arithmetic", "basics", "casts", "text", "times"]
