"""Name the tables in a query as `query-check` does."""

from __future__ import annotations

import re
from collections.abc import Iterable

from sparkdq.management.translation.dbt.jinja import Relation
from sparkdq.management.translation.model import UntranslatableError

_NO_ALIAS = re.compile(
    r"\s*(?:$|[),;]|--|(?:where|join|left|right|inner|full|cross|natural|on|using|group|order|having|qualify|limit"
    r"|union|except|intersect)\b)",
    re.IGNORECASE,
)
_TEXT_OR_COMMENT = re.compile(r"'[^']*'|--[^\n]*|/\*.*?\*/", re.DOTALL)


def joined(parts: Iterable[object], own: str | None) -> str:
    """The text of a query, in which the table `own` is `data`."""
    pieces = list(parts)
    is_qualified = own and re.search(rf"(?i)\b{re.escape(own)}\.", "".join(p for p in pieces if isinstance(p, str)))
    text = ""
    for index, piece in enumerate(pieces):
        if not isinstance(piece, Relation):
            text += str(piece)
            continue
        name = "data" if piece.name == own else str(piece)
        if _is_hidden(name, text):
            raise UntranslatableError(f'its own "{name} AS (...)" would hide the table {piece}; rename it')
        needs_alias = piece.name == own and is_qualified and _NO_ALIAS.match("".join(map(str, pieces[index + 1 :])))
        text += f"data AS {piece}" if needs_alias else name
    return text


def _is_hidden(name: str, before: str) -> bool:
    """Whether a WITH clause of that name has ended. dbt's own name for the table has a schema, which none can hide."""
    code = _TEXT_OR_COMMENT.sub(" ", before)
    for start in re.finditer(
        rf'(?i)(?<![\w.])["`]?{re.escape(name)}["`]?\s+as\s*(?:(?:not\s+)?materialized\s*)?\(', code
    ):
        depth = 1
        for bracket in re.findall("[()]", code[start.end() :]):
            if not (depth := depth + (1 if bracket == "(" else -1)):
                return True
    return False
