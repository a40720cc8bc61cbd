"""Whether text is JSON."""

from __future__ import annotations

from sparkdq.backends.sql.common.dialect import Compile
from sparkdq.backends.sql.common.json_text import INNERMOST, ONLY_A_SCALAR, outline
from sparkdq.backends.sql.postgresql.collections import require_row_values
from sparkdq.backends.sql.postgresql.dialect import POSTGRESQL
from sparkdq.sql import Expr
from sparkdq.sql.functions.json_text import MAX_DEPTH


@POSTGRESQL.composes("is_json")
def _is_json(compile: Compile, node: Expr) -> str:
    require_row_values(node)
    innermost, scalar = map(compile.dialect.text, (INNERMOST, ONLY_A_SCALAR))
    rounds = (
        f"SELECT {compile(outline(node.args[0]))}, 0"
        f" UNION ALL SELECT regexp_replace(_dq_rest, {innermost}, ' 0 ', 'g'), _dq_depth + 1"
        f" FROM _dq_rounds WHERE _dq_depth < {MAX_DEPTH} AND _dq_rest ~ {innermost}"
    )
    return (
        f"(WITH RECURSIVE _dq_rounds(_dq_rest, _dq_depth) AS ({rounds})"
        f" SELECT bool_or(_dq_rest ~ {scalar}) FROM _dq_rounds)"
    )
