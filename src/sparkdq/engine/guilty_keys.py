"""A key is mostly unique, or present. Counting proves that with no join back to the rows, or makes the join small."""

from __future__ import annotations

from collections.abc import Sequence

from sparkdq.engine.aggregates import AggregateRule
from sparkdq.engine.binding import Rules
from sparkdq.plan.passes import compute
from sparkdq.plan.relations import OneRow
from sparkdq.plan.staging import with_small_lookups
from sparkdq.sql import Expr

_FEW = 100_000
"""Up to so many guilty keys are found first, and then looked up by each row."""


class GuiltyKeys:
    """The conditions that it gives suit its latest counts, and hold for any rows."""

    def __init__(self, rules: Rules) -> None:
        self._rules, self._backend = rules, rules.inputs.backend
        self._latest: Sequence[int | None] = ()

    def count(self) -> Sequence[int | None]:
        """Each row rule's failing rows as they are now, or None if it has no cheap way to count them."""
        counts = [rule.count for rule in self._rules.row_rules]
        known = compute([each for each in counts if each is not None], OneRow(), self._backend.collect)
        self._latest = [None if each is None else known[each] for each in counts]
        return self._latest

    def failing(self, index: int) -> Expr:
        """A row rule's condition."""
        rule, count = self._rules.row_rules[index], self._latest[index] if self._latest else None
        if count is None or count > _FEW or not self._backend.has_large_lookups(rule.failing):
            return rule.failing
        # Another form than the rule's own may read the rows once more, and must then find the same ones.
        if (few := rule.failing_if_few()) is None or not (few is rule.failing or self._rules.is_steady):
            return rule.failing
        return with_small_lookups(few)

    def carrying(self, rule: AggregateRule) -> Expr:
        """A failed aggregate rule's condition."""
        is_few = rule.tally and rule.tally().failed_groups <= _FEW and self._backend.has_large_lookups(rule.failing)
        return with_small_lookups(rule.failing) if is_few else rule.failing
