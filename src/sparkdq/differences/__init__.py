"""Say what differs between two tables, for `sparkdq diff` and for a failed `reconcile-check`."""

from sparkdq.differences.counting import count_differences
from sparkdq.differences.discretion import Discretion
from sparkdq.differences.examples import with_examples
from sparkdq.differences.joining import join_sides
from sparkdq.differences.listing import list_differences
from sparkdq.differences.segments import with_segments

__all__ = ["Discretion", "count_differences", "join_sides", "list_differences", "with_examples", "with_segments"]
