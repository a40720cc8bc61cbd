"""Expressions that carry what a rewrite needs to find a cheaper way. Without it, each is its first argument."""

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
    """A test that fails rows for their keys, described by the relation that holds the offenders."""

    scope: Expr
    """True on the rows that the test is about."""
    offenders: Relation
    size: Expr | None = None
    """If each offender is a key: its number of rows. Otherwise the offenders are the failing rows themselves."""
    keys: Sequence[Expr] = ()
    """For failing rows that have no match: the keys by which they were looked up."""
    among: Expr | None = None
    """And the rows that were looked up."""

    def of(self, failing: Expr) -> Expr:
        return Expr("key test", [failing], BOOLEAN, self)
