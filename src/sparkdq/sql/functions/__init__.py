"""What each supported function means: its types, its conversions and its guards against bad values.

A rule gives either a primitive, which both backends implement, or an expression made of other functions.
"""

from sparkdq.sql.functions import aggregates, arithmetic, comparison, conditional, text, times

__all__ = ["aggregates", "arithmetic", "comparison", "conditional", "text", "times"]
