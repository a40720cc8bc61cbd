"""Which files may share a key, by each file's least and greatest value of one of the key's columns."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from itertools import accumulate
from typing import Any

from sparkdq.sql import Expr, logic, sql, types

MODULUS = 2**64


def range_measures(key: Expr) -> list[Expr] | None:
    """The least value, the greatest, and the number of NULLs, in a form that Python orders as the engines do."""
    if key.type == types.TIMESTAMP:
        value = sql("unix_micros(:key)", key=key)
    elif key.type.is_temporal:
        value = sql("unix_date(CAST(:key AS date))", key=key)
    elif key.type.is_exact or key.type == types.STRING:
        value = key
    else:
        return None
    return [sql(text, v=value, none=logic.is_null(value)) for text in ("min(:v)", "max(:v)", "count_if(:none)")]


class Ranges:
    """Two files are neighbours if their ranges overlap, or if both have a NULL. Files go by their positions."""

    def __init__(self, least: Sequence[Any], greatest: Sequence[Any], nulls: Sequence[int]) -> None:
        self._least, self._greatest, self._nulls = least, greatest, nulls

    def sums(self, weights: Sequence[int]) -> list[int]:
        """For each file, the total weight of its neighbours, itself among them. It takes n log n steps."""
        ranged = [n for n, least in enumerate(self._least) if least is not None]
        starts, ends = (sorted(ranged, key=bounds.__getitem__) for bounds in (self._least, self._greatest))
        lows, highs = [self._least[n] for n in starts], [self._greatest[n] for n in ends]
        started, ended = ([0, *accumulate(weights[n] for n in order)] for order in (starts, ends))
        with_nulls = sum(weight for weight, nulls in zip(weights, self._nulls, strict=True) if nulls)
        sums = [with_nulls if nulls else 0 for nulls in self._nulls]
        for n in ranged:
            sums[n] += started[bisect_right(lows, self._greatest[n])] - ended[bisect_left(highs, self._least[n])]
        return sums

    def around(self, files: Collection[int]) -> frozenset[int]:
        """These files and their neighbours."""
        near = self.sums([n in files for n in range(len(self._least))])
        return frozenset(n for n, count in enumerate(near) if count or n in files)
