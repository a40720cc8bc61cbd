"""What a comparison of two tables has found, as far as it may be shown."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from sparkdq.backends.runner import Runner
from sparkdq.checks.pairing import NEW, OLD, Pairing, Pairs, Totals
from sparkdq.checks.reconciliation import ReconcileCheck
from sparkdq.core.aggregate_rule import AggregateRule
from sparkdq.differences import (
    Discretion,
    count_differences,
    join_sides,
    list_differences,
    with_examples,
    with_segments,
)
from sparkdq.engine.evaluation import Evaluation
from sparkdq.engine.privacy import Secrets, value_mask
from sparkdq.io.inputs import Inputs
from sparkdq.plan.passes import Plan
from sparkdq.plan.relations import Relation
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
    inquiry = Inquiry(pairing, runner, inputs, secrets)
    found = inquiry.count() if rule.groups else inquiry.counted(pairing.totals, evaluation.count().values)
    found = inquiry.with_evidence(found, samples, causes)
    return {"differences": found, "samples": found.sample_rows()[:samples]}


class Inquiry:
    """The steps of one comparison. They share a join, where the engine can hold its rows."""

    def __init__(self, pairing: Pairing, runner: Runner, inputs: Inputs, secrets: Secrets) -> None:
        self._pairing, self._runner, self._inputs, self._secrets = pairing, runner, inputs, secrets
        self._pairs: Pairs | None = None

    def count(self, *, more_follows: bool = True) -> Differences:
        """Reads: the keys, and one join."""
        pairing, runner = self._pairing, self._runner
        if more_follows and runner.holds_rows:
            repeats = runner.measure(Plan(pairing.repeats, reason="look for repeated keys"))
            self._pairs = join_sides(pairing, pairing.columns, any(repeats.values()), runner)
        totals = pairing.totals_of(self._pairs) if self._pairs else pairing.totals
        return self.counted(totals, runner.measure(Plan(totals.all, reason="count the differences")))

    def counted(self, totals: Totals, values: Mapping[Expr, Any]) -> Differences:
        return count_differences(self._pairing, totals, values, self._secrets.masked)

    def with_evidence(self, found: Differences, samples: int, causes: bool) -> Differences:
        """With no samples, or no row that differs or repeats, nothing is read."""
        if samples <= 0 or self._secrets.in_broken_records or not found.findings():
            return found
        pairing, pairs, runner = self._pairing, self._joined(found), self._runner
        found = with_examples(found, pairing, pairs, runner, self._discretion, samples)
        return with_segments(found, pairing, pairs, runner, self._inputs.catalog, self._discretion) if causes else found

    def listing(self, found: Differences) -> Relation:
        return list_differences(found, self._pairing, self._joined(found), self._discretion)

    def _joined(self, found: Differences) -> Pairs:
        if self._pairs is None:
            changed = [each for each in self._pairing.columns if each.name in found.columns]
            self._pairs = join_sides(self._pairing, changed, any(found.repeated_keys.values()), self._runner)
        return self._pairs

    @cached_property
    def _discretion(self) -> Discretion:
        return _discretion_for(self._pairing, self._inputs, self._secrets)


def _discretion_for(pairing: Pairing, inputs: Inputs, secrets: Secrets) -> Discretion:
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
