"""What a run would do, without doing it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from sparkdq.backends.spark.render import render
from sparkdq.engine.evaluation import Evaluation
from sparkdq.plan.passes import fuse
from sparkdq.plan.relations import Aggregate, Filter, Join, OneRow, Relation, Scan, steps
from sparkdq.sql import Expr
from sparkdq.sql.expression import TRUE, column, find, replace
from sparkdq.sql.schema import Schema
from sparkdq.sql.syntax.tokens import quote_name

_OPAQUE = "(its own Spark code)"


class Explanation(NamedTuple):
    checks: list[tuple[str, str]]
    """Each check's id and SQL."""
    passes: list[str]


def explain(evaluation: Evaluation) -> Explanation:
    rules = evaluation.rules
    names = _user_names(rules.inputs.catalog.schemas[None])
    shown = {rule.check.check_id: f"a row fails where {_sql(rule.failing, names)}" for rule in rules.row_rules}
    passes = [_describe(each.query, names) for each in fuse(evaluation.measures, evaluation.row_marks.rows)]
    counts = fuse([rule.count for rule in rules.row_rules if rule.count is not None], OneRow())
    passes = [f"{_describe(each.query, names)}; if it is 0, its check leaves the scan" for each in counts] + passes
    for rule in rules.aggregate_rules:
        scope = "" if rule.table.scope is TRUE else f", on the rows where {_sql(rule.table.scope, names)}"
        verdict = _OPAQUE if rule.verdict is None else f"passes if {_sql(rule.verdict, names)}"
        groups = f", for each {', '.join(rule.table.group_by)}" if rule.groups else ""
        shown[rule.check.check_id] = verdict + scope + groups
        if rule.groups:
            passes.append(f'{_outline(rule.groups.verdicts, names)}: the groups of "{rule.check.check_id}"')
        elif not rule.measures:
            passes.append(f'"{rule.check.check_id}" {_OPAQUE}')
    if any(rule.failing is not TRUE for rule in rules.aggregate_rules):
        passes.append("only if a filtered or grouped aggregate check fails: count the failed rows again")
    return Explanation([(check.check_id, shown[check.check_id]) for check in rules.checks], passes)


def _describe(query: Relation, names: Mapping[Expr, Expr]) -> str:
    plan = list(steps(query))
    measures = len(next(step for step in reversed(plan) if isinstance(step, Aggregate)).measures)
    return f"{_outline(query, names)}: {measures} {'measure' if measures == 1 else 'measures'}"


def _outline(rows: Relation, names: Mapping[Expr, Expr]) -> str:
    parts = []
    for step in steps(rows):
        if isinstance(step, Scan):
            parts.append("scan the rows" if step.dataset is None else f'read "{step.dataset}"')
        elif isinstance(step, Filter):
            parts.append(f"keep {_sql(step.condition, names)}")
        elif isinstance(step, Aggregate) and step.keys:
            parts.append(f"group by {', '.join(_sql(key, names) for _, key in step.keys)}")
        elif isinstance(step, Join):
            parts.append(
                {"anti": "keep the rows with no match", "semi": "keep the rows with a bad match"}.get(step.how, "join")
            )
    return ", ".join(parts)


def _user_names(schema: Schema) -> Mapping[Expr, Expr]:
    """Columns go by the user's names, whatever a backend or a reader stores them as."""
    names = {form: column(name, form.type) for name, read in schema.columns.items() for form in (read, *read.args)}
    for name, read in schema.columns.items():
        if read in schema.unreadable:
            names[read.args[0]] = Expr("foreign", [names[read]], read.type, ("try_cast(", f" AS {read.type})"))
            names[schema.unreadable[read]] = Expr(
                "foreign", value=(f"[{quote_name(name)} is unreadable as {read.type}]",)
            )
    return names


def _sql(value: Expr, names: Mapping[Expr, Expr]) -> str:
    outlines = {
        node: Expr("foreign", value=(f"[{render(node.value[1])} of: {_outline(node.value[0], names)}]",))
        for node in find([value], "subquery")
    }
    # The planner's own columns have numbers for names, which would only distract.
    return re.sub(r"`_dq_\d+`", "_", render(replace([value], {**names, **outlines})[0]))
