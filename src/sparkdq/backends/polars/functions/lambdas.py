"""Functions that take a lambda. Its body is computed once, over the elements of all rows."""

from __future__ import annotations

from typing import NamedTuple

import polars as pl

from sparkdq.backends.polars.compiler import Call, refuse, translates
from sparkdq.backends.polars.types import to_polars
from sparkdq.sql import Expr, types
from sparkdq.sql.expression import find, walk

_EACH = pl.element()


class _Loop(NamedTuple):
    """`element` and `body` are expressions for `items.list.eval`."""

    items: pl.Expr
    element: pl.Expr
    body: pl.Expr

    def results(self) -> pl.Expr:
        # Alone, a body that comes down to a column would give one value a row, and not one an element.
        return self.items.list.eval(pl.struct(own=self.element, result=self.body)).list.eval(_EACH.struct["result"])


def _loop(call: Call, array: pl.Expr, body: Expr, variable: Expr, index: Expr | None = None) -> _Loop:
    # `list.eval` sees its own element and the frame's columns. An outer lambda's variables must travel with each
    # element, and so must the columns where the array has no row of its own to find them by.
    source = call.node.args[0]
    carried = [each for each in find([body], "variable") if each in call.compile.variables]
    if call.compile.variables or not find([source], "column"):
        carried += find([body], "column")
    if not carried and index is None:
        return _Loop(array, _EACH, call.compile.within({variable: _EACH})(body))
    fields = [_EACH]
    if carried:
        # Put the row's values in front of its elements, and then spread them over the rest.
        outer = pl.struct(call.compile(each).alias(str(place)) for place, each in enumerate(carried))
        no_outer = pl.lit(None, pl.Struct({str(place): to_polars(each.type) for place, each in enumerate(carried)}))
        head = pl.list(pl.struct(own=pl.lit(None, to_polars(variable.type)), outer=outer))
        array = pl.concat_list(head, array.list.eval(pl.struct(own=_EACH, outer=no_outer)))
        fields = [_EACH.struct["own"].slice(1), *(_EACH.struct["outer"].struct[i].first() for i in range(len(carried)))]
    variables = [variable, *carried]
    if index is not None:
        variables.append(index)
        fields.append(pl.int_range(fields[0].len(), dtype=pl.Int32))
    items = array.list.eval(pl.struct(field.alias(str(place)) for place, field in enumerate(fields)))
    values = {each: _EACH.struct[place] for place, each in enumerate(variables)}
    return _Loop(items, values[variable], call.compile.within(values)(body))


def _lambda_loop(call: Call, array: pl.Expr) -> _Loop:
    function = call.node.args[-1]
    return _loop(call, array, function.args[0], *function.value)


@translates("transform")
def _transform(call: Call, array: pl.Expr) -> pl.Expr:
    loop = _lambda_loop(call, array)
    return loop.results()


@translates("exists")
def _exists(call: Call, array: pl.Expr) -> pl.Expr:
    return _transform(call, array).list.any(ignore_nulls=False)


@translates("forall")
def _forall(call: Call, array: pl.Expr) -> pl.Expr:
    return _transform(call, array).list.all(ignore_nulls=False)


@translates("array_filter")
def _filter(call: Call, array: pl.Expr) -> pl.Expr:
    loop = _lambda_loop(call, array)
    # The struct tells an element that is NULL from one that is dropped.
    kept = pl.when(loop.body).then(pl.struct(own=loop.element))
    return loop.items.list.eval(kept).list.drop_nulls().list.eval(_EACH.struct["own"])


@translates("fold")
def _fold(call: Call, array: pl.Expr, start: pl.Expr) -> pl.Expr:
    """Only a sum, added in Spark's order: it rounds the same way, and overflows at the same step."""
    function = call.node.args[-1]
    (total, variable), step = function.value, function.args[0]
    terms = [term for term in step.args if term is not total]
    is_sum = step.op == "+" and len(terms) == 1 and total not in walk(terms)
    if not is_sum or not (call.type.is_integer or call.type == types.DOUBLE):
        refuse('"aggregate" of anything but a sum of integers or doubles')
    loop = _loop(call, array, terms[0], variable)
    addends = pl.concat_list(pl.list(start), loop.results())
    if call.type.is_integer:
        addends = addends.cast(pl.List(pl.Int128))
    sums = addends.list.eval(_EACH.cum_sum()).list.eval(_EACH.cast(call.dtype, strict=False))
    return pl.when(sums.list.eval(_EACH.is_not_null()).list.all()).then(sums.list.last())
