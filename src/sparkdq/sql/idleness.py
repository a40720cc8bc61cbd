"""SQL whose outcome no row can change. It is found from the syntax alone, so `lint` needs no data for it."""

from __future__ import annotations

from contextlib import suppress
from itertools import combinations

from sparkdq.exceptions import InvalidSQLExpressionError, UnsupportedExpressionError
from sparkdq.sql.binder import Binder
from sparkdq.sql.expression import FALSE, TRUE, Expr, walk
from sparkdq.sql.functions.comparison import OPERATORS
from sparkdq.sql.syntax.parser import parse
from sparkdq.sql.syntax.tokens import RefusedSqlError


def read_tree(text: str) -> Expr | None:
    """The syntax tree. None for text that only Spark can read, or that is a column's odd name."""
    with suppress(InvalidSQLExpressionError, UnsupportedExpressionError):
        return parse(text)
    return None


def refuse_idle_comparisons(tree: Expr) -> None:
    for node in walk([tree]):
        if node.op != "call" or len(node.args) != 2 or node.value not in (*OPERATORS, "<=>"):
            continue
        if node.args[0] is node.args[1] and "name" in node.ops:
            raise RefusedSqlError("it compares a value with itself.")
        if node.value != "<=>" and any(arg.is_null for arg in node.args):
            raise RefusedSqlError(f'"{node.value} NULL" is true of no row. Write IS NULL or IS NOT NULL.')


def is_constant(tree: Expr, besides: Expr | None = None) -> bool:
    """Whether it reads no column, no aggregate and no clock, and is not plainly the value `besides`."""
    return _constant(tree) not in (None, besides)


def may_be(outcome: bool, tree: Expr) -> bool:
    """Whether some row may make a condition true, or with False, anything but true. A doubt counts as yes."""
    if (constant := _constant(tree)) is not None:
        return not constant.is_literal or (constant is TRUE) == outcome
    if tree.op != "call":
        return True
    if tree.value == "not":
        inner = tree.args[0]
        has_null = _is_call(inner, "in") and any(item.is_null for item in inner.args[1:])
        return may_be(not outcome, inner) and not (outcome and has_null)
    # One term settles the outcome of the other connective.
    if tree.value == ("or" if outcome else "and"):
        return any(may_be(outcome, term) for term in tree.args)
    if tree.value in ("and", "or"):
        return all(may_be(outcome, term) for term in tree.args) and not _clash(tree.args, "=" if outcome else "!=")
    return True


def _constant(tree: Expr) -> Expr | None:
    if not tree.ops.isdisjoint(("name", "over")):
        return None
    try:
        value = Binder({}).bind(tree)
    except (InvalidSQLExpressionError, UnsupportedExpressionError):
        return None  # The clock, or a function that only Spark knows.
    if value.op in ("=", "!=") and all(arg.is_literal for arg in value.args):
        return TRUE if (value.args[0] is value.args[1]) == (value.op == "=") else FALSE
    return None if "aggregate" in value.ops else value


def _clash(terms: tuple[Expr, ...], operator: str) -> bool:
    """As in `a IS NULL OR a IS NOT NULL`, `a = 'x' AND a = 'y'` and `a != 'x' OR a != 'y'`."""
    negated = {term.args[0] for term in terms if _is_call(term, "not")}
    if any(_is_call(term, "isnull") and term in negated for term in terms):
        return True
    constants: dict[Expr, list[Expr]] = {}
    for term in terms:
        if _is_call(term, operator) and term.args[1].is_literal:
            constants.setdefault(term.args[0], []).append(term.args[1])
    pairs = (pair for each in constants.values() for pair in combinations(each[:2], 2))
    return any(one.type == two.type and one.value != two.value for one, two in pairs)


def _is_call(tree: Expr, name: str) -> bool:
    return tree.op == "call" and tree.value == name
