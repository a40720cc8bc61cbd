"""Whether text is JSON."""

from __future__ import annotations

from sparkdq.backends.sql.common.dialect import Compile
from sparkdq.backends.sql.common.json_text import INNERMOST, ONLY_A_SCALAR, outline
from sparkdq.backends.sql.duckdb.dialect import DUCKDB
from sparkdq.sql import Expr
from sparkdq.sql.functions.json_text import MAX_DEPTH


@DUCKDB.composes("is_json")
def _is_json(compile: Compile, node: Expr) -> str:
    """There are no more levels than opening brackets."""
    (text,) = node.args
    innermost, scalar = map(compile.dialect.text, (INNERMOST, ONLY_A_SCALAR))
    brackets = f"strlen({compile(text)}) - strlen(replace(replace({compile(text)}, '[', ''), '{{', ''))"
    step = f"lambda _dq_rest, _dq_round: regexp_replace(_dq_rest, {innermost}, ' 0 ', 'g')"
    rounds = f"CAST(range(least({brackets}, {MAX_DEPTH})) AS text[])"
    return f"regexp_matches(list_reduce({rounds}, {step}, {compile(outline(text))}), {scalar})"
