"""Hold whole-number keys as bits. Ids and dates lie close together, so that a grouping by word has few groups."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from sparkdq.optimize.rewrite import Facts, Size, rewrite
from sparkdq.optimize.spark import spark_sql
from sparkdq.plan.queries import Query
from sparkdq.plan.relations import Aggregate, Filter, Join, Limit, Relation, Select
from sparkdq.plan.staging import columns_of, group, narrow, select
from sparkdq.sql import Expr, literal, logic, sql
from sparkdq.sql.expression import FALSE, column
from sparkdq.sql.functions.aggregates import ROW_COUNT, aggregate, count_if
from sparkdq.sql.functions.comparison import is_in
from sparkdq.sql.types import BIGINT, BOOLEAN, DATE, INT

_PLACE_BITS = 6  # A word has 64 places.
_MAX_SUSPECTS, _FIRST_ROWS = 1000, 4000
# With more words than this for each row, grouping them is slower than shuffling the keys themselves.
_SPARSE = 0.9


class _Bitmap(NamedTuple):
    words: list[Expr]
    """To group by in place of the keys. Each is NULL just where its key is."""
    numbered: int
    """How many of the words, from the first, gave up their low bits."""
    bits: Expr
    """The aggregate that sets a bit for each key of a group."""

    @classmethod
    def of(cls, keys: Sequence[Expr]) -> _Bitmap | None:
        chosen = [index for index, key in enumerate(keys) if key.type.is_integer or key.type == DATE][:_PLACE_BITS]
        if not chosen:
            return None
        width = _PLACE_BITS // len(chosen)
        numbers = [spark_sql("unix_date({})", INT, keys[n]) if keys[n].type == DATE else keys[n] for n in chosen]
        words = [spark_sql(f"bigint(shiftright({{}}, {width}))", BIGINT, each) for each in numbers]
        place = " | ".join(f"shiftleft(int({{}} & {2**width - 1}), {n * width})" for n in range(len(numbers)))
        bits = aggregate("bit_or", BIGINT, spark_sql(f"shiftleft(1L, {place})", BIGINT, *numbers))
        return cls([*words, *(key for index, key in enumerate(keys) if index not in chosen)], len(words), bits)

    def is_dense(self, rows: Relation, facts: Facts) -> bool:
        sample = select(Limit(rows, _FIRST_ROWS), [_hash(self.words)])
        first = facts.ask(Query(sample, reason="see whether the first keys lie close together"))
        return first is not None and len(set(first)) <= _SPARSE * len(first)

    def groups(self, rows: Relation, label: str = "value") -> Select:
        """For each group: its words, its bits, its rows, and its number of keys, which is 0 if they hold a NULL."""
        groups, (*words, bits, size) = group(rows, self.words, [self.bits, ROW_COUNT])
        whole = logic.all_of(map(logic.is_not_null, words))
        return select(groups, [*words, bits, size, spark_sql("IF({}, bit_count({}), 0)", INT, whole, bits)], label)

    def suspects(self, groups: Relation, words: Sequence[Expr], facts: Facts) -> list[Expr] | None:
        """The hashes of these groups' words. None if they are many, or not known yet."""
        hashes = select(Limit(groups, _MAX_SUSPECTS), [_hash(words[: self.numbered])])
        found = facts.ask(Query(hashes, reason="find the ranges of keys that may offend"))
        return None if found is None or len(found) == _MAX_SUSPECTS else [literal(each, BIGINT) for (each,) in found]

    def among(self, rows: Relation, hashes: Sequence[Expr]) -> Relation:
        return narrow(rows, is_in(_hash(self.words[: self.numbered]), *hashes) if hashes else FALSE)


def _hash(words: Sequence[Expr]) -> Expr:
    return Expr("xxhash64", words, BIGINT)


@rewrite("distinct-by-bitmaps", on_steps=True, for_any_rows=True)
def distinct_by_bitmaps(step: Relation, _: Facts) -> Relation | None:
    """Count the distinct keys that hold no NULL by their bits."""
    match step:
        case Aggregate(Aggregate(rows, keys, ()), (), [(name, measure)]):
            whole = logic.all_of(logic.is_not_null(column(label, key.type)) for label, key in keys)
            if measure is count_if(whole) and (bitmap := _Bitmap.of([key for _, key in keys])):
                groups = bitmap.groups(rows)
                return Aggregate(
                    groups, (), ((name, spark_sql("coalesce(sum({}), 0L)", BIGINT, columns_of(groups)[-1])),)
                )
    return None


@rewrite("keys-by-bitmaps", on_steps=True)
def keys_by_bitmaps(step: Relation, facts: Facts) -> Relation | None:
    """Before a search for repeated or unknown keys, rule out most rows by their bits."""

    def is_parquet(rows: Relation, least: Size) -> bool:
        return bool((table := facts.table_behind(rows)) and table.is_cheap and table.size >= least)

    match step:
        case Aggregate(rows, keys, mostly_unique=True) if is_parquet(rows, Size.LARGE):
            if (bitmap := _Bitmap.of([key for _, key in keys])) and bitmap.is_dense(rows, facts):
                *words, _, size, distinct = columns_of(groups := bitmap.groups(rows))
                repeating = Filter(groups, sql(":distinct < :size", distinct=distinct, size=size))
                if (hashes := bitmap.suspects(repeating, words, facts)) is not None:
                    return replace(step, input=bitmap.among(rows, hashes))
        case Join(rows, other, on, how="anti") if is_parquet(rows, Size.TINY) and is_parquet(other, Size.MEDIUM):
            ours, theirs = (_Bitmap.of(side) for side in zip(*on, strict=True))
            if ours and theirs and theirs.is_dense(other, facts):
                left, right = ours.groups(rows), theirs.groups(other, "other")
                (*words, bits, _, _), (*their_words, their_bits, _, _) = columns_of(left), columns_of(right)
                covered = spark_sql("({} & ~{} = 0)", BOOLEAN, bits, their_bits)
                uncovered = Join(left, right, tuple(zip(words, their_words, strict=True)), how="anti", provided=covered)
                if (hashes := ours.suspects(uncovered, words, facts)) is not None:
                    return replace(step, input=ours.among(rows, hashes), other=theirs.among(other, hashes))
    return None
