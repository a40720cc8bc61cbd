"""What each supported function means: its types, its conversions and its guards against bad values.

A rule gives either a primitive, which both backends implement, or an expression made of other functions.
"""

from sparkdq.sql.functions import (  # noqa: F401
    aggregates,
    arithmetic,
    casts,
    collections,
    comparison,
    conditional,
    hashes,
    json_text,
    lambdas,
    maths,
    patterns,
    text,
    time_conversions,
    time_parts,
    times,
    windows,
)
