"""What every SQL engine writes alike: logic, comparisons and windows."""

from __future__ import annotations

from collections.abc import Mapping

from sparkdq.backends.sql.dialect import Dialect
from sparkdq.plan.staging import WRAPPERS
from sparkdq.sql import Expr
from sparkdq.sql.expression import FALSE
from sparkdq.sql.functions.comparison import OPERATORS
from sparkdq.sql.functions.windows import Window

STANDARD = Dialect("standard SQL")

STANDARD.template("not", "(NOT {})")
STANDARD.template("isnull", "({} IS NULL)")
STANDARD.template("either", "CASE WHEN {0} IS NULL THEN NULL WHEN {1} THEN true ELSE {2} END")
for _wrapper in (*WRAPPERS, "as written"):
    STANDARD.template(_wrapper, "{}")


@STANDARD.writes("or")
def _or(node: Expr, *args: str) -> str:
    """Where a comparison must be true, a NULL operand already fails it, and need not be computed again to ask."""
    negated = [arg.args[0] for arg in node.args if arg.op == "not"]
    required = [each.args[0] for each in negated if each.op == "coalesce" and each.args[1:] == (FALSE,)]
    covered = {operand for test in required if test.op in OPERATORS for operand in test.args}
    needed = (
        text for arg, text in zip(node.args, args, strict=True) if arg.op != "isnull" or arg.args[0] not in covered
    )
    return _infix(node, *needed)


@STANDARD.writes("and", *OPERATORS)
def _infix(node: Expr, *args: str) -> str:
    return "(" + f" {node.op.upper()} ".join(args) + ")"


@STANDARD.writes("in")
def _in(node: Expr, value: str, *constants: str) -> str:
    return f"({value} IN ({', '.join(constants)}))"


@STANDARD.writes("case")
def _case(node: Expr, *parts: str) -> str:
    branches = " ".join(map("WHEN {} THEN {}".format, parts[:-1:2], parts[1::2]))
    return f"CASE {branches} ELSE {parts[-1]} END"


def over(window: Window, text: Mapping[Expr, str]) -> str:
    """A window's OVER clause, given the SQL of its keys."""
    clauses = []
    if window.partition_by:
        clauses.append("PARTITION BY " + ", ".join(text[key] for key in window.partition_by))
    if window.order_by:
        keys = (
            f"{text[key]} {'DESC' if order.descending else 'ASC'} NULLS {'LAST' if order.nulls_last else 'FIRST'}"
            for key, order in window.order_by
        )
        clauses.append("ORDER BY " + ", ".join(keys))
        if frame := window.frame:
            start, end = _bound(frame.start, "PRECEDING"), _bound(frame.end, "FOLLOWING")
            clauses.append(f"{frame.unit.upper()} BETWEEN {start} AND {end}")
    return f" OVER ({' '.join(clauses)})"


def _bound(offset: int | None, side: str) -> str:
    if offset is None:
        return f"UNBOUNDED {side}"
    return f"{abs(offset)} {'PRECEDING' if offset < 0 else 'FOLLOWING'}" if offset else "CURRENT ROW"
