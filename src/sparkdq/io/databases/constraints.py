"""What a database's table declares of its rows: NOT NULL, keys and foreign keys."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from sparkdq.optimize.rewrite import Constraints, ForeignKey


def collected(rows: Sequence[Any], enforced: bool = False) -> Constraints:
    """The constraints that are declared, or only those that are known to be `enforced`.

    Each row is of one column of a constraint. It has the constraint's kind and name, the column's position and name,
    any table and column that it refers to, and whether it is enforced.
    """
    required, keys, foreign_keys = set[str](), [], []
    for (kind, _), group in groupby(sorted(rows, key=lambda row: row[:3]), lambda row: row[:2]):
        columns, tables, targets, holds = zip(*(row[3:] for row in group), strict=True)
        if enforced and not all(holds):
            continue
        if kind == "required":
            required.update(columns)
        elif kind == "key" and all(columns):  # A part of an index with no name is an expression.
            keys.append(columns)
        elif kind == "foreign" and all(targets):
            foreign_keys.append(ForeignKey(columns, tables[0], targets))
    return Constraints(frozenset(required), list(dict.fromkeys(keys)), list(dict.fromkeys(foreign_keys)))
