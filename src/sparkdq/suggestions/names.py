"""A column's name: its words, and how SQL spells it."""

from __future__ import annotations

import re

from sparkdq.sql.syntax.tokens import quote_name

_KEYWORDS = (
    r"null|true|false|not|and|or|in|is|as|case|when|then|else|end|[ir]?like|regexp|between|div|interval|distinct"
    r"|all|any|some|exists|select|from|where|with|table|values|(try_)?cast|(current|session)_\w+|user|localtimestamp"
)
_BARE = re.compile(rf"(?!({_KEYWORDS})\Z)[a-z]\w*", re.IGNORECASE | re.ASCII)


def words_of(name: str) -> list[str]:
    """`orderId` and `ORDER_ID` both give `order` and `id`."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def in_sql(name: str) -> str:
    return name if _BARE.fullmatch(name) else quote_name(name)
