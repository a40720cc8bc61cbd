"""Spark's meaning of each primitive, in Polars' terms. Polars evaluates every branch, so none may raise."""

from sparkdq.backends.polars.functions import (  # noqa: F401
    aggregates,
    arithmetic,
    basics,
    calendar,
    casts,
    check_digits,
    collections,
    date_patterns,
    hashes,
    json_paths,
    json_text,
    lambdas,
    maths,
    patterns,
    summaries,
    text,
    times,
    windows,
)
