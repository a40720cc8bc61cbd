"""Read data and write rows, wherever they are. Importing this package loads no engine."""

from sparkdq.io.opening import open_source, open_table
from sparkdq.io.remote.cluster import is_for_spark, may_be_for_spark, read_on_cluster
from sparkdq.io.source import Source

__all__ = ["Source", "is_for_spark", "may_be_for_spark", "open_source", "open_table", "read_on_cluster"]
