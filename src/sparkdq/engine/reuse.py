"""A `CheckSet` that runs on batch after batch is bound once. Only expressions are kept, never rows or results."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from sparkdq.core import BaseCheck, RowCheck, Severity
from sparkdq.engine.binding import RowRule, Rules
from sparkdq.engine.evaluation import Evaluation
from sparkdq.engine.inputs import Inputs
from sparkdq.management import CheckSet
from sparkdq.plan.passes import Pass, fuse


class _Bound(NamedTuple):
    situation: object
    rules: Mapping[tuple[int, str], RowRule]
    """By the `_state` of their checks."""
    passes: Sequence[Pass]
    """While these are held, the planner and the compiler find their work done."""


# Each set has its latest run's rules, which go when it does.
_LATEST: WeakKeyDictionary[CheckSet, _Bound] = WeakKeyDictionary()


def evaluate_reusing(
    check_set: CheckSet, checks: Sequence[BaseCheck], rules: Rules, levels: Sequence[Severity]
) -> Evaluation:
    """Add the checks to rules that have no history. Those that would come out as in the last run are taken from it."""
    situation, latest = _situation(rules.inputs), _LATEST.get(check_set)
    known = latest.rules if latest and latest.situation == situation else {}
    kept = {}
    for check in checks:
        state = _state(check)
        if state and state in known:
            rules.add_bound(known[state])
        else:
            rules.add(check, check_set.origin(check.check_id))
        if state and not (rule := rules.row_rules[-1]).table.reads_clock:
            kept[state] = rule
    evaluation = Evaluation(rules, levels)
    # Most sets run only once, and may never count.
    passes = fuse(evaluation.measures, evaluation.row_marks.rows) if known else ()
    _LATEST[check_set] = _Bound(situation, kept, passes)
    return evaluation


def _situation(inputs: Inputs) -> object:
    """All that binding can see of a run, but for the clock."""
    schemas = inputs.catalog.schemas.items()
    shapes = [(name, each.names, [*each.columns.values()], each.broken_record) for name, each in schemas]
    return inputs.backend.time_zone, shapes


def _state(check: BaseCheck) -> tuple[int, str] | None:
    """Which check it is, and its parameters, whose lists can be changed. None if it may depend on anything else."""
    if not isinstance(check, RowCheck) or not type(check).__module__.startswith("sparkdq.checks."):
        return None
    return id(check), repr([value for name, value in vars(check).items() if name[0] != "_"])
