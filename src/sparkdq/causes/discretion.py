"""Which of the data's values may be shown."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from sparkdq.sql import Expr


class Discretion(NamedTuple):
    is_secret: Callable[[Expr], bool]
    """Of a column."""
    masked: Callable[[object], object]
    """Another column's value, without the secrets that may have strayed into it."""


NO_SECRETS = Discretion(lambda _: False, lambda value: value)
