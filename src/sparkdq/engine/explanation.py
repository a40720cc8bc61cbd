"""What a run would do, without doing it."""

from __future__ import annotations

from typing import NamedTuple

from sparkdq.backends.spark.render import render
from sparkdq.engine.evaluation import Evaluation
from sparkdq.plan.passes import Pass
from sparkdq.plan.relations import Aggregate, Relation, Scan, steps
from sparkdq.sql import Expr
from sparkdq.sql.expression import TRUE, column, replace
from sparkdq.sql.schema import Schema

_OPAQUE = "(its own Spark code)"


class Explanation(NamedTuple):
    checks: list[tuple[str, str]]
    """Each check's id and SQL."""
    passes: list[str]


def explain(evaluation: Evaluation) -> Explanation:
    rules = evaluation.rules
    schema = rules.inputs.catalog.schemas[None]
    shown = {rule.check.check_id: f"a row fails where {_sql(rule.failing, schema)}" for rule in rules.row_rules}
    passes = [_describe(each, evaluation.row_marks.rows, schema) for each in evaluation.passes]
    for rule in rules.aggregate_rules:
        scope = "" if rule.table.scope is TRUE else f", on the rows where {_sql(rule.table.scope, schema)}"
        verdict = _OPAQUE if rule.shown is None else f"passes if {_sql(rule.shown, schema)}"
        shown[rule.check.check_id] = verdict + scope
        if not rule.measures:
            passes.append(f'"{rule.check.check_id}" {_OPAQUE}')
    if any(rule.table.scope is not TRUE for rule in rules.aggregate_rules):
        passes.append("only if a filtered aggregate check fails: count the failed rows again")
    return Explanation([(check.check_id, shown[check.check_id]) for check in rules.checks], passes)


def _describe(each: Pass, rows: Relation, schema: Schema) -> str:
    plan = list(steps(each.query(rows)))
    measures = len(next(step for step in reversed(plan) if isinstance(step, Aggregate)).measures)
    keys = ", ".join(sorted({_sql(key, schema) for key in each.grain.keys}))
    references = dict.fromkeys(f'"{step.dataset}"' for step in plan if isinstance(step, Scan) and step.dataset)
    parts = [f"group by {keys}" if keys else "scan the rows"]
    if each.grain.scope is not TRUE:
        parts.append(f"where {_sql(each.grain.scope, schema)}")
    if references:
        parts.append(f"look up {', '.join(references)}")
    return f"{', '.join(parts)}: {measures} {'measure' if measures == 1 else 'measures'}"


def _sql(value: Expr, schema: Schema) -> str:
    """Columns go by the user's names, whatever a backend or a reader stores them as."""
    return render(replace([value], {read: column(name, read.type) for name, read in schema.columns.items()})[0])
