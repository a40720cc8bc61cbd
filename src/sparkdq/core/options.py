"""The options that any check may have."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import NamedTuple


class Options(NamedTuple):
    where: str | None = None
    tolerance: int | str = 0
    group_by: tuple[str, ...] | list[str] = ()
    description: str | None = None
    tags: tuple[str, ...] | list[str] = ()
    quarantine: bool = True

    def tolerates(self, failed_rows: int, checked_rows: int) -> bool:
        if isinstance(self.tolerance, int):
            return failed_rows <= self.tolerance
        return failed_rows <= (read_share(self.tolerance) or 0) * checked_rows


def read_share(text: str) -> Fraction | None:
    """`"0.5%"` as exactly 1/200. None if the text is not a percentage."""
    match = re.fullmatch(r"\s*(\d{1,9}(?:\.\d{0,30})?|\.\d{1,30})\s*%\s*", text, re.ASCII)
    return Fraction(match[1]) / 100 if match else None
