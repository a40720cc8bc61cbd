"""How far a column's distribution has moved from a baseline: a reference's, or that of earlier runs."""

from sparkdq.checks.drift.check import DriftCheck

__all__ = ["DriftCheck"]
