"""A contract's regular expressions, and the text formats that `format-check` lacks."""

from __future__ import annotations

import re

from sparkdq.sql.date_patterns import DAY_OF_ANY_YEAR

_LABEL = "[A-Za-z0-9](?:[A-Za-z0-9-]{0,61}[A-Za-z0-9])?"
_FOURTH = "(?:0[48]|[2468][048]|[13579][26])"
# As RFC 3339 has them.
_DATE = f"(?:[0-9]{{4}}-(?:{DAY_OF_ANY_YEAR})|(?:[0-9]{{2}}{_FOURTH}|(?:{_FOURTH}|00)00)-02-29)"
_MINUTE = "(?:[01][0-9]|2[0-3]):[0-5][0-9]"
_TIME = rf"{_MINUTE}:(?:[0-5][0-9]|60)(?:\.[0-9]+)?(?:[Zz]|[+-]{_MINUTE})"
TEXT_FORMATS = {
    "date": rf"\A{_DATE}\z",
    "time": rf"\A{_TIME}\z",
    "date-time": rf"\A{_DATE}[Tt]{_TIME}\z",
    "uri": r"\A[A-Za-z][A-Za-z0-9+.-]*:(?:[A-Za-z0-9._~:/?#@!$&'()*+,;=\[\]-]|%[0-9A-Fa-f]{2})*\z",
    "hostname": rf"\A{_LABEL}(?:\.{_LABEL})*\.?\z",
    "byte": r"\A(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?\z",
}


def java_pattern(pattern: str) -> str:
    """A contract's ECMAScript pattern as Java's, in which `$` would also match before a final newline."""
    pieces = r"\\.|\[(?:\\.|[^\]\\])*+\]?|\$"
    return re.sub(pieces, lambda piece: r"\z" if piece[0] == "$" else piece[0], pattern, flags=re.DOTALL)
