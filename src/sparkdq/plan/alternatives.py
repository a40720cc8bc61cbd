"""Expressions that carry a cheaper alternative for a rewrite to use. Otherwise each means its first argument."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from sparkdq.plan.relations import Relation
from sparkdq.sql import Expr
from sparkdq.sql.types import BOOLEAN


def speculation(quick: Expr, *, unless: Expr, otherwise: Expr) -> Expr:
    """A value whose `quick` form is right unless the data has a rare trait, such as ties. `unless` is never NULL."""
    return quick if quick is otherwise else Expr("speculation", [otherwise, quick, unless], otherwise.type)


class KeyTest(NamedTuple):
    """Marks a condition that fails rows for their keys, and gives the relation of the violating keys or rows."""

    scope: Expr
    """True on the rows that the test is about."""
    offenders: Relation
    size: Expr | None = None
    """If `offenders` holds keys: each key's number of rows. None if it holds the failing rows themselves."""
    keys: Sequence[Expr] = ()
    """For failing rows that have no match: the keys by which they were looked up."""
    among: Expr | None = None
    """For those: the condition that picks the rows to look up."""

    def of(self, failing: Expr) -> Expr:
        return Expr("key test", [failing], BOOLEAN, self)
