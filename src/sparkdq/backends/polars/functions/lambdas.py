"""Functions that take a lambda. Its body is computed once, over the elements of all rows."""

from __future__ import annotations

from typing import NamedTuple

import polars as pl

from sparkdq.backends.polars.compiler import Call, refuse, translates
from sparkdq.backends.polars.functions.collections import concat
from sparkdq.sql import Expr, types
from sparkdq.sql.expression import find, walk

_EACH = pl.element()


class _Loop(NamedTuple):
    """`element` and `body` are expressions for `items.list.eval`."""

    items: pl.Expr
    element: pl.Expr
    body: pl.Expr

    def pairs(self) -> pl.Expr:
        return self.items.list.eval(pl.struct(own=self.element, result=self.body))

    def results(self) -> pl.Expr:
        # Alone, a body that comes down to a column would give one value a row, and not one an element.
        return self.pairs().list.eval(_EACH.struct["result"])

    def truths(self) -> pl.Expr:
        """The `results` of a condition, in half the time. The term that is always true keeps one for each element."""
        return self.items.list.eval(self.body & (_EACH.is_null() | _EACH.is_not_null()))


def _loop(call: Call, array: pl.Expr, body: Expr, variable: Expr, index: Expr | None = None) -> _Loop:
    # `list.eval` sees only its own element and the frame's columns, so other variables travel with each element.
    length = array.list.len()
    beside = {
        each: pl.struct(value=call.compile(each)).repeat_by(length).list.eval(_EACH.struct["value"])
        for each in find([body], "variable")
        if each in call.compile.variables
    }
    if index is not None:
        beside[index] = pl.int_ranges(0, length, dtype=pl.Int32)
    if not beside:
        return _Loop(array, _EACH, call.compile.within({variable: _EACH})(body))
    values = {each: _EACH.struct[place] for place, each in enumerate([variable, *beside])}
    return _Loop(_zip(array, *beside.values()), values[variable], call.compile.within(values)(body))


def _zip(*arrays: pl.Expr) -> pl.Expr:
    """Arrays of one length as an array of structs."""
    row = pl.list(pl.struct(array.alias(str(place)) for place, array in enumerate(arrays)))
    fields = (_EACH.struct[str(place)].explode(empty_as_null=False, keep_nulls=False) for place in range(len(arrays)))
    return pl.when(arrays[0].is_not_null()).then(row.list.eval(pl.struct(fields)))


def _lambda_loop(call: Call, array: pl.Expr) -> _Loop:
    function = call.node.args[-1]
    return _loop(call, array, function.args[0], *function.value)


@translates("transform")
def _transform(call: Call, array: pl.Expr) -> pl.Expr:
    return _lambda_loop(call, array).results()


@translates("exists")
def _exists(call: Call, array: pl.Expr) -> pl.Expr:
    return _lambda_loop(call, array).truths().list.any(ignore_nulls=False)


@translates("forall")
def _forall(call: Call, array: pl.Expr) -> pl.Expr:
    return _lambda_loop(call, array).truths().list.all(ignore_nulls=False)


@translates("array_filter")
def _filter(call: Call, array: pl.Expr) -> pl.Expr:
    return _lambda_loop(call, array).pairs().list.filter(_EACH.struct["result"]).list.eval(_EACH.struct["own"])


@translates("fold")
def _fold(call: Call, array: pl.Expr, start: pl.Expr) -> pl.Expr:
    """Only a sum, added in Spark's order: it rounds the same way, and overflows at the same step."""
    function = call.node.args[-1]
    (total, variable), step = function.value, function.args[0]
    terms = [term for term in step.args if term is not total]
    is_sum = step.op == "+" and len(terms) == 1 and total not in walk(terms)
    if not is_sum or not (call.type.is_integer or call.type == types.DOUBLE):
        refuse('"aggregate" of anything but a sum of integers or doubles')
    addends = concat(pl.list(start), _loop(call, array, terms[0], variable).results())
    if call.type.is_integer:
        addends = addends.cast(pl.List(pl.Int128))
    sums = addends.list.eval(_EACH.cum_sum()).list.eval(_EACH.cast(call.dtype, strict=False))
    return pl.when(sums.list.eval(_EACH.is_not_null()).list.all()).then(sums.list.last())
