"""What a comparison of two tables has found, as far as it may be shown."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from sparkdq.backends.runner import Runner
from sparkdq.checks.pairing import NEW, OLD, Pairing
from sparkdq.checks.reconciliation import ReconcileCheck
from sparkdq.core.aggregate_rule import AggregateRule
from sparkdq.differences import Discretion, count_differences, with_examples, with_segments
from sparkdq.engine.evaluation import Evaluation
from sparkdq.engine.privacy import Secrets, value_mask
from sparkdq.io.inputs import Inputs
from sparkdq.plan.passes import Plan
from sparkdq.reports.differences import Differences
from sparkdq.sql import Expr
from sparkdq.sql.expression import walk


def differences_of(
    rule: AggregateRule, evaluation: Evaluation, secrets: Secrets, samples: int, causes: bool
) -> dict[str, Any]:
    """The fields of its report that a failed `reconcile-check` fills. A check in groups has them only with samples."""
    assert isinstance(rule.check, ReconcileCheck)
    # Where the suite no longer fits the data, the names of columns may be a row's values.
    if secrets.may_be_renamed or (rule.groups and not samples):
        return {}
    pairing, inputs = rule.check._dq_pairing(rule.table), evaluation.inputs
    runner = Runner(inputs.backend, evaluation.runner.optimizes) if evaluation.increment else evaluation.runner
    counting = Plan(pairing.totals.all, reason="count the differences by column")
    values = runner.measure(counting) if rule.groups else evaluation.count().values
    found = describe_differences(pairing, values, runner, inputs, secrets, samples, causes)
    return {"differences": found, "samples": found.sample_rows()[:samples]}


def describe_differences(
    pairing: Pairing,
    values: Mapping[Expr, Any],
    runner: Runner,
    inputs: Inputs,
    secrets: Secrets,
    samples: int,
    causes: bool,
) -> Differences:
    """`values` has those of the pairing's totals. With no samples, nothing more is read."""
    found = count_differences(pairing, values, secrets.masked)
    if not samples or secrets.in_broken_records:
        return found
    discretion = discretion_for(pairing, inputs, secrets)
    found = with_examples(found, pairing, runner, discretion, samples)
    return with_segments(found, pairing, runner, inputs.catalog, discretion) if causes else found


def discretion_for(pairing: Pairing, inputs: Inputs, secrets: Secrets) -> Discretion:
    """A column is sensitive under both its names. Where one came or went, so is any that may have taken its place."""
    pairs = [*pairing.renamed, *(each.own for each in (*pairing.keys, *pairing.columns))]
    aliases = {value for pair in pairs if any(map(secrets.covers, pair)) for value in pair}
    schemas = [table.schema for table in pairing.tables]
    paired = {value for pair in pairing.renamed for value in pair}
    alone = [
        [value for name, value in schemas[n].columns.items() if not schemas[1 - n].has(name) and value not in paired]
        for n in (NEW, OLD)
    ]
    aliases.update(value for n in (NEW, OLD) if any(map(secrets.covers, alone[1 - n])) for value in alone[n])
    return Discretion(
        lambda value: secrets.covers(value) or not aliases.isdisjoint(walk([value])), value_mask(inputs, secrets)
    )
