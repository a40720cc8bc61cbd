"""Top values and the verdicts of groups, computed in the database, so that only the few that are shown come back."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import polars as pl

from sparkdq.backends.database.flags import conditions_of, inlined
from sparkdq.backends.database.leaves import Fetch
from sparkdq.backends.database.statements import columns_of
from sparkdq.backends.database.transfer import Transfers
from sparkdq.backends.polars.top_values import frequencies, ranked
from sparkdq.backends.sql.common.basics import in_order
from sparkdq.backends.sql.common.dialect import Compile, quoted
from sparkdq.plan.queries import FailedGroups, Frequencies, GroupVerdicts, Selection
from sparkdq.plan.relations import Filter, Scan, computed, name_of
from sparkdq.sql import Expr, logic
from sparkdq.sql.expression import column
from sparkdq.sql.types import BIGINT, BOOLEAN

_AT_ONCE = 200
_TOTALS = ("_dq_groups", "_dq_failed_groups", "_dq_failed_rows")


def needed_for(selection: Selection, rows: Fetch) -> list[Expr]:
    """What the database must be able to compute, to find a selection's top values."""
    values = inlined([selection.condition, *selection.values], conditions_of(rows.rows))
    return [values[0], *(Expr("<", [each, each], BOOLEAN) for each in values[1:])]


def top_values(rows: Fetch, selections: Sequence[Selection], limit: int, transfers: Transfers) -> Iterator[Frequencies]:
    """Filtered rows are set aside once for many selections. A whole table is scanned for each, in parallel."""
    size = 1 if isinstance(rows.rows, Scan) else _AT_ONCE
    for start in range(0, len(selections), size):
        yield from _top_values(rows, selections[start : start + size], limit, transfers)


def _top_values(
    rows: Fetch, selections: Sequence[Selection], limit: int, transfers: Transfers
) -> Iterator[Frequencies]:
    statement = transfers.statement(rows.database)
    values = list(dict.fromkeys(value for each in selections for value in each.values))
    needed = list(dict.fromkeys([*values, *(each.condition for each in selections)]))
    texts, source = statement.over(Filter(rows.rows, logic.any_of(each.condition for each in selections)), needed)
    chosen = ", ".join(f"{text} AS {name_of(each)}" for text, each in zip(texts, needed, strict=True))
    parts = (_top(n, each, values, limit, statement.compile) for n, each in enumerate(selections))
    sql = f"WITH _dq_chosen AS (SELECT {chosen} FROM {source}) {' UNION ALL '.join(parts)}"
    columns = dict.fromkeys(["n", "len", "distinct"], BIGINT) | {name_of(each): each.type for each in values}
    found = transfers.run(rows.database, statement, sql, columns, is_small=True).collect()
    for n, selection in enumerate(selections):
        named = (pl.col(name_of(value)).alias(str(index)) for index, value in enumerate(selection.values))
        groups = found.filter(n=n).select(*named, "len", "distinct")
        yield frequencies(ranked(groups.lazy(), selection, limit, transfers.embedded).collect())


def _top(n: int, selection: Selection, every: Sequence[Expr], limit: int, compile: Compile) -> str:
    """Each part of the union has a column for every value, as their types differ."""
    shown = (
        name_of(each) if each in selection.values else f"CAST(NULL AS {compile.type(each.type)}) AS {name_of(each)}"
        for each in every
    )
    keys = [computed(each) for each in dict.fromkeys(selection.values)]
    return (
        f'(SELECT {n} AS n, count(*) AS len, count(*) OVER () AS "distinct", {", ".join(shown)} FROM _dq_chosen'
        f" WHERE {name_of(selection.condition)} GROUP BY {', '.join(map(compile, keys))}"
        f" ORDER BY 2 DESC, {_sorted_by(keys, compile)} LIMIT {limit})"
    )


def _sorted_by(keys: Sequence[Expr], compile: Compile) -> str:
    return ", ".join(f"{in_order(compile, key)} ASC NULLS LAST" for key in keys)


def keys_of(query: FailedGroups, transfers: Transfers) -> list[Expr]:
    return [column(*each) for each in columns_of(query.input, transfers.datasets).items()][2 : 2 + query.keys]


def group_verdicts(rows: Fetch, query: FailedGroups, transfers: Transfers) -> GroupVerdicts:
    statement, columns = transfers.statement(rows.database), columns_of(rows, transfers.datasets)
    failed, size, *_ = map(quoted, columns)
    totals = ("count(*)", f"count(*) FILTER (WHERE {failed})", f"sum(CASE WHEN {failed} THEN {size} ELSE 0 END)")
    beside = ", ".join(
        f"CAST({total} OVER () AS bigint) AS {name}" for total, name in zip(totals, _TOTALS, strict=True)
    )
    order = f"{failed} IS NOT TRUE, {_sorted_by(keys_of(query, transfers), statement.compile)}"
    groups = statement.whole(rows.rows, columns)
    numbered = f"SELECT *, {beside}, row_number() OVER (ORDER BY {order}) AS n FROM ({groups}) AS t"
    sql = f"SELECT * FROM ({numbered}) AS t WHERE n <= {query.limit}"
    every = columns | dict.fromkeys([*_TOTALS, "n"], BIGINT)
    found = transfers.run(rows.database, statement, sql, every, is_small=True).sort("n").collect()
    first = found.filter(next(iter(columns))).select(list(columns)[1:]).rows()
    return GroupVerdicts._make([*(found.select(_TOTALS).row(0) if found.height else (0, 0, 0)), first])
