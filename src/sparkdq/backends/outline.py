"""Queries and expressions in words, for `explain` and the log."""

from __future__ import annotations

import re
from collections.abc import Sequence

from sparkdq.backends.sql.spark import SPARK
from sparkdq.plan.queries import Query
from sparkdq.plan.relations import Aggregate, Filter, Flag, Join, Limit, OneRow, Relation, Rows, Scan
from sparkdq.sql import Expr
from sparkdq.sql.expression import FALSE, TRUE, column, find, replace
from sparkdq.sql.schema import Schema
from sparkdq.sql.syntax.tokens import quote_name

_UNNAMED = "`?`"
_JOINS = {"anti": "keep the rows with no match in", "semi": "keep the rows with a bad match in"}


class Outline:
    """Columns go by the user's names, whatever a backend or a reader stores them as."""

    def __init__(self, schema: Schema) -> None:
        columns = schema.columns.items()
        self._names = {form: column(name, form.type) for name, read in columns for form in (read, *read.args)}
        for name, read in columns:
            if read in schema.unreadable:
                cast = ("try_cast(", f" AS {read.type})")
                self._names[read.args[0]] = Expr("foreign", [self._names[read]], read.type, cast)
                self._names[schema.unreadable[read]] = _words(f"{quote_name(name)} is unreadable as {read.type}")

    def of_query(self, query: Query) -> str:
        rewrites = [f"  rewrites: {', '.join(query.rewrites)}"] if query.rewrites else []
        return "\n".join([query.reason, *(f"  {step}" for step in self._steps(query.input)), *rewrites])

    def sql(self, value: Expr) -> str:
        others = {node: (node.value.measure, node.value.rows) for node in find([value], "subquery")}
        others |= {node: (node.value.column, node.value.lookup.rows) for node in find([value], "lookup")}
        subqueries = {node: self._from_other_rows(*each, node.args) for node, each in others.items()}
        # The planner's own columns have numbers for names, which would only distract.
        return re.sub(
            r"`_dq_(?:[a-z]+_)?\d+`", _UNNAMED, SPARK.render(replace([value], {**self._names, **subqueries})[0])
        )

    def _from_other_rows(self, wanted: Expr, rows: Relation, keys: Sequence[Expr]) -> Expr:
        what = "a match" if wanted is TRUE else self.sql(wanted)
        by = f" for {', '.join(map(self.sql, keys))}" if keys else ""
        return _words(f"{what}{by} in: {', '.join(self._steps(rows))}")

    def _steps(self, rows: Relation) -> list[str]:
        if isinstance(rows, Scan):
            return ["scan the data" if rows.dataset is None else f'scan "{rows.dataset}"']
        if isinstance(rows, OneRow | Rows):
            return [
                "take the rows that are held" if isinstance(rows, Rows) and rows.held is not None else "take constants"
            ]
        steps = self._steps(rows.input)
        match rows:
            case Filter(_, condition):
                text = self.sql(condition)
                steps.append("filter them" if _UNNAMED in text else f"keep {text}")
            case Limit(_, count):
                steps.append(f"stop at {_counted(count, 'row')}")
            case Flag(_, conditions):
                steps.append(f"evaluate {_counted(sum(each is not FALSE for each in conditions), 'check')}")
            case Aggregate(_, (), measures):
                steps.append(f"take {_counted(len(measures), 'measure')}")
            case Aggregate(_, keys):
                steps.append(f"group by {', '.join(self.sql(key) for _, key in keys)}")
            case Join(_, other, how=how):
                steps.append(f"{_JOINS.get(how, 'join')} ({', '.join(self._steps(other))})")
        return steps


def _words(text: str) -> Expr:
    return Expr("foreign", value=(f"[{text}]",))


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
