"""Draw checks that the oracle can judge, for the columns of its rows."""

import math
from functools import partial

import sparkdq.checks  # noqa: F401
from sparkdq.core.registry import REGISTRY
from tests.oracle import sql
from tests.oracle.data import as_frame
from tests.oracle.formats import ACCEPTS
from tests.support.idle import draw_busy

_GROUPS = ["g", "h", "z", "flag"]
_KEYS = ["n", "big", "x", "price", "word", "day", "at", "wall"]
_NUMBERS = ["n", "m", "big", "x", "y", "price"]
_TIMES = ["day", "at", "wall"]
_DURATIONS = ["1 second", "1 hour", "90 minutes", "24 hours", "1 day", "30 days", "1 week", "1 month"]
_BOUNDS = [-math.inf, -1, 0, 0.1, 1, 2, 2.5, 10, 20, 100, 2**53, 2**63 - 2, math.inf]
# No sum of the drawn doubles is near these, so its last bits decide no verdict.
_IRRATIONAL = [-math.pi, math.pi / 10, math.pi, math.pi * 10, math.pi * 100]
_WANTED = {"g": [0, 1, 2, 3], "word": ["a", "", "é"], "x": [0, 0.1, 1], "big": [2**53, 2**53 + 1], "flag": [True]}
_WANTED |= {"grid[*][*]": [0, 7, 6], "items[*].word": ["a", "b"]}


class Dice:
    def __init__(self, random):
        self.random = random

    def pick(self, choices):
        return self.random.choice(list(choices))

    def flip(self):
        return self.pick([True, False])

    def some(self, *choices):
        return self.random.sample(choices, min(len(choices), self.pick([1, 1, 2])))

    def maybe(self, **parameters):
        return parameters if self.flip() else {}

    def partitions(self):
        return self.maybe(partition_by=self.some(*_GROUPS))

    def match(self):
        ours, theirs = self.pick([("n", "big"), ("big", "n"), ("m", "price"), ("at", "until"), ("word", "h")])
        keys = {"columns": [ours], "reference_columns": [theirs]}
        return {"reference_dataset": "other"} | self.pick([keys, *[{"columns": self.some(*_KEYS, "g")}] * 2])


def _format(dice):
    format, path = dice.pick([*zip(ACCEPTS, ACCEPTS, strict=True), ("ipv4", "items[*].ips[*]")])
    return {"columns": [path], "format": format}


def _type(dice):
    numeric = (
        dice.some("spelled", "items[*].spelled", *_NUMBERS),
        dice.pick(["tinyint", "int", "bigint", "decimal(5,2)"]),
    )
    columns, type = dice.pick([numeric, numeric, (["spelled"], dice.pick(["date", "timestamp"]))])
    return {"columns": columns, "type": type}


def _column_equal(dice):
    column = dice.pick(sql.OTHERS)
    within = dice.maybe(within=dice.pick([0.1, 0.2, 1, 2.5])) if column in _NUMBERS else {}
    return {"column": column, "other": dice.pick(sql.OTHERS[column]), **within}


def _no_gaps(dice):
    column = dice.pick(_NUMBERS + _TIMES)
    steps = [1, 2, 0.1, 0.5] if column in _NUMBERS else _DURATIONS[4:] if column == "day" else _DURATIONS
    return {"column": column, "step": dice.pick(steps), **dice.partitions()}


def _no_overlap(dice):
    start, end = dice.pick([("n", "m"), ("m", "big"), ("at", "until"), ("m", "price"), ("id", "m")])
    return {"start": start, "end": end, **dice.maybe(partition_by=dice.some(*_GROUPS, "word", "day"))}


def _outlier(dice):
    column = dice.pick(_NUMBERS)
    # Fences are doubles. Where the spread itself passes 2**53, they cannot tell a value on one from its neighbour.
    thresholds = {"threshold": math.pi / 4} if column == "big" else dice.maybe(threshold=dice.pick([0.5, 1, 2]))
    return {"column": column, "method": dice.pick(["iqr", "zscore", "mad"]), **thresholds, **dice.partitions()}


def _metric(dice):
    metric = dice.pick(sql.METRICS | sql.SUMMED_DOUBLES)
    low, high = sorted(dice.random.sample(_BOUNDS if metric in sql.METRICS else _IRRATIONAL, 2))
    return {"metric": metric, "min_value": low, "max_value": high, **dice.maybe(inclusive=False, outside=True)}


def _metric_match(dice):
    metric = dice.pick(sql.METRICS | sql.SUMMED_DOUBLES)
    if metric in sql.METRICS:
        options = dice.maybe(within=dice.pick([1, 2.5, "10%", "50%"]))
        options |= dice.pick([{}, {}, {"reference_metric": "count(*)"}])
    else:
        options = {"within": math.pi}
    return {"metric": metric, "reference_dataset": dice.pick(["other", "copy"]), **options}


def _values_present(dice):
    column = dice.pick(_WANTED)
    return {"column": column, "values": dice.some(*_WANTED[column], None)}


def _foreign_key(dice):
    column = dice.pick(_KEYS)
    return {"column": column, "reference_dataset": dice.pick(["other", "copy"]), "reference_column": column}


DRAWS = {
    "sql": lambda dice: {"condition": dice.pick(sql.CONDITIONS)},
    "null": lambda dice: {"columns": dice.some("xs[*]", "grid[*]", "grid[*][*]", "items[*].price", "items[*].ips[*]")},
    "not-blank": lambda dice: {"columns": dice.some("word", "h", "items[*].word")},
    "at-least-one-not-null": lambda dice: {"columns": [dice.pick(_KEYS), dice.pick([*_GROUPS, "xs"])]},
    "type": _type,
    "format": _format,
    "finite": lambda dice: {"columns": dice.some("x", "z", "big", "price", "xs[*]")},
    "regex-not-match": lambda dice: {
        "column": dice.pick(["word", "email", "items[*].word"]),
        "pattern": dice.pick(["^a", r"\d", r"^\w+$", "c$", r"\s", "^.$"]),
        "ignore_case": dice.flip(),
    },
    "numeric-min": lambda dice: {
        "columns": dice.some("xs[*]", "grid[*][*]", "items[*].price"),
        "min_value": dice.pick([0, 0.1, 2]),
        "inclusive": dice.flip(),
    },
    "not-in-future": lambda dice: {
        "columns": dice.some(*_TIMES, "items[*].at"),
        **dice.maybe(grace=dice.pick(_DURATIONS)),
    },
    "max-age": lambda dice: {"columns": dice.some(*_TIMES, "items[*].at"), "age": dice.pick(_DURATIONS)},
    "column-equal": _column_equal,
    "reference": Dice.match,
    "lookup": lambda dice: {**dice.match(), "condition": dice.pick(sql.MATCH_CONDITIONS)},
    "unique": lambda dice: {
        "columns": dice.some(*_KEYS, "g"),
        **dice.maybe(keep=dice.pick(["first", "last"]), order_by=dice.some(*_KEYS, "h")),
    },
    "functional-dependency": lambda dice: {"determinant": dice.some(*_KEYS), "dependent": dice.some(*_GROUPS)},
    "monotonic": lambda dice: {
        "column": dice.pick(_KEYS),
        "order_by": dice.some(*_KEYS, "id"),
        "direction": dice.pick(["increasing", "decreasing"]),
        "strict": dice.flip(),
        **dice.partitions(),
    },
    "no-gaps": _no_gaps,
    "no-overlap": _no_overlap,
    "outlier": _outlier,
    "metric": _metric,
    "metric-match": _metric_match,
    "values-present": _values_present,
    "reconcile": lambda dice: {
        "reference_dataset": dice.pick(["copy", "copy", "other"]),
        "key": dice.some("id", "n", "big", "at", "y"),
        "columns": dice.some("m", "x", "price", "word"),
        **dice.maybe(within=dice.pick([0.1, 1])),
    },
    "row-count-min": lambda dice: {"min_count": dice.pick([1, 5, 12])},
    "row-count-max": lambda dice: {"max_count": dice.pick([1, 5, 12])},
    "row-count-exact": lambda dice: {"expected_count": dice.pick([0, 1, 4])},
    "row-count-between": lambda dice: {"min_count": 2, "max_count": dice.pick([5, 12])},
    "columns-are-complete": lambda dice: {"columns": dice.some(*_KEYS, "items")},
    **dict.fromkeys(
        ["completeness-ratio", "distinct-ratio", "unique-ratio"],
        lambda dice: {"column": dice.pick(_KEYS), "min_ratio": dice.pick([0.5, 0.8, 0.9, 1])},
    ),
    "unique-rows": lambda dice: {"subset_columns": dice.some(*_KEYS)},
    "freshness": lambda dice: {
        "column": dice.pick(_TIMES),
        "interval": dice.pick([1, 24]),
        "period": dice.pick(["hour", "day", "month"]),
        "whole_days": dice.pick([False, True]),
    },
    "foreign-key": _foreign_key,
}


def draw_suite(random, names):
    dice, empty = Dice(random), as_frame([])

    def draw_entry(index, name):
        fields = REGISTRY[f"{name}-check"].model_fields
        entry = {"check": f"{name}-check", "check_id": f"c{index}", **DRAWS[name](dice)}
        entry["severity"] = "critical" if random.random() < 0.05 else "warning"
        if "nulls" in fields:
            entry |= dice.maybe(nulls=dice.pick(["pass", "fail"]))
        if "group_by" in fields and random.random() < 0.7:
            entry["group_by"] = dice.some(*_GROUPS)
        if random.random() < 0.3:
            entry["where"] = dice.pick(sql.CONDITIONS)
        return entry

    return [draw_busy(partial(draw_entry, *each), empty, {"other": empty, "copy": empty}) for each in enumerate(names)]
