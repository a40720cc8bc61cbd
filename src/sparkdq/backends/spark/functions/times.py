"""Dates, timestamps and intervals."""

from __future__ import annotations

from sparkdq.backends.spark.render import template

template("shift_time", "({} + {})")
