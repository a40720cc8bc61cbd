"""What a value without quotes means."""

from __future__ import annotations

import math
import re
from decimal import Decimal

_NUMBER = re.compile(r"[+-]?(?:[0-9]{1,400}(?:\.[0-9]{0,400})?|\.[0-9]{1,400})(?:[eE][+-]?[0-9]{1,3})?")
_WORDS: dict[str, object] = {
    **dict.fromkeys(["", "~", "null", "Null", "NULL"]),
    **dict.fromkeys(["true", "True", "TRUE"], True),
    **dict.fromkeys(["false", "False", "FALSE"], False),
    **dict.fromkeys([".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF"], math.inf),
    **dict.fromkeys(["-.inf", "-.Inf", "-.INF"], -math.inf),
    **dict.fromkeys([".nan", ".NaN", ".NAN"], math.nan),
}


def read_scalar(text: str) -> object:
    """YAML 1.2's meaning, except that text is a number only if the number is spelled the same way.

    `01067`, `+49` and `1e3` may be codes, so they stay text until a parameter asks for a number.
    """
    if text in _WORDS:
        return _WORDS[text]
    number = read_number(text)
    return number if number is not None and str(number) == text else text


def read_number(text: str) -> int | float | Decimal | None:
    """The number with all of its digits, or None."""
    if not _NUMBER.fullmatch(text):
        return None
    exact = Decimal(text)
    if "." not in text and "e" not in text.lower():
        return int(exact)
    return float(text) if repr(float(text)) == text else exact
