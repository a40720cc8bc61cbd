"""Check digits. They are primitives, because SQL has no quick way to visit each character of a text."""

from __future__ import annotations

from sparkdq.sql import logic
from sparkdq.sql.binder import sql
from sparkdq.sql.expression import Expr
from sparkdq.sql.functions.text import strict
from sparkdq.sql.types import BIGINT, BOOLEAN


def passes_luhn(text: Expr) -> Expr:
    """Whether the text is 2 to 36 ASCII digits, of which the last is Luhn's check digit."""
    # Spark would read the digits of any script.
    fits = sql("octet_length(:text) BETWEEN 2 AND 36 AND octet_length(:text) = length(:text)", text=text)
    return logic.all_of([fits, strict("luhn_check", [text], BOOLEAN)])


def mod_97(text: Expr) -> Expr:
    """The remainder mod 97 of up to 36 digits and capitals, A being 10. Spaces are skipped; the rest is undefined."""
    return strict("mod_97", [text], BIGINT)
