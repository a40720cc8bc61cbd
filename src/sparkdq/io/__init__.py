"""Open data files. Importing this package loads no engine."""

from sparkdq.io.opening import open_source
from sparkdq.io.source import Source

__all__ = ["Source", "open_source"]
