"""Describe each column of a dataset, in a number of passes that does not grow with the columns."""

from sparkdq.engine.profiling.run import profile_inputs

__all__ = ["profile_inputs"]
