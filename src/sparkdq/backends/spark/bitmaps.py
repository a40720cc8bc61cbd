"""Hold whole-number keys as bits. Ids and dates lie close together, so that a grouping by word has few groups."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql.functions import expr

from sparkdq.backends.spark.parquet import head
from sparkdq.backends.spark.render import render
from sparkdq.plan.relations import Aggregate, Relation
from sparkdq.sql import Expr, logic
from sparkdq.sql.expression import FALSE, TRUE, column
from sparkdq.sql.functions.aggregates import count_if
from sparkdq.sql.types import BOOLEAN, DATE

_PLACE_BITS = 6  # A word has 64 places.
_MAX_SUSPECTS = 1000
# With more words than this for each row, grouping them is slower than shuffling the keys themselves.
_SPARSE = 0.9


class _Bitmap(NamedTuple):
    words: list[str]
    """To group by in place of the keys. Each is NULL just where its key is."""
    numbered: list[str]
    """Those of the words that gave up their low bits."""
    distinct: str
    """The number of distinct keys in a group."""

    @classmethod
    def of(cls, keys: Sequence[Expr]) -> _Bitmap | None:
        numbers = [key for key in keys if key.type.is_integer or key.type == DATE][:_PLACE_BITS]
        if not numbers:
            return None
        width = _PLACE_BITS // len(numbers)
        texts = [f"unix_date({render(key)})" if key.type == DATE else render(key) for key in numbers]
        numbered = [f"shiftright({text}, {width})" for text in texts]
        place = " | ".join(f"shiftleft(int({text} & {2**width - 1}), {n * width})" for n, text in enumerate(texts))
        others = [render(key) for key in keys if key not in numbers]
        return cls([*numbered, *others], numbered, f"bit_count(bit_or(shiftleft(1L, {place})))")

    def groups(self, rows: DataFrame) -> DataFrame:
        """`_dq_distinct` is 0 for keys that hold a NULL."""
        words = [expr(f"{word} AS _dq_word_{index}") for index, word in enumerate(self.words)]
        whole = " AND ".join(f"_dq_word_{index} IS NOT NULL" for index in range(len(words)))
        groups = rows.groupBy(*words).agg(expr(f"{self.distinct} AS _dq_bits"), expr("count(1) AS _dq_rows"))
        return groups.selectExpr("*", f"IF({whole}, _dq_bits, 0) AS _dq_distinct")


def count_distinct(total: Aggregate, frame: Callable[[Relation], DataFrame]) -> DataFrame | None:
    """The frame of `total`, if all that it does is count the distinct keys that hold no NULL."""
    match total:
        case Aggregate(Aggregate(rows, keys, ()), (), [(name, measure)]):
            whole = logic.all_of(logic.is_not_null(column(label, key.type)) for label, key in keys)
            if measure is count_if(whole) and (bitmap := _Bitmap.of([key for _, key in keys])):
                return bitmap.groups(frame(rows)).selectExpr(f"coalesce(sum(_dq_distinct), 0L) AS {name}")
    return None


def may_repeat(keys: Sequence[Expr], rows: DataFrame) -> Expr:
    """A filter that keeps every row whose key is repeated or holds a NULL. It reads the keys at once."""
    if (bitmap := _Bitmap.of(keys)) is None:
        return TRUE
    first = head(rows, [f"xxhash64({', '.join(bitmap.words)})"])
    if len(set(first)) > _SPARSE * len(first):
        return TRUE
    suspects = bitmap.groups(rows).filter("_dq_distinct < _dq_rows")
    names = [f"_dq_word_{index}" for index in range(len(bitmap.numbered))]
    found = suspects.selectExpr(f"xxhash64({', '.join(names)})").limit(_MAX_SUSPECTS).collect()
    if len(found) in (0, _MAX_SUSPECTS):
        return TRUE if found else FALSE
    hashes = ", ".join(f"{each}L" for (each,) in found)
    return Expr("foreign", (), BOOLEAN, (f"(xxhash64({', '.join(bitmap.numbered)}) IN ({hashes}))",))
