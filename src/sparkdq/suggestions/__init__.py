"""Suggest a suite from data: survey it, propose checks, and keep those that the engine finds true."""

from sparkdq.suggestions.run import suggest
from sparkdq.suggestions.suite import SuggestedSuite

__all__ = ["SuggestedSuite", "suggest"]
