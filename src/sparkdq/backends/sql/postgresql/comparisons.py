"""What the rewrite `quick-comparisons` asks for."""

from __future__ import annotations

from sparkdq.backends.sql.postgresql.dialect import POSTGRESQL
from sparkdq.sql import Expr

_LONGEST_PATTERN = 200
_WORTH_HASHING, _HASHED = 4, 9


@POSTGRESQL.writes("reaches_length")
def _reaches_length(node: Expr, text: str, least: str) -> str:
    count = node.args[1].value
    exact = (
        f"""{text} COLLATE "C" LIKE '{"_" * count}%'""" if count <= _LONGEST_PATTERN else f"length({text}) >= {least}"
    )
    return f"(octet_length({text}) >= {least} AND {exact})"


@POSTGRESQL.writes("in by bytes")
def _in_by_bytes(node: Expr, text: str, *constants: str) -> str:
    """PostgreSQL hashes a list only from nine items, though that pays for texts from four."""
    padding = constants[:1] * (_HASHED - len(constants)) if len(constants) >= _WORTH_HASHING else ()
    return f"""({text} COLLATE "C" IN ({", ".join([*constants, *padding])}))"""
