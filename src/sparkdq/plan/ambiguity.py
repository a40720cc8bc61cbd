"""A text file's column that can be read in two ways stops only the checks that depend on the choice."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable

from sparkdq.exceptions import DataAccessError
from sparkdq.sql import Expr, logic
from sparkdq.sql.schema import AMBIGUOUS


def as_written(value: Expr) -> Expr:
    """An ambiguous column's text, which tells its values apart in either reading. Any other value as it is."""
    return logic.original(value) if logic.typed(value).op == AMBIGUOUS else value


def refuse_ambiguous(expressions: Iterable[Expr]) -> None:
    """Raise if the expressions, or the relations that they look values up in, read such a column."""
    seen: set[int] = set()
    pending: list[object] = list(expressions)
    while pending:
        if id(part := pending.pop()) in seen:
            continue
        seen.add(id(part))
        if isinstance(part, Expr):
            if part.op == AMBIGUOUS:
                raise DataAccessError(part.value)
            pending += [*part.args, part.value]
        elif isinstance(part, tuple):
            pending += part
        elif dataclasses.is_dataclass(part):
            pending += (getattr(part, each.name) for each in dataclasses.fields(part))
