"""A contract's regular expressions, and the text formats that `format-check` lacks."""

from __future__ import annotations

import re

_LABEL = "[A-Za-z0-9](?:[A-Za-z0-9-]{0,61}[A-Za-z0-9])?"
TEXT_FORMATS = {
    "uri": r"\A[A-Za-z][A-Za-z0-9+.-]*:(?:[A-Za-z0-9._~:/?#@!$&'()*+,;=\[\]-]|%[0-9A-Fa-f]{2})*\z",
    "hostname": rf"\A{_LABEL}(?:\.{_LABEL})*\.?\z",
    "byte": r"\A(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?\z",
}


def java_pattern(pattern: str) -> str:
    """The standard's patterns are ECMAScript's, where `$` does not match before a last newline."""
    pieces = r"\\.|\[(?:\\.|[^\]\\])*+\]?|\$"
    return re.sub(pieces, lambda piece: r"\z" if piece[0] == "$" else piece[0], pattern, flags=re.DOTALL)
