"""What a streaming DataFrame cannot give, because it never has all its rows."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sparkdq.exceptions import RuntimeCheckConfigurationError
from sparkdq.plan.relations import Scan, steps
from sparkdq.plan.staging import unwrap
from sparkdq.sql import Expr
from sparkdq.sql.expression import walk
from sparkdq.sql.scope import is_foreign_window

if TYPE_CHECKING:
    from sparkdq.backends.stored import Stored
    from sparkdq.engine.rules import Rules
    from sparkdq.io.inputs import Inputs


def needs_all_rows(subject: str) -> RuntimeCheckConfigurationError:
    return RuntimeCheckConfigurationError(
        f"{subject} needs all the rows, which a stream never has. Use sparkdq.BatchHandler, "
        "which runs any suite on each micro-batch."
    )


def require_lasting_verdicts(rules: Rules, inputs: Inputs) -> None:
    """Raise if two streaming queries could give one row different verdicts, so that it reached both or neither."""
    datasets = inputs.backend.datasets
    for rule in (each for each in rules.row_rules if each.check.severity in rules.fail_levels):
        changing = [name for name in rule.table.references if name in datasets and _may_change(datasets[name])]
        conditions = [rule.failing, *(each.scope for each in rule.table.references.values())]
        if changing or any("current_timestamp" in each.ops for each in conditions):
            cause = f'the reference "{changing[0]}", which may change' if changing else "the time"
            raise RuntimeCheckConfigurationError(
                f'check "{rule.check.check_id}" depends on {cause}, so queries on pass_df() and fail_df() could both '
                "get a row, or neither. Write df, partitioned by _dq_passed, or use sparkdq.BatchHandler."
            )


def _may_change(reference: Stored) -> bool:
    return not reference.snapshot.is_repeatable and reference.locations() != []


def reads_other_rows(condition: Expr) -> bool:
    """Whether a row's verdict depends on other rows of the data. A reference's rows do not count."""
    return any(
        node.op in ("window", "subquery")
        or is_foreign_window(node)
        or (node.op == "lookup" and Scan() in steps(node.value.lookup.rows))
        for node in walk(unwrap([condition]))
    )
