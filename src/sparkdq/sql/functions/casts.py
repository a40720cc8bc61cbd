"""Casts that are written as functions."""

from __future__ import annotations

from functools import partial

from sparkdq.sql import types
from sparkdq.sql.coercion import cast
from sparkdq.sql.registry import function

for _kind in (*types.INTEGER_BITS, "float", "double", "boolean", "string", "binary", "date", "timestamp"):
    function(_kind)(partial(cast, target=types.DataType(_kind)))
function("decimal")(partial(cast, target=types.decimal(10, 0)))
