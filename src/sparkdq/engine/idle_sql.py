"""Refuse a check whose SQL keeps it from ever failing, whatever the data."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from sparkdq.core import BaseCheck
from sparkdq.core.fields import sql_fields
from sparkdq.sql import Expr, idleness
from sparkdq.sql.expression import FALSE, TRUE
from sparkdq.sql.scope import quoting
from sparkdq.sql.syntax.tokens import RefusedSqlError


def written_sql(check: BaseCheck) -> Iterator[tuple[str, str]]:
    """The name and the text of each of a check's parameters that holds SQL."""
    kind: type = type(check)
    texts = {name: getattr(check, name) for name in sql_fields(kind)}
    if (where := check._dq_options().where) is not None:
        texts["where"] = where
    return ((name, text) for name, text in texts.items() if text is not None)


def refuse_idle_sql(check: BaseCheck, is_column: Callable[[str], bool]) -> None:
    for name, text in written_sql(check):
        if is_column(text) or (tree := idleness.read_tree(text)) is None:
            continue
        with quoting(text):
            idleness.refuse_idle_comparisons(tree)
            # A variable may switch a check off for one run.
            if name not in vars(check).get("_dq_templates", ()) and (problem := _problem(name, tree)):
                raise RefusedSqlError(problem)


def _problem(parameter: str, tree: Expr) -> str | None:
    match parameter:
        case "where" if idleness.is_constant(tree, besides=TRUE):
            return '"where" reads no column, so it would keep all rows or none. Quotes make text of a name.'
        case "where" if not idleness.may_be(True, tree):
            return '"where" is true of no row, so the check could never fail.'
        case "condition" if idleness.is_constant(tree, besides=FALSE):
            return "it reads no column, so it is the same for every row. Quotes make text of a name."
        case "condition" if not idleness.may_be(False, tree):
            return "it is false of no row, so the check could never fail."
        case "metric" if idleness.is_constant(tree) or tree.op == "name":
            return "it measures nothing. Give an aggregate, such as avg(amount)."
    return None
