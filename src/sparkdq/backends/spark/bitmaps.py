"""Hold whole-number keys as bits. Ids and dates lie close together, so that a grouping by word has few groups."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql.functions import expr

from sparkdq.backends.spark.literals import to_sql
from sparkdq.backends.spark.parquet import head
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
    numbered: int
    """How many of the words, from the first, gave up their low bits."""
    place: str
    """Those bits together."""

    @classmethod
    def of(cls, keys: Sequence[Expr]) -> _Bitmap | None:
        chosen = [index for index, key in enumerate(keys) if key.type.is_integer or key.type == DATE][:_PLACE_BITS]
        if not chosen:
            return None
        width = _PLACE_BITS // len(chosen)
        texts = [f"unix_date({to_sql(keys[n])})" if keys[n].type == DATE else to_sql(keys[n]) for n in chosen]
        numbered = [f"bigint(shiftright({text}, {width}))" for text in texts]
        place = " | ".join(f"shiftleft(int({text} & {2**width - 1}), {n * width})" for n, text in enumerate(texts))
        others = [to_sql(key) for index, key in enumerate(keys) if index not in chosen]
        return cls([*numbered, *others], len(numbered), place)

    @property
    def names(self) -> list[str]:
        return [f"_dq_word_{index}" for index in range(len(self.words))]

    def is_sparse(self, rows: DataFrame) -> bool:
        first = head(rows, [f"xxhash64({', '.join(self.words)})"])
        return len(set(first)) > _SPARSE * len(first)

    def groups(self, rows: DataFrame) -> DataFrame:
        """`_dq_distinct` is the number of a group's keys, and 0 if they hold a NULL."""
        words = [expr(f"{word} AS {name}") for word, name in zip(self.words, self.names, strict=True)]
        bits, count = expr(f"bit_or(shiftleft(1L, {self.place})) AS _dq_bits"), expr("count(1) AS _dq_rows")
        whole = " AND ".join(f"{name} IS NOT NULL" for name in self.names)
        groups = rows.groupBy(*words).agg(bits, count)
        return groups.selectExpr("*", f"IF({whole}, bit_count(_dq_bits), 0) AS _dq_distinct")

    def hashes(self, groups: DataFrame) -> list[int]:
        hashed = groups.selectExpr(f"xxhash64({', '.join(self.names[: self.numbered])})")
        return [each for (each,) in hashed.limit(_MAX_SUSPECTS).collect()]

    def among(self, hashes: Sequence[int]) -> Expr:
        """A filter that keeps every row of the groups that these came from."""
        if len(hashes) in (0, _MAX_SUSPECTS):
            return TRUE if hashes else FALSE
        listed = ", ".join(f"{each}L" for each in hashes)
        return Expr("foreign", (), BOOLEAN, (f"(xxhash64({', '.join(self.words[: self.numbered])}) IN ({listed}))",))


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
    if (bitmap := _Bitmap.of(keys)) is None or bitmap.is_sparse(rows):
        return TRUE
    return bitmap.among(bitmap.hashes(bitmap.groups(rows).filter("_dq_distinct < _dq_rows")))


def may_be_absent(on: Sequence[tuple[Expr, Expr]], rows: DataFrame, others: DataFrame) -> tuple[Expr, Expr]:
    """Filters for both sides of an anti join that leave its result whole. It reads the keys at once."""
    ours, theirs = (_Bitmap.of(keys) for keys in zip(*on, strict=True))
    if ours is None or theirs is None or theirs.is_sparse(others):
        return TRUE, TRUE
    same = (f"ours.{name} = theirs.{name}" for name in ours.names)
    covered = " AND ".join([*same, "ours._dq_bits & ~theirs._dq_bits = 0"])
    uncovered = ours.groups(rows).alias("ours").join(theirs.groups(others).alias("theirs"), expr(covered), "anti")
    hashes = ours.hashes(uncovered)
    return ours.among(hashes), theirs.among(hashes)
