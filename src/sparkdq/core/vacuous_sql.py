"""Refuse a check whose SQL keeps it from ever failing, whatever the data."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from sparkdq.core.base import BaseCheck
from sparkdq.core.fields import kebab, sql_fields
from sparkdq.sql import Expr, vacuity
from sparkdq.sql.expression import FALSE, TRUE, find, literal, replace, walk
from sparkdq.sql.schema import Names, Schema
from sparkdq.sql.scope import quoting
from sparkdq.sql.slips import refuse_lost_backslashes
from sparkdq.sql.syntax.calls import call
from sparkdq.sql.syntax.names import name_node
from sparkdq.sql.syntax.tokens import RefusedSqlError, tokenize
from sparkdq.sql.types import STRING, VOID

FILTERS = ("where", "reference_where")
"""The parameters whose SQL picks rows."""
_ONLY_TEXT = "Quotes make text of a name, and a variable is a value, never SQL."


def written_sql(check: BaseCheck) -> Iterator[tuple[str, str]]:
    """The name and the text of each of a check's parameters that holds SQL."""
    kind: type = type(check)
    texts = {name: getattr(check, name) for name in sql_fields(kind)}
    if (where := check._dq_options().where) is not None:
        texts["where"] = where
    return ((name, text) for name, text in texts.items() if text is not None)


def refuse_vacuous_sql(
    check: BaseCheck, is_column: Callable[[str], bool], schema: Schema | None = None, references: Sequence[Schema] = ()
) -> None:
    """With the schemas of the data and the check's references, it also finds what depends on a spelling or a type."""
    templates, filters = vars(check).get("_dq_templates", {}), {}
    reference = next(iter(references), None)
    # The filters come first, as the other parameters apply only to their rows.
    for name, text in sorted(written_sql(check), key=lambda each: each[0] not in FILTERS):
        columns = reference if name == "reference_where" else schema
        has = (reference or Names(())).has if name == "reference_where" else is_column
        if has(text) or (tree := vacuity.read_tree(text)) is None:
            continue
        with quoting(text):
            tree = tree if columns is None else _in_own_spelling(tree, columns)
            vacuity.refuse_vacuous_comparisons(tree)
            vacuity.refuse_quoted_names(tree, has)
            if name in templates:
                _refuse_bad_filling(templates[name], tree, columns)
                # A variable may switch a check off for one run.
                tree = vacuity.without_switches(tree)
            else:
                vacuity.refuse_vacuous_patterns(tree)
            if name == "condition" and vars(check).get("nulls") == "pass":
                vacuity.refuse_null_in_lists(tree)
            if problem := _problem(name, tree):
                raise RefusedSqlError(problem)
            if name == "where":
                _require_nulls_in_sight(check, tree, schema)
            if name in FILTERS:
                filters[name] = tree
            else:
                vacuity.refuse_empty_counts(
                    tree, filters.get("reference_where" if name == "reference_metric" else "where")
                )


def _in_own_spelling(tree: Expr, schema: Schema) -> Expr:
    """Each column's name as the data spells it, so that `Age` and `age` are one node."""
    names = (node for node in find([tree], "name") if not node.value.rest)
    return replace([tree], {node: _name(node.value.first, schema) for node in names})[0]


def _name(name: str, schema: Schema | None) -> Expr:
    return name_node((schema and schema.find(name)) or name)


def _refuse_bad_filling(template: str, tree: Expr, schema: Schema | None) -> None:
    refuse_lost_backslashes(template)
    if schema is None or any(token.kind == "string" and not token.value.strip() for token in tokenize(template)):
        return
    # In a text file, empty text would find the empty cells of a column of any type.
    for node in walk([tree]):
        if node.op == "call" and node.value in ("=", "!=", "<=>", "in") and literal("") in node.args:
            for column in (schema.resolve(arg.value.parts) for arg in node.args if arg.op == "name"):
                if column is not None and column.type not in (STRING, VOID):
                    raise RefusedSqlError(f"a variable is empty, and cannot be read as {column.type}.")


def _require_nulls_in_sight(check: BaseCheck, where: Expr, schema: Schema | None) -> None:
    columns = check._dq_fails_only_nulls_of()
    if columns and not any(vacuity.may_both_hold(where, call("isnull", _name(name, schema))) for name in columns):
        raise RefusedSqlError('"where" keeps out every NULL, so the check could never fail.')


def _problem(parameter: str, tree: Expr) -> str | None:
    match parameter:
        case "where" | "reference_where" if vacuity.is_constant(tree, besides=TRUE):
            return f'"{kebab(parameter)}" reads no column, so it would keep all rows or none. ' + _ONLY_TEXT
        case "where" if not vacuity.may_be(True, tree):
            return '"where" is true of no row, so the check could never fail.'
        case "reference_where" if not vacuity.may_be(True, tree):
            return '"reference-where" is true of no row, so the reference would always be empty.'
        case "condition" if vacuity.is_constant(tree, besides=FALSE):
            return "it reads no column, so it is the same for every row. " + _ONLY_TEXT
        case "condition" if not vacuity.may_be(False, tree):
            return "it is false of no row, so a value could never fail it. To fail only NULLs, use null-check."
        case "metric" if vacuity.is_constant(tree) or tree.op == "name":
            return "it measures nothing. Give an aggregate, such as avg(amount)."
    return None
