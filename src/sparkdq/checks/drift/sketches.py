"""What a history keeps of a distribution, and the baseline that earlier runs make together.

A sketch is a few values with counts. Each is named by a letter for its scale, a colon, and the value.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from sparkdq.checks.drift.bins import RARE
from sparkdq.checks.drift.counts import Counts, count_values, ranks, slice_keys
from sparkdq.plan import Table, recall
from sparkdq.plan.assessment import Listing
from sparkdq.plan.past import Group, Past
from sparkdq.plan.relations import Rows
from sparkdq.plan.staging import columns_of, group, narrow, select
from sparkdq.sql import DataType, logic, sql
from sparkdq.sql.types import BIGINT, DOUBLE, STRING, TIMESTAMP

DRIFTED = "drifted"
_NULL = "null"
_SCALES = {"n": DOUBLE, "t": TIMESTAMP, "c": STRING}
_SLICES = 100
_KEPT = 400
"""A category is kept if one row in so many has it. That is well below the share that earns it a bin."""
_POOLED_RUNS = 7

Sketch = Mapping[str, Any]


def sketch(counts: Counts, scale: DataType) -> Listing:
    """Summarise a distribution for the history: percentiles or common categories, each with its count of rows."""
    (count,), (size,) = counts.sides, counts.sums
    if scale == STRING:
        is_kept = sql(":x IS NULL OR :n * :kept >= :all", x=counts.value, n=count, kept=_KEPT, all=counts.totals[0])
        kept = sql("IF(:is_kept, :x, :rare)", is_kept=is_kept, x=counts.value, rare=RARE)
        rows, (*groups, value, size) = group(counts.rows, [*counts.groups, kept], [size])
    else:
        keys = [*counts.groups, *slice_keys(counts, count, ranks(counts)[0], _SLICES)]
        rows, (*groups, _, _, value, size) = group(counts.rows, keys, [sql("max(:x)", x=counts.value), size])
    letter = "c" if scale == STRING else "t" if scale.is_temporal else "n"
    name = sql("coalesce(concat(:prefix, string(:x)), :null)", prefix=f"{letter}:", x=value, null=_NULL)
    listed = select(rows, [*groups, name, size], "sketch")
    *groups, name, size = columns_of(listed)
    return Listing(listed, tuple(groups), name, size)


class Baseline(NamedTuple):
    """For each group that has any, the sketches to compare with."""

    sketches: Mapping[Group, list[Sketch]]
    letter: str | None

    @classmethod
    def of(cls, past: Past) -> Baseline:
        recent = {key: runs[-_POOLED_RUNS:] for key, runs in _normal_runs(past).items() if runs}
        # A column can change its type. The scale is the one on which the baseline's last runs have most rows.
        letters: Counter[str] = Counter()
        for runs in recent.values():
            for name, count in runs[-1].items():
                letters[name[0]] += 0 if name == _NULL else count
        letter = max(sorted(+letters), key=letters.__getitem__, default=None)
        usable = {key: [run for run in runs if _is_on(run, letter)] for key, runs in recent.items()}
        return cls({key: runs for key, runs in usable.items() if runs}, letter)

    def type(self, ours: DataType) -> DataType:
        """The type that the column had, as far as the sketches tell."""
        known = _SCALES.get(self.letter or "", ours)
        is_alike = (known.is_number and ours.is_number) or (known.is_temporal and ours.is_temporal)
        return ours if is_alike else known

    def counts(self, table: Table, scale: DataType) -> Counts:
        pooled: Counter[tuple[Any, ...]] = Counter()
        for key, runs in self.sketches.items():
            for name, count in (entry for run in runs for entry in run.items()):
                pooled[*key, None if name == _NULL else name[2:]] += int(count)
        given = Rows((*[STRING] * len(table.groups), STRING, BIGINT), tuple((*keys, n) for keys, n in pooled.items()))
        *texts, value, weight = given.columns
        keys = [recall.from_text(text, key) for text, key in zip(texts, table.groups, strict=True)]
        # An old key that its column's new type cannot hold is not the NULL group's.
        intact = (sql(":a <=> :b", a=text, b=recall.as_text(key)) for text, key in zip(texts, keys, strict=True))
        if scale != STRING:
            value = sql("double(:x)", x=value)
        return count_values(narrow(given, logic.all_of(intact)), keys, value, sql("sum(:n)", n=weight))


def _normal_runs(past: Past) -> Mapping[Group, list[Sketch]]:
    """The runs that had rows and did not drift. A drift that lasts as long as a whole baseline is the new normal."""
    normal: dict[Group, list[Sketch]] = defaultdict(list)
    streaks: dict[Group, list[Sketch]] = defaultdict(list)
    for run in past.runs:
        if not any(values.keys() - {DRIFTED} for values in run.values.values()):
            continue  # However long a table stays empty, that is never normal.
        for key in dict.fromkeys([*normal, *run.values]):
            counts = dict(run.values.get(key, {DRIFTED: True}))
            if not counts.pop(DRIFTED):
                normal[key].append(counts)
                streaks[key].clear()
                continue
            streaks[key].append(counts)
            if len(streaks[key]) == _POOLED_RUNS:
                normal[key] = [*filter(None, streaks.pop(key))]
    return normal


def _is_on(run: Sketch, letter: str | None) -> bool:
    return all(name == _NULL or name[0] == letter for name in run)
