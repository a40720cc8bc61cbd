"""The patterns that tell whether text is JSON, as neither database has a strict test that does not raise.

Strings are emptied. Then each round replaces the innermost arrays and objects with a number, until a scalar is left.
"""

from __future__ import annotations

from sparkdq.sql import Expr
from sparkdq.sql.binder import sql
from sparkdq.sql.functions.json_text import NUMBER, SPACE, STRING_PIECE

_SCALAR = f'{SPACE}*(?:""|{NUMBER}|true|false|null){SPACE}*'
_MEMBER = f'{SPACE}*""{SPACE}*:{_SCALAR}'

# Both databases read these as they are.
INNERMOST = rf"\[(?:{_SCALAR}(?:,{_SCALAR})*|{SPACE}*)\]|\{{(?:{_MEMBER}(?:,{_MEMBER})*|{SPACE}*)\}}"
ONLY_A_SCALAR = f"^{_SCALAR}$"


def outline(text: Expr) -> Expr:
    """The text with its strings emptied."""
    return sql("""regexp_replace(:text, :string, '""')""", text=text, string=f'"{STRING_PIECE}*"')
