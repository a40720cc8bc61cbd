"""The words of a column's name."""

from __future__ import annotations

import re


def words_of(name: str) -> list[str]:
    """`orderId` and `ORDER_ID` both give `order` and `id`."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
