"""What a run would do, without doing it."""

from __future__ import annotations

import textwrap
from typing import NamedTuple

from sparkdq.backends.base import Backend
from sparkdq.backends.outline import Outline
from sparkdq.core import BaseCheck
from sparkdq.core.declarative import DeclarativeCheck
from sparkdq.engine.evaluation import Evaluation
from sparkdq.engine.rules import RowRule, Rule, marks_rows
from sparkdq.sql.expression import TRUE


class Explanation(NamedTuple):
    checks: list[tuple[str, str]]
    """Each check's id, and its rule in words and as SQL."""
    passes: list[str]
    """Each query: why it is there, its steps, and the rewrites that shaped it."""
    database: str | None = None
    """The database in which they run, if the data is in one."""

    def __str__(self) -> str:
        checks = (f"  {check_id}\n{textwrap.indent(sql, '    ')}" for check_id, sql in self.checks)
        passes = (f"{n:3}. {textwrap.indent(work, '   ').lstrip()}" for n, work in enumerate(self.passes, 1))
        return "\n".join(["Checks", *checks, "", f"Passes, in {self.database}" if self.database else "Passes", *passes])


def explain(evaluation: Evaluation) -> Explanation:
    rules, outline = evaluation.rules, Outline(evaluation.inputs.catalog.schemas[None])
    aggregates = rules.aggregate_rules
    queries = evaluation.runner.preview(rules.counting, rules.group_queries)
    passes = list(map(outline.of_query, queries))
    passes += [
        f'"{rule.check.check_id}" runs its own Spark code' for rule in aggregates if not (rule.groups or rule.measures)
    ]
    if any(rule.groups or rule.table.scope is not TRUE for rule in aggregates if marks_rows(rule.check)):
        passes.append("only if a filtered or grouped aggregate check fails: count the failed rows again")
    backend = evaluation.inputs.backend
    copies = (
        f"copy {_named(name)} out of its database, and check it embedded: {reason}"
        for name, each in backend.datasets.items()
        if (reason := each.dataset.why_copied)
    )
    checks = [
        (
            rule.check.check_id,
            _expectation(rule.check) + _meaning(rule, outline) + _place(rule, backend) + _increment(rule, evaluation),
        )
        for rule in rules.all
    ]
    if runner := evaluation.increment:
        new = f"{runner.new_files:,} of {len(runner.files.all):,} files are new"
        passes.insert(0, f"{new}. For the checks that are merged, the passes below read only what the state lacks")
    table = backend.datasets[None].dataset.remote
    return Explanation(checks, [*copies, *passes], table.database.dialect.name if table else None)


def _place(rule: Rule, backend: Backend) -> str:
    if isinstance(rule, RowRule):
        reasons = backend.embedded_parts([rule.failing])
    else:
        reasons = backend.embedded_parts(rule.measures, [rule.groups.query.input] if rule.groups else [])
    return f"\nruns embedded, on the columns and rows that it needs: {'; '.join(reasons)}" if reasons else ""


def _increment(rule: Rule, evaluation: Evaluation) -> str:
    if evaluation.increment is None:
        return ""
    from sparkdq.engine.increments import what_is_read

    return f"\n{what_is_read(rule, evaluation.increment)}"


def _named(dataset: str | None) -> str:
    return "the data" if dataset is None else f'"{dataset}"'


def _expectation(check: BaseCheck) -> str:
    return f"{type(check).__name__}: {check.expectation}\n" if isinstance(check, DeclarativeCheck) else ""


def _meaning(rule: Rule, outline: Outline) -> str:
    unmarked = "" if marks_rows(rule.check) else ", and no row is marked"
    if isinstance(rule, RowRule):
        return f"a row {'is counted' if unmarked else 'fails'} where {outline.sql(rule.failing)}{unmarked}"
    verdict = "(its own Spark code)" if rule.passes_if is None else f"passes if {outline.sql(rule.passes_if)}"
    scope = "" if rule.table.scope is TRUE else f", on the rows where {outline.sql(rule.table.scope)}"
    return verdict + scope + (f", for each {', '.join(rule.table.group_by)}" if rule.groups else "") + unmarked
