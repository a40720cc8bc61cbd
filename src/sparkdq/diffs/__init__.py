"""Compare two tables. It is one `reconcile-check`, shown in full."""

from sparkdq.diffs.run import diff
from sparkdq.reports.diffs import Diff

__all__ = ["Diff", "diff"]
