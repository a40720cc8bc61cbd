"""Compare two tables. It is one `reconcile-check`, shown in full."""

from sparkdq.diffs.run import diff

__all__ = ["diff"]
