"""Relations as Polars lazy frames."""

from __future__ import annotations

from collections.abc import Mapping

import polars as pl

from sparkdq.backends.polars import functions
from sparkdq.backends.polars.compiler import Compiler
from sparkdq.backends.polars.functions.aggregates import with_staged_operands
from sparkdq.backends.polars.records import frame_from
from sparkdq.backends.polars.repeats import Collect, group_sizes
from sparkdq.backends.polars.stored import PolarsStored
from sparkdq.backends.polars.types import to_polars
from sparkdq.plan import relations as plan
from sparkdq.sql import Expr

_ROW = "_dq_row"


class Frames:
    """`collect` is called only for the steps that a rewrite has marked `reads_first`."""

    def __init__(self, datasets: Mapping[str | None, PolarsStored], compile: Compiler, collect: Collect) -> None:
        self._datasets, self._compile, self._collect = datasets, compile, collect
        self._shared: dict[plan.Relation, pl.LazyFrame] = {}

    def shared(self, relation: plan.Relation) -> pl.LazyFrame:
        """A frame that is computed once for all the frames that are later built on it."""
        return self._shared.setdefault(relation, self.of(relation).cache())

    def of(self, relation: plan.Relation) -> pl.LazyFrame:
        if self._shared and relation in self._shared:
            return self._shared[relation]
        match relation:
            case plan.Scan(dataset):
                return self._datasets[dataset].frame
            case plan.OneRow():
                return pl.LazyFrame({"_dq_one": [1]})
            case plan.Rows(held=pl.DataFrame() as held):
                return held.lazy().rename(
                    {old: new.value for old, new in zip(held.columns, relation.columns, strict=True)}
                )
            case plan.Rows():
                return frame_from(relation.values, {each.value: each.type for each in relation.columns}).lazy()
        rows = self.of(relation.input)
        match relation:
            case plan.Filter(_, condition):
                return rows.filter(self._compile(condition))
            case plan.Limit(_, count):
                return rows.head(count)
            case plan.Extend(_, columns) if columns[0][1].op == "window":
                return functions.windows.extend(rows, columns, self._compile)
            case plan.Extend(_, columns):
                return rows.with_columns(self._aliased(columns))
            case plan.Select(_, columns) if all(value.op == "column" for _, value in columns):
                return rows.select(self._aliased(columns))
            case plan.Select(_, columns):
                return rows.with_columns(self._aliased(columns)).select(name for name, _ in columns)
            case plan.Aggregate():
                return self._aggregate(rows, relation)
            case plan.Join():
                return self._join(rows, relation)
            case plan.Flag(_, conditions):
                names = map(functions.basics.flag_name, range(len(conditions)))
                return rows.with_columns(self._aliased(tuple(zip(names, conditions, strict=True))))
        raise AssertionError("Only Spark is given a custom check's own code.")

    def _join(self, rows: pl.LazyFrame, join: plan.Join) -> pl.LazyFrame:
        # Not every expression may be a join's key, but any may be a column.
        left, right = (
            {f"_dq_key_{side}_{n}": self._compile(pair[side]) for n, pair in enumerate(join.on)} for side in (0, 1)
        )
        other = self.of(join.other).with_columns(**right)
        if join.reads_first:
            (known,) = self._collect([other.select(*right) if join.how == "anti" else other])
            if not join.on:  # Constants cost nothing, whereas a join copies its one row for each of ours.
                return rows.with_columns(pl.lit(each).first() for each in known)
            if join.how == "anti":
                # A set is over twice as quick as a join. As a column, the test stays out of the scan, which is slower.
                absent = self._compile(join.on[0][0]).is_in(known.to_series().implode()).ne_missing(True)
                return rows.with_columns(_dq_absent=absent).filter("_dq_absent").drop("_dq_absent")
            other = known.lazy()
        if not join.on:
            return rows.join(other, how="cross", maintain_order="left")
        if join.provided is not None:
            rows = rows.with_row_index(_ROW).with_columns(**left)
            pairs = rows.join(other, left_on=list(left), right_on=list(right), coalesce=False)
            return pairs.filter(self._compile(join.provided)).unique(_ROW).drop(_ROW, *left, *right)
        joined = rows.with_columns(**left).join(
            other,
            how=join.how,
            left_on=list(left),
            right_on=list(right),
            nulls_equal=join.nulls_match,
            coalesce=False,
            maintain_order="left" if join.how == "left" else "none",
        )
        return joined.drop(*left, *right, strict=False)

    def _aliased(self, columns: plan.Named) -> list[pl.Expr]:
        return [self._compile(value).alias(name) for name, value in columns]

    def _aggregate(self, rows: pl.LazyFrame, step: plan.Aggregate) -> pl.LazyFrame:
        for _, key in step.keys:
            to_polars(key.type)  # Refuses a type whose values we cannot tell apart.
        operands: dict[str, Expr] = {}
        staged = tuple((name, with_staged_operands(each, operands)) for name, each in step.measures)
        if step.keys or operands:
            rows = rows.with_columns(self._aliased((*step.keys, *operands.items())))
        keys, aggregates = [name for name, _ in step.keys], self._aliased(staged)
        if step.reads_first:
            return group_sizes(rows, keys, step.measures[0][0], self._collect)
        return rows.group_by(keys).agg(aggregates) if keys else rows.select(aggregates or pl.len())
