"""The primitives whose plain call would raise on a value, or would differ between versions or settings."""

from sparkdq.backends.spark.functions import (  # noqa: F401
    aggregates,
    arithmetic,
    basics,
    casts,
    collections,
    flags,
    summaries,
    text,
    times,
    windows,
)
