"""Aggregates."""

from __future__ import annotations

from sparkdq.backends.spark.render import template

template("sum", "try_sum({})")
