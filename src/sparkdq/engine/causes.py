"""The causes of the failing row checks."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from sparkdq.backends.runner import Runner
from sparkdq.engine.broken_records import ReadableRecordCheck
from sparkdq.engine.evaluation import Evaluation
from sparkdq.engine.privacy import Secrets, mask_partitions
from sparkdq.io.inputs import Inputs
from sparkdq.reports.model import Cause
from sparkdq.sql import Expr


def collect_causes(evaluation: Evaluation, secrets: Secrets) -> Mapping[int, Sequence[Cause]]:
    """By the index of a row rule. An incremental run has none, unless it reads every file anyway."""
    rules, catalog, increment = evaluation.rules, evaluation.inputs.catalog, evaluation.increment
    # A check in Spark's own API does not say which columns it reads.
    failing = [n for n, rule in enumerate(rules.row_rules) if evaluation.rows_failing(n) and rule.table.used]
    if not failing or (increment and len(increment.files.read) < len(increment.files.all)):
        return {}
    from sparkdq.causes import Symptom, find_causes

    def symptom(index: int) -> Symptom:
        check, table, condition = rules.row_rules[index]
        reads = table.schema.columns if isinstance(check, ReadableRecordCheck) else table.used
        rows = evaluation.rows_where(table.scope)
        return Symptom(condition, evaluation.rows_failing(index), rows, list(reads.values()), table.scope)

    is_secret = secret_test(evaluation.inputs, secrets)
    failing.sort(key=lambda index: rules.row_rules[index].check.severity not in rules.fail_levels)
    runner = Runner(evaluation.inputs.backend, increment.optimizes) if increment else evaluation.runner
    found = find_causes(runner, catalog, list(map(symptom, failing)), rows=rules.rows, is_secret=is_secret)
    return dict(zip(failing, found, strict=True))


def secret_test(inputs: Inputs, secrets: Secrets) -> Callable[[Expr], bool]:
    """Tells the columns that no segment may name. A row's file is one, if a path has a sensitive partition."""

    def is_secret(value: Expr) -> bool:
        if inputs.catalog.files and value is inputs.catalog.files.within_folder and inputs.source:
            return any(mask_partitions(path, secrets.names) != path for path in inputs.source.files)
        return secrets.covers(value)

    return is_secret
