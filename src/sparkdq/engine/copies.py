"""Hold the inputs still for a write. Rows that could differ from pass to pass are copied once, and judged there."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from sparkdq.engine.binding import Rules
from sparkdq.engine.evaluation import Evaluation
from sparkdq.snapshot import Snapshot
from sparkdq.sql.expression import find

Copy = Callable[[Any, Collection[str] | None], Any]
"""Copies a frame, or only the columns of these names."""


@contextmanager
def on_copies(evaluation: Evaluation, copy: Copy, needs_copy: Callable[[Snapshot], bool]) -> Iterator[None]:
    """In this block, the run reads copies. Raises if they overturn figures that it has already given."""
    inputs = evaluation.rules.inputs
    used: dict[str | None, Collection[str] | None] = {None: None}
    used.update(_reference_columns(evaluation.rules).items())
    chosen = {
        name: each for name, each in inputs.backend.datasets.items() if name in used and needs_copy(each.snapshot)
    }
    if not chosen:
        yield
        return
    with ExitStack() as stack:
        stack.callback(inputs.backend.forget_frames)
        with inputs.unchanged():
            copies = {name: copy(stored.frame, used[name]) for name, stored in chosen.items()}
        for name, stored in chosen.items():
            stack.enter_context(stored.reading(copies[name]))
        inputs.backend.forget_frames()
        evaluation.count_again()
        yield


def _reference_columns(rules: Rules) -> dict[str, set[str]]:
    """The references that checks read, each with the columns that they read of it, in lower case."""
    columns: dict[str, set[str]] = {}
    for table in [each.table for each in rules.row_rules] + [each.table for each in rules.aggregate_rules]:
        for name, reference in table.references.items():
            # SQL that joins a row to its match records the columns of both in the data's table.
            read = find([*reference.used.values(), *table.used.values()], "column")
            columns.setdefault(name, set()).update(each.value.lower() for each in read)
    return columns
