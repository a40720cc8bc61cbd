"""What a streaming DataFrame cannot give, because it never has all its rows."""

from __future__ import annotations

from sparkdq.exceptions import RuntimeCheckConfigurationError
from sparkdq.plan.relations import Scan, steps
from sparkdq.plan.staging import unwrap
from sparkdq.sql import Expr
from sparkdq.sql.expression import walk
from sparkdq.sql.scope import is_foreign_window


def needs_all_rows(subject: str) -> RuntimeCheckConfigurationError:
    return RuntimeCheckConfigurationError(
        f"{subject} needs all the rows, which a stream never has. Use sparkdq.BatchHandler, "
        "which runs any suite on each micro-batch."
    )


def reads_other_rows(condition: Expr) -> bool:
    """Whether a row's verdict depends on other rows of the data. A reference's rows do not count."""
    return any(
        node.op in ("window", "subquery")
        or is_foreign_window(node)
        or (node.op == "lookup" and Scan() in steps(node.value[0].rows))
        for node in walk(unwrap([condition]))
    )
