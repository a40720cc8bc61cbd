"""Open data files. Importing this package loads no engine."""

from sparkdq.io.opening import open_source
from sparkdq.io.source import Source
from sparkdq.io.spark import is_url, read_on_cluster

__all__ = ["Source", "is_url", "open_source", "read_on_cluster"]
